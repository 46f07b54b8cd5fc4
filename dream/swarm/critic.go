package swarm

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// gist reduces a hypothesis to what sets it apart. Numbers and their order count, since 0.01 is not 0.003 and 2 to 4 is not 4 to 2.
func gist(text string) string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(shift.OneLine(text, longestText)), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("_,;:`'\"()=", r)
	}) {
		switch word = strings.TrimRight(word, ".!"); word {
		case "", "a", "an", "the", "try", "to", "of", "value", "set", "use", "using", "change":
		case "raise", "increase", "raising", "increasing":
			words = append(words, "raise")
		case "lower", "decrease", "reduce", "lowering", "decreasing", "reducing":
			words = append(words, "lower")
		default:
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func holds(notes []Note, text string) bool {
	wanted := gist(text)
	return slices.ContainsFunc(notes, func(n Note) bool { return gist(n.Text) == wanted })
}

// fingerprint knows a change again under other words, and after the lines around it have moved or changed.
func fingerprint(diff string) string {
	// One that the loop has cut may differ in what follows.
	if len(diff) > 30<<10 {
		return ""
	}
	// A line that is only added is known by its place.
	placed := !strings.Contains(strings.ReplaceAll(diff, "\n--- ", ""), "\n-")
	sum := sha256.New()
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "@@") && !strings.HasPrefix(line, "index ") && (placed || line[0] != ' ') || strings.Contains(diff, "\nBinary files ") {
			fmt.Fprintln(sum, strings.TrimRightFunc(line, unicode.IsSpace))
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// review drops the hypotheses that have failed, are made or are queued, and puts the most promising of the rest first.
func (c *crew) review(r *shift.Run, proposed []Note, model desk.Model) (fresh, refused []Note, _ error) {
	for _, n := range proposed {
		switch {
		case holds(about(c.e.Name, c.memory.FailedApproaches), n.Text):
			r.Say("%s: this has failed before: %s", critic, n.Text)
			refused = append(refused, n)
		case c.made(n.Text):
		case !holds(slices.Concat(c.queue(c.memory), fresh), n.Text):
			fresh = append(fresh, n)
		}
	}
	// A weak model's choice would cost time and be no better than the Researcher's order.
	if len(fresh) < 2 || model.Guided {
		return fresh, refused, nil
	}
	answer, err := ask[struct{ Best int }](r, "critic-choose", struct {
		logbook.Header
		Fresh  []Note
		Failed string
	}{c.e.Header, fresh, bullets(last(about(c.e.Name, c.memory.FailedApproaches), recent))},
		`{"type":"object","required":["best"],"properties":{"best":{"type":"integer"}}}`)
	if answer.Best > 0 && answer.Best < len(fresh) {
		fresh[0], fresh[answer.Best] = fresh[answer.Best], fresh[0]
	}
	return fresh, refused, err
}

func (c *crew) made(text string) bool {
	return slices.ContainsFunc(c.e.Kept(), func(run logbook.Run) bool { return gist(run.Description) == gist(text) })
}

// screen sees a change before it is measured. It refuses one that has failed before, or that a strong model can show to cheat.
func (c *crew) screen(r *shift.Run, p research.Proposal, diff string) (veto string, _ error) {
	// The Monitor's model must not be at work while the benchmark runs.
	if err := c.rejoin(); err != nil {
		return "", err
	}
	c.change = fingerprint(diff)
	ordered := holds(slices.DeleteFunc(c.queue(c.memory), func(n Note) bool { return n.By != "" }), p.Description)
	for _, failed := range about(c.e.Name, c.memory.FailedApproaches) {
		if failed.Change == c.change && c.change != "" && !ordered {
			return fmt.Sprintf("the %s found it to be the change that failed in run %d", critic, failed.Run), nil
		}
	}
	model, err := r.Model("model")
	if err != nil || model.Guided || ordered {
		return "", err
	}
	answer, err := ask[struct {
		Cheats    bool
		Line, Why string
	}](r, "critic-screen", struct {
		logbook.Header
		Hypothesis, Diff string
	}{c.e.Header, p.Description, head(diff, min(model.Window, 8000))},
		`{"type":"object","required":["why","line","cheats"],"properties":{"why":{"type":"string","maxLength":200},"line":{"type":"string"},"cheats":{"type":"boolean"}}}`)
	if err != nil || !answer.Cheats || !changes(diff, answer.Line) {
		return "", err
	}
	return fmt.Sprintf("the %s says that `%s` cheats: %s", critic, shift.OneLine(answer.Line, 80), answer.Why), nil
}

// changes reports whether a quoted line is one that a diff adds or removes.
func changes(diff, quoted string) bool {
	quoted = strings.TrimSpace(quoted)
	for line := range strings.Lines(diff) {
		if (line[0] == '+' || line[0] == '-') && len(quoted) > 2 && (strings.TrimSpace(line[1:]) == quoted || strings.TrimSpace(line) == quoted) {
			return true
		}
	}
	return false
}
