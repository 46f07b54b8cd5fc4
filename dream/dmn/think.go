package dmn

import (
	"cmp"
	"context"
	_ "embed" // for the prompts
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

var (
	//go:embed prompts/reflect.md
	reflectPrompt string
	//go:embed prompts/tools.md
	toolsPrompt string
	//go:embed prompts/generate.md
	generatePrompt string
	//go:embed prompts/criticise.md
	criticisePrompt string
	//go:embed prompts/find.md
	findPrompt string
)

const (
	// mostRounds bounds the model's replies before a task is chosen.
	mostRounds     = 15
	mostCandidates = 4
	// reflectRounds leaves one for generating, and one for each critic.
	reflectRounds = mostRounds - 1 - mostCandidates
)

// A spec says why a cycle runs, and which it is since then.
type spec struct {
	News  string `json:"news"`
	Cycle int    `json:"cycle"`
}

// A round is one cycle's work. All that it holds follows from the journal.
type round struct {
	*Network
	spec
	situation
	maker desk.Maker
	model desk.Model
}

func (n *Network) work(r *shift.Run) (_ shift.End, err error) {
	c := &round{Network: n, maker: r.Maker()}
	if err := r.Spec(&c.spec); err != nil {
		return shift.End{}, err
	}
	// The engine takes a cycle up after a crash, whatever has been switched off since. Halted, it only winds up.
	if settings, err := n.Desk.Settings(desk.Maker{}); !n.Blessing.Blessed() || err == nil && !enabled.Get(settings) {
		n.halt(c.maker.Project, "it was switched off")
	}
	r.OnEnd(func(_ context.Context, end shift.End) error { return c.windUp(r, end) })
	r.Doing("gathering")
	if c.model, err = r.Model("model"); err != nil {
		return shift.End{}, err
	}
	if c.situation, err = shift.Step(r, "gather", c.gather); err != nil {
		return shift.End{}, err
	}
	if len(c.Evidence) == 0 {
		return shift.Ended(shift.Done, "there was nothing to think about"), nil
	}
	thought, err := c.reflect(r)
	if err != nil {
		return shift.End{}, err
	}
	candidates, err := c.generate(r, thought)
	if err != nil {
		return shift.End{}, err
	}
	if len(candidates) == 0 {
		return shift.Ended(shift.Done, "the model gave no candidate that could be read"), nil
	}
	chosen, err := c.prune(r, candidates)
	if err != nil || chosen == nil {
		return shift.Ended(shift.Done, "no candidate was worth doing"), err
	}
	return c.act(r.In("task"), *chosen)
}

// room is how many bytes a question may have.
func (c *round) room() int { return min(max(c.model.Window-1500, 800)*5/2, 24_000) }

func (c *round) contextSize() int {
	if c.model.Guided {
		return 400
	}
	return min(c.room()/16, 1200)
}

func (c *round) ask(r *shift.Run, name, system, text, schema string, tokens int) (string, error) {
	if c.model.Guided && schema == "" {
		return c.askBriefly(r, name, system, text, tokens)
	}
	if !c.model.Guided {
		// It may think first.
		tokens = max(min(c.model.Window/4, 6000), tokens)
	}
	q := feature.Question{System: system, Text: strings.ToValidUTF8(text[:min(len(text), c.room())], ""), MaxTokens: tokens}
	if schema != "" {
		q.Schema = json.RawMessage(schema)
	}
	return r.Ask(name, q)
}

// askBriefly has the server end a small model's prose, which may else go round in circles until the output limit fails the question.
func (c *round) askBriefly(r *shift.Run, name, system, text string, tokens int) (string, error) {
	letters := 3 * tokens
	schema := fmt.Sprintf(`{"type":"object","properties":{"answer":{"type":"string","maxLength":%d}},"required":["answer"]}`, letters)
	reply, err := c.ask(r, name, system, text, schema, letters)
	var brief struct{ Answer string }
	if json.Unmarshal([]byte(reply), &brief) == nil {
		reply = brief.Answer
	}
	return reply, err
}

// reflect lets a model that can call tools read the project and use its memory.
func (c *round) reflect(r *shift.Run) (string, error) {
	r.Doing("reflecting")
	text := "You woke after " + c.News + ".\n" + c.words()
	if c.model.Guided {
		return c.ask(r, "reflect", reflectPrompt, text, "", 120)
	}
	result, err := r.Turn("reflect", desk.Turn{
		Place: desk.Place{Origin: desk.DMN}, Task: reflectPrompt + toolsPrompt, Input: text, Rounds: reflectRounds, Source: c.source(r),
	})
	if err == nil && result.State == desk.Failed && result.Tokens == 0 {
		err = errors.New(cmp.Or(result.Error, "the model did not answer"))
	}
	return result.Answer, err
}

// source is what `/memory undo` takes.
func (c *round) source(r *shift.Run) string { return fmt.Sprint("dmn-", r.Shift().ID) }

// A candidate is as the model gives it.
type candidate struct {
	Evidence   []string `json:"evidence"`
	File       string   `json:"file"`
	Quote      string   `json:"quote"`
	Title      string   `json:"title"`
	Plan       string   `json:"plan"`
	Category   Category `json:"category"`
	Edits      bool     `json:"edits_files"`
	Confidence float64  `json:"confidence"`
}

const confidenceSchema = `"confidence":{"type":"integer","minimum":0,"maximum":100}`

func (c *round) generate(r *shift.Run, thought string) ([]candidate, error) {
	r.Doing("generating candidates")
	var labels []string
	for i := range c.Evidence {
		labels = append(labels, label(i))
	}
	choices, _ := json.Marshal(labels)
	categories, _ := json.Marshal(c.categories())
	// A model that has read further may cite a line of its own finding.
	quoting, quoted, most := `"file":{"type":"string"},"quote":{"type":"string"},`, `"file","quote",`, mostCandidates
	if c.model.Guided {
		quoting, quoted, most = "", "", 2
	}
	schema := fmt.Sprintf(`{"type":"object","properties":{"candidates":{"type":"array","minItems":2,"maxItems":%d,"items":{"type":"object","properties":{`+
		`"evidence":{"type":"array","minItems":1,"maxItems":3,"items":{"type":"string","enum":%s}},%s"title":{"type":"string","maxLength":72},`+
		`"plan":{"type":"string","maxLength":400},"category":{"type":"string","enum":%s},"edits_files":{"type":"boolean"},%s},`+
		`"required":["evidence",%s"title","plan","category","edits_files","confidence"],"additionalProperties":false}}},`+
		`"required":["candidates"],"additionalProperties":false}`, most, choices, quoting, categories, confidenceSchema, quoted)
	text := c.words()
	if c.NoEdits != "" {
		text = "No task may edit files now.\n" + text
	}
	if thought != "" {
		text += "\nYour reflection: " + shift.OneLine(thought, c.room()/6)
	}
	reply, err := c.ask(r, "generate", generatePrompt, text, schema, 600)
	answer, _ := cycle.Decode[struct{ Candidates []candidate }](reply)
	return answer.Candidates[:min(len(answer.Candidates), mostCandidates)], err
}

// categories returns those that the evidence could bear out.
func (c *round) categories() []Category {
	open, all := []Category{Maintenance, Exploration, Capability}, Task{Evidence: c.Evidence}
	for _, category := range []Category{Directed, Social, Autoresearch} {
		if all.cites(groundsFor(category)...) && (category != Social || c.NoSocial == "") {
			open = append(open, category)
		}
	}
	return open
}
