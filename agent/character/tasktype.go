package character

import (
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A TaskType is a kind of work.
type TaskType string

// The types. Auto leaves the model to tell.
const (
	Auto     TaskType = "auto"
	Code     TaskType = "code"
	Document TaskType = "document"
	Analysis TaskType = "analysis"
	Plan     TaskType = "plan"
)

// TaskTypeSetting also picks the rubric of /evaluate.
var TaskTypeSetting = config.Enum("taskType", Auto, "The kind of work that the model is told to expect.", Auto, Code, Document, Analysis, Plan)

func (t TaskType) prompt() string {
	if t == Auto {
		return ""
	}
	return assets.Prompt("task-" + string(t))
}

func taskTypeCommand(_ context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text)
	if err != nil {
		return "", err
	}
	name := strings.ToLower(strings.Join(args.Words, " "))
	if name == "" {
		return fmt.Sprintf("The task type is %s (%s).", TaskTypeSetting.Get(c.Settings), TaskTypeSetting.Source(c.Settings)), nil
	}
	if err := c.Schema.Set(c.Target(args.Local), TaskTypeSetting.Name(), name); err != nil {
		return "", err
	}
	return c.Report(TaskTypeSetting.Name(), args.Local, "The task type is now "+name+"."), nil
}

func taskTypeChoices(_ context.Context, c *feature.Caller) ([]feature.Choice, error) {
	choice := func(t TaskType, detail string) feature.Choice {
		return feature.Choice{Label: string(t), Detail: detail, Command: "/task-type " + string(t), Current: t == TaskTypeSetting.Get(c.Settings)}
	}
	return []feature.Choice{
		choice(Auto, "the model tells from the task"),
		choice(Code, "small changes that are checked"),
		choice(Document, "clear prose for a reader"),
		choice(Analysis, "findings from evidence"),
		choice(Plan, "ordered steps and risks"),
	}, nil
}
