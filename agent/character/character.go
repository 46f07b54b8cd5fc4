// Package character shapes how the agent writes: its style, and the type of task
// that it expects. Both come from settings alone, and by default add nothing to the prompt.
package character

import (
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A Character is the feature's state in a daemon.
type Character struct{}

// Feature returns its place in oa.
func (*Character) Feature() feature.Feature {
	settings := []config.Setting{style, TaskTypeSetting}
	for _, t := range traits {
		settings = append(settings, t.key)
	}
	return feature.Feature{
		Name: "character", Settings: settings,
		Commands: []feature.Command{
			{Name: "style", Usage: "[concise | balanced | verbose | pedagogical] [TRAIT=1..5 …] [--local]",
				Doc: "Set how answers are written; alone, show the five traits.", Run: styleCommand, Choices: styleChoices},
			{Name: "task-type", Usage: "[auto | code | document | analysis | plan] [--local]",
				Doc: "Tell the model what kind of work to expect.", Run: taskTypeCommand, Choices: taskTypeChoices},
		},
		Start: func(feature.Host) (feature.Parts, error) { return feature.Parts{}, nil },
	}
}

// Join gives a turn its prompt.
func (*Character) Join(o agent.Occasion) agent.Companion {
	v := o.Caller.Settings
	return agent.Companion{Prompt: strings.TrimSpace(TaskTypeSetting.Get(v).prompt() + "\n" + levelsOf(v).prompt())}
}

// Gauge does nothing: the status bar shows neither setting.
func (*Character) Gauge(*feature.Caller, *agent.Vitals) {}
