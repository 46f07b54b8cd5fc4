package cycle

import (
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

//go:embed prompts/*.md
var prompts embed.FS

func prompt(name string) string {
	text, err := prompts.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// A schema is JSON. It is put together as text, since a model fills in the fields in their order.
type schema string

const (
	integer schema = `{"type":"integer"}`
	boolean schema = `{"type":"boolean"}`
)

// words has a bound, without which a small model can go round in circles until it is cut off.
func words(most int) schema { return schema(fmt.Sprintf(`{"type":"string","maxLength":%d}`, most)) }

func list(item schema, most int) schema {
	return schema(fmt.Sprintf(`{"type":"array","items":%s,"maxItems":%d}`, item, most))
}

func oneOf(choices ...string) schema {
	text, _ := json.Marshal(slices.Compact(slices.Sorted(slices.Values(choices))))
	return schema(fmt.Sprintf(`{"type":"string","enum":%s}`, text))
}

// object takes each field's name and then its schema.
func object(pairs ...schema) schema {
	var names, fields []string
	for pair := range slices.Chunk(pairs, 2) {
		names, fields = append(names, `"`+string(pair[0])+`"`), append(fields, fmt.Sprintf(`"%s":%s`, pair[0], pair[1]))
	}
	return schema(fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%s],"additionalProperties":false}`, strings.Join(fields, ","), strings.Join(names, ",")))
}

// quotes makes a model that cannot copy a line choose one.
func (d *dream) quotes(passages ...passage) schema {
	var lines []string
	for _, p := range passages {
		for _, line := range p.substance() {
			lines = append(lines, quoteOf(line))
		}
	}
	if !d.model.Guided || len(lines) == 0 {
		return words(2 * maxQuote)
	}
	return oneOf(lines...)
}

// room is how many bytes a question may have.
func (d *dream) room() int { return min(max(d.model.Window-1200, 800)*5/2, 60_000) }

// passageSize lets the parts of two passages and their setting fit into a question.
func (d *dream) passageSize() int {
	if d.model.Guided {
		return min(d.room()/3, 1200)
	}
	return min(d.room()/3, 12_000)
}

// ask puts the question that a prompt's name stands for. An answer that fails or cannot be read is counted and passed over; the error is a halt.
func ask[T any](d *dream, r *shift.Run, name, text string, shape schema) (answer T, ok bool, _ error) {
	q := feature.Question{System: prompt(name), Text: clip(text, d.room()), Schema: json.RawMessage(shape), MaxTokens: 700}
	if !d.model.Guided {
		// It may think first.
		q.MaxTokens = max(min(d.model.Window/4, 6000), q.MaxTokens)
	}
	reply, err := r.Ask(name, q)
	if shift.Halted(err) {
		return answer, false, err
	}
	if d.asked++; err != nil {
		d.failed, d.failure = d.failed+1, err
	} else if answer, ok = decode[T](reply); !ok {
		d.unreadable++
	}
	return answer, ok, nil
}

// decode takes the last JSON object in a reply, which may have words or a code fence around it.
func decode[T any](reply string) (answer T, ok bool) {
	for rest := clip(reply, 64<<10); ; {
		at := strings.Index(rest, "{")
		if at < 0 {
			return answer, ok
		}
		var found T
		decoder := json.NewDecoder(strings.NewReader(rest[at:]))
		if decoder.Decode(&found) == nil {
			answer, ok, at = found, true, at+int(decoder.InputOffset())-1
		}
		rest = rest[at+1:]
	}
}

// listed is a heading with its items within so many bytes, or "" if there are none.
func listed(heading string, items []string, most int) string {
	text := ""
	for _, item := range items {
		if len(text)+len(item) > most {
			break
		}
		text += "- " + item + "\n"
	}
	if text == "" {
		return ""
	}
	return heading + ":\n" + text + "\n"
}
