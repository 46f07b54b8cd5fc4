package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/scheduler/jobs"
)

var jobOptions = map[string]arity{
	"command": manyWords, "task": manyWords, "schedule": manyWords, "from": manyWords,
	"allow": oneWord, "zone": oneWord, "missed": oneWord, "name": oneWord, "budget": oneWord, "priority": oneWord, "count": oneWord,
	"keep-on": noValue, "no-keep-on": noValue, "detach": noValue,
}

var jobVerbs = []string{"list", "show", "preview", "edit", "pause", "resume", "run", "stop", "history", "delete"}

func (s *Service) scheduleCommand() feature.Command {
	return feature.Command{
		Name: "schedule",
		Usage: "[WHEN TASK | list | preview WHEN | show JOB | history JOB | run JOB | stop JOB | pause JOB | resume JOB | edit JOB | delete JOB] " +
			"[--command TEXT] [--name NAME] [--zone ZONE] [--missed POLICY] [--budget BOUNDS] [--allow RULE]",
		Doc: "Run a task later or repeatedly, and manage such jobs.",
		Run: func(ctx context.Context, c *feature.Caller, args string) (string, error) {
			o, err := s.readJobOrder(c, args)
			if err != nil {
				return "", err
			}
			if _, err := s.findJob(o); err == nil || !isOneOf(o.Action, "pause", "resume", "stop", "delete") {
				return told(s.obeyJobOrder(ctx, c, o))
			}
			return forEach(o.ID, func(id string) (string, error) {
				o.ID = id
				return told(s.obeyJobOrder(ctx, c, o))
			})
		},
		Choices:   s.jobChoices,
		Arguments: s.jobArguments,
	}
}

// told is a tool's result as a slash command's.
func told(result tool.Result, err error) (string, error) {
	if err == nil && result.Failed {
		return "", errors.New(result.Output)
	}
	return result.Output, err
}

// choice returns what a word means as a value of a tool's argument, so that people may say whatever models may.
func choice(t tool.Tool, argument, word string) (string, error) {
	param := t.Params[slices.IndexFunc(t.Params, func(p tool.Param) bool { return p.Name == argument })]
	meant, ok := param.Choice(word)
	if !ok && word != "" {
		return "", feature.Usagef("%s is one of %s, not %q%s", argument, strings.Join(param.Enum, ", "), word, suggest.Hint(word, param.Enum))
	}
	return meant, nil
}

func (s *Service) readJobOrder(c *feature.Caller, args string) (jobOrder, error) {
	l, err := readLine(args, jobOptions)
	if err != nil {
		return jobOrder{}, err
	}
	o, err := s.jobOrderOfOptions(l)
	if err != nil {
		return o, err
	}
	w, err := s.watchOf(c, o.Zone)
	if err != nil {
		return o, err
	}
	verb, rest := cutWord(l.text)
	var noVerb error
	o.Action, noVerb = choice(s.jobTool(), "action", verb)
	switch schedule, _, timeErr := w.split(l.text); {
	case l.text+o.Task+o.Command+o.Schedule == "":
		o.Action = "list"
	// "next" begins a time.
	case o.Action != "" && !strings.EqualFold(verb, "next") && !leadsTheText(verb, rest):
	case noVerb != nil && schedule+o.Schedule == "" && timeErr == nil && len(strings.Fields(l.text)) <= 2:
		return o, feature.Usagef("%q is neither a time nor an action%s", verb,
			cmp.Or(suggest.Hint(verb, jobVerbs), "; the actions are "+strings.Join(jobVerbs, ", ")))
	default:
		o.Action, rest = "create", l.text
	}
	return o, s.placeJobWords(w, &o, strings.ToLower(verb), rest)
}

func (s *Service) jobOrderOfOptions(l line) (o jobOrder, err error) {
	o = jobOrder{
		Task: l.get("task"), Schedule: l.get("schedule"), Name: l.get("name"), Command: l.get("command"), Zone: l.get("zone"),
		Budget: strings.Join(l.options["budget"], ", "), From: l.get("from"), allow: l.options["allow"], detach: l.has("detach"),
	}
	if l.has("keep-on") || l.has("no-keep-on") {
		o.keepOn = new(l.has("keep-on"))
	}
	if o.Missed, err = choice(s.jobTool(), "missed", l.get("missed")); err != nil {
		return o, err
	}
	if o.priority, err = choice(s.reminderTool(), "priority", l.get("priority")); err != nil {
		return o, err
	}
	if l.has("count") {
		if o.Count, err = strconv.Atoi(l.get("count")); err != nil || o.Count < 1 {
			return o, feature.Usagef("--count wants a whole number of at least 1, not %q", l.get("count"))
		}
	}
	return o, nil
}

// placeJobWords gives the words after the verb their place in the order.
func (s *Service) placeJobWords(w watch, o *jobOrder, verb, words string) error {
	switch o.Action {
	case "create":
		if o.Task != "" && o.Schedule != "" && words != "" {
			return feature.Usagef("%q is left over beside --task and --schedule", words)
		}
		if o.Task != "" {
			o.Schedule = cmp.Or(o.Schedule, words)
		} else if o.Task = words; o.Schedule != "" {
			o.Task = unquote(words)
		}
	case "preview":
		if _, err := s.jobs.Find(unquote(words)); err == nil {
			o.ID = unquote(words)
		} else {
			o.Schedule = cmp.Or(words, o.Schedule)
		}
	case "edit":
		if o.ID, words = cutWord(words); words == "" {
			break
		}
		schedule, task, err := w.split(words)
		o.Schedule, o.Task = cmp.Or(o.Schedule, schedule), cmp.Or(o.Task, task)
		return err
	default:
		return s.placeJobName(w, o, verb, unquote(words))
	}
	return nil
}

func (s *Service) placeJobName(w watch, o *jobOrder, verb, words string) error {
	if _, err := s.findJob(jobOrder{ID: words}); words == "" || err == nil || isNumber(words) {
		o.ID = words
		return nil
	}
	// Guessing here would turn a slip in "delete backup daily" into a job.
	if schedule, task, _ := w.split(words); schedule != "" && task != "" {
		return feature.Usagef("no job is called %q; to make one that does this, put the time first: `/schedule %s %s %s`", words, schedule, verb, task)
	}
	if o.ID = words; verb == "list" || verb == "ls" {
		o.ID, o.Task = "", words
	}
	return nil
}

// mostOffered bounds a picker and a completion.
const mostOffered = 200

func (s *Service) jobChoices(_ context.Context, c *feature.Caller) (choices []feature.Choice, err error) {
	w, _ := s.watchOf(c, "")
	all, err := s.sortedJobs()
	for _, job := range all[:min(len(all), mostOffered)] {
		choices = append(choices, feature.Choice{
			Label: fmt.Sprintf("[%d] %s", job.ID, job.Label()), Detail: w.jobSummary(job), Command: fmt.Sprint("/schedule show ", job.ID),
		})
	}
	return choices, err
}

func (s *Service) jobArguments(context.Context, *feature.Caller) (found []feature.Argument, err error) {
	all, err := s.sortedJobs()
	for _, job := range all[:min(len(all), mostOffered)] {
		verbs := []string{"show", "history", "run", "edit", "delete"}
		switch job.State {
		case jobs.Active:
			verbs = append(verbs, "pause", "preview")
		case jobs.Paused:
			verbs = append(verbs, "resume")
		default:
		}
		if isRunning(job) {
			verbs = append(verbs, "stop")
		}
		for _, verb := range verbs {
			found = append(found, feature.Argument{After: verb, Value: strconv.FormatInt(job.ID, 10), Detail: job.Label()})
			if job.Name != "" && len(strings.Fields(job.Name)) == 1 {
				found = append(found, feature.Argument{After: verb, Value: job.Name, Detail: job.Schedule.Words()})
			}
		}
	}
	return found, err
}
