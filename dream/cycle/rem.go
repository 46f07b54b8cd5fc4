package cycle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/shift"
)

func (c *round) rem(r *shift.Run) error {
	r.Doing("REM")
	for _, role := range []struct {
		name  string
		think func(r *shift.Run, role string) ([]lead, error)
	}{{"Visionary", c.envision}, {"Pragmatist", c.mend}, {"Cross-Pollinator", c.pollinate}} {
		ideas, err := role.think(r.In("%s", role.name), role.name)
		if err != nil {
			return err
		}
		r.Say("REM: the %s has %s.", role.name, english.Plural(len(ideas), "idea", ""))
		c.ideas = append(c.ideas, ideas...)
	}
	// This is the order unless the Synthesizer gives another: what is sure, then what mends.
	rank := func(l lead) int { return slices.Index([]bool{l.Sure, l.Role == "Pragmatist", true}, true) }
	slices.SortStableFunc(c.ideas, func(a, b lead) int { return rank(a) - rank(b) })
	if err := c.synthesize(r); err != nil {
		return err
	}
	r.Say("REM: the Synthesizer keeps %d.", len(c.ideas))
	return nil
}

// mend has the smallest change thought of for each lead that stands.
func (c *round) mend(r *shift.Run, role string) (ideas []lead, _ error) {
	leads, err := c.check(r, c.leads)
	if err != nil {
		return nil, err
	}
	shape := object("change", words(500), "title", words(100))
	if c.model.Guided {
		// Given the choice, it copies the prompt's empty answer. The prune decides instead.
		// The title may be longer than titleOf allows, which marks where it cuts, as the server does not.
		shape = object("change", `{"type":"string","minLength":30,"maxLength":300}`, "title", `{"type":"string","minLength":10,"maxLength":100}`)
	}
	for i, l := range leads[:min(len(leads), leadsFollowed)] {
		r := r.In("lead %d", i+1)
		if late, err := c.late(r, mendingShare); err != nil || late && i > 0 {
			return ideas, err
		}
		text := fmt.Sprintf("%s\nLine %d: %s\nProblem: %s", l.Context, l.Evidence[0].Line, l.Evidence[0].Quote, l.Problem)
		answer, ok, err := ask[claim](c.dream, r, "pragmatist", text, shape)
		if err != nil {
			return nil, err
		}
		if ok {
			c.done = append(c.done, l.key())
		}
		if l.Title, l.Change, l.Role = titleOf(answer.Title), shift.OneLine(answer.Change, 1200), role; l.Change != "" {
			ideas = append(ideas, l.lead)
		}
	}
	return ideas, nil
}

func (c *round) envision(r *shift.Run, role string) ([]lead, error) {
	if len(c.reading.Passages) == 0 {
		return nil, nil
	}
	return c.imagine(r, role, "visionary", clip(c.overview(), c.passageSize()), c.reading.Passages[0])
}

func (c *round) pollinate(r *shift.Run, role string) ([]lead, error) {
	for _, other := range c.reading.Passages {
		if first := c.reading.Passages[0]; other.Path != first.Path {
			return c.imagine(r, role, "pollinator", c.focus()+c.taken(""), first, other)
		}
	}
	return nil, nil
}

func (c *round) imagine(r *shift.Run, role, name, text string, passages ...passage) (ideas []lead, _ error) {
	if late, err := c.late(r, imaginingShare); late {
		return nil, err
	}
	var paths []string
	for _, p := range passages {
		text, paths = text+"\n"+p.String(), append(paths, p.Path)
	}
	idea := object("file", oneOf(paths...), "quote", c.quotes(passages...), "line", integer, "problem", words(400), "change", words(500), "title", words(100))
	answer, _, err := ask[struct{ Ideas []claim }](c.dream, r, name, text, object("ideas", list(idea, 1)))
	if len(answer.Ideas) > 0 {
		ideas = append(ideas, answer.Ideas[0].lead(role))
	}
	return ideas, err
}

// synthesize ranks the ideas, and joins the evidence of those that are one change.
func (c *round) synthesize(r *shift.Run) error {
	if len(c.ideas) < 2 {
		return nil
	}
	if late, err := c.late(r, mendingShare); late {
		return err
	}
	var text strings.Builder
	for i, idea := range c.ideas {
		line := fmt.Sprintf("%d. %s (%s): %s Change: %s", i+1, idea.Title, idea.Evidence[0], idea.Problem, idea.Change)
		text.WriteString(clip(line, min(c.room()/2/len(c.ideas), c.passageSize()/5)) + "\n")
	}
	answer, _, err := ask[struct{ Groups [][]int }](c.dream, r, "synthesizer", c.focus()+text.String(), object("groups", list(list(integer, 3), len(c.ideas))))
	if err != nil || answer.Groups == nil {
		return err
	}
	var chosen []lead
	used := map[int]bool{}
	if c.model.Guided {
		// Its choice orders the opinions. It cannot put one before a fact, nor be trusted to see that two are the same.
		var order []int
		for i, idea := range c.ideas {
			if idea.Sure {
				order = append(order, i+1)
			}
		}
		answer.Groups = slices.Collect(slices.Chunk(append(order, slices.Concat(answer.Groups...)...), 1))
	}
	for _, group := range answer.Groups {
		begun := len(chosen)
		for _, n := range group {
			switch {
			case n < 1 || n > len(c.ideas) || used[n]:
			case len(chosen) == begun:
				chosen = append(chosen, c.ideas[n-1])
			default:
				chosen[begun].Evidence = slices.Concat(chosen[begun].Evidence, c.ideas[n-1].Evidence)
			}
			used[n] = true
		}
	}
	c.dropped, c.ideas = c.dropped+len(c.ideas)-len(chosen), chosen
	return nil
}
