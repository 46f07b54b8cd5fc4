// Package evaluate has a model score a conversation's last task. The question is a
// conversation of its own, and a score that the model did not give is never made up.
package evaluate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/feature"
)

// A History holds conversations.
type History interface {
	Find(id string) (history.Session, error)
	Transcript(id string) ([]history.Entry, error)
	Endings(id string) (history.Endings, error)
}

// A Judge is the feature's state in a daemon. Its fields must be set before the first command.
type Judge struct {
	History History
	// Window returns the context size of the caller's model, or 0 if that is not known.
	Window func(context.Context, *feature.Caller) (int, error)

	ask func(context.Context, *feature.Caller, feature.Question) (string, error)
}

// Feature returns its place in oa.
func (j *Judge) Feature() feature.Feature {
	return feature.Feature{
		Name: "evaluate",
		Commands: []feature.Command{{Name: "evaluate", Usage: "[code | document | analysis | plan]",
			Doc: "Have the model score the last task from 1 to 5 on five criteria.", Run: j.evaluate}},
		Start: func(host feature.Host) (feature.Parts, error) {
			j.ask = host.Ask
			return feature.Parts{}, nil
		},
	}
}

// Join does nothing: a task is judged from its history.
func (*Judge) Join(agent.Occasion) agent.Companion { return agent.Companion{} }

// Gauge does nothing: the status bar shows no score.
func (*Judge) Gauge(*feature.Caller, *agent.Vitals) {}

const answerTokens = 300

func (j *Judge) evaluate(ctx context.Context, c *feature.Caller, args string) (string, error) {
	kind := character.TaskType(strings.ToLower(strings.TrimSpace(args)))
	if kind == "" {
		kind = character.TaskTypeSetting.Get(c.Settings)
	} else if !slices.Contains([]character.TaskType{character.Code, character.Document, character.Analysis, character.Plan}, kind) {
		return "", feature.Usagef("there is no rubric %q; give code, document, analysis or plan, or nothing", args)
	}
	done, err := j.lastTask(c.Session)
	if err != nil {
		return "", err
	}
	if kind == character.Auto {
		kind = done.kind()
	}
	window, err := j.Window(ctx, c)
	if err != nil {
		return "", err
	}
	answer, askErr := j.ask(ctx, c, feature.Question{
		System: assets.Prompt("evaluate", "rubric", assets.Prompt("rubric-"+string(kind))),
		Text:   assets.Prompt("evaluate-ask", "record", done.record(recordBytes(window))),
		Schema: schema(), MaxTokens: answerTokens,
	})
	// The scores come first, so an answer that was cut off in its reason still has them.
	v, err := parseVerdict(answer)
	switch {
	case err == nil:
		return v.report(done.title(), kind), nil
	case askErr != nil:
		return "", fmt.Errorf("the task was not scored: %w", askErr)
	}
	return "", fmt.Errorf("the task was not scored: %w; a larger model does better, as in `oa --model NAME /evaluate`", err)
}

func (j *Judge) lastTask(id string) (task, error) {
	none := feature.Usagef("there is no task to evaluate yet; give oa one first")
	if id == "" {
		return task{}, none
	}
	session, err := j.History.Find(id)
	if err != nil {
		return task{}, err
	}
	if session.Status == history.Running {
		return task{}, feature.Usagef("the task is still running; wait for its end, or /stop it")
	}
	entries, err := j.History.Transcript(id)
	if err != nil {
		return task{}, err
	}
	endings, err := j.History.Endings(id)
	if err != nil {
		return task{}, err
	}
	if entries = compact.LastTask(entries, endings); len(entries) == 0 {
		return task{}, none
	}
	if !slices.ContainsFunc(entries, func(e history.Entry) bool { return e.Kind == history.Reply }) {
		return task{}, feature.Usagef("the model never answered the last task, so there is nothing to score; /resume goes on with it")
	}
	return task{entries, session}, nil
}

// recordBytes leaves a third of the window free even at a token for every one and a half bytes,
// once the rubric and the answer have their room.
func recordBytes(window int) int {
	const reserved, least, most, unknown = 700, 600, 24_000, 6_000
	if window == 0 {
		return unknown
	}
	return min(max(window-reserved, least), most)
}
