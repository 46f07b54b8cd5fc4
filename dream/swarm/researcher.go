package swarm

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// perRound is how many hypotheses the Researcher is asked for at once.
const perRound = 3

const hypothesesSchema = `{"type":"object","required":["hypotheses"],"properties":{
	"hypotheses":{"type":"array","minItems":1,"maxItems":3,"items":{"type":"string","maxLength":200}}}}`

// propose is the loop's proposer: the Flow Maintainer picks a hypothesis, and the Researcher carries it out.
func (c *crew) propose(r *shift.Run, b research.Brief) (research.Proposal, error) {
	c.e, c.change = b.Experiment, ""
	next, err := c.next(r.In("maintainer"), b)
	if err != nil {
		return research.Proposal{}, err
	}
	r.Say("%s: %s", researcher, next)
	return research.Propose(r.In("researcher"), b, next)
}

// imagine asks for new hypotheses, and queues those that the Critic lets through. refused are those of the round before.
func (c *crew) imagine(r *shift.Run, b research.Brief, refused []Note) ([]Note, error) {
	model, err := r.Model("model")
	if err != nil {
		return nil, err
	}
	// A window is in tokens and this is in bytes, so it takes about a third.
	room := min(model.Window, 12000)
	source, err := shift.Step(r, "source", func(context.Context) (string, error) { return c.sources(r.Maker(), b, room) })
	if err != nil {
		return nil, err
	}
	facts := struct {
		logbook.Header
		Notes, Source, Question, Steer, Kept, Insights, Failed string
		Stuck                                                  bool
	}{
		Header: c.e.Header, Notes: head(b.Notes, room/4), Source: source, Question: head(c.Question, 300), Steer: head(b.Steer, 500), Stuck: c.stuck(),
		Insights: bullets(last(about(c.e.Name, c.memory.ArchitecturalInsights), 3)),
		Failed:   bullets(slices.Concat(last(about(c.e.Name, c.memory.FailedApproaches), max(room/800, 4)), refused)),
	}
	if best := c.memory.BestConfig; best != nil {
		facts.Kept = head(strings.Join(last(best.Changes, 5), "; "), 600)
	}
	answer, err := ask[struct{ Hypotheses []string }](r, "researcher", facts, hypothesesSchema)
	if err != nil {
		return nil, err
	}
	var fresh []Note
	for _, text := range answer.Hypotheses[:min(len(answer.Hypotheses), perRound)] {
		if text = sentence(text); text != "" {
			fresh = append(fresh, Note{Text: text, By: researcher, Experiment: c.e.Name})
		}
	}
	if fresh, refused, err = c.review(r.In("critic"), fresh, model); err != nil {
		return nil, err
	}
	return refused, c.remember(r, "queue", func(m *Memory) {
		for _, n := range fresh {
			m.HypothesisQueue = add(m.HypothesisQueue, n)
		}
	})
}

// sources returns the beginnings of the first files in scope, in so many bytes.
func (c *crew) sources(m desk.Maker, b research.Brief, room int) (string, error) {
	readable := func(string) bool { return true }
	folder, err := logbook.Open(m.Project)
	if err == nil && c.Readable != nil {
		readable, err = c.Readable(m)
	}
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, file := range b.Scope {
		// A link could stand for a file that the rules forbid.
		name := filepath.Join(b.Place.Dir, file)
		if target, _ := filepath.EvalSymlinks(name); target != name || !readable(folder.Path(file)) || strings.HasPrefix(path.Base(file), ".") {
			continue
		}
		content, _ := logbook.Folder{Project: b.Place.Dir}.Text(file)
		if left := room - text.Len(); left > 200 && content != "" && !strings.Contains(content, "\x00") {
			text.WriteString(file + ":\n```\n" + head(content, left) + "\n```\n")
		}
	}
	return text.String(), nil
}
