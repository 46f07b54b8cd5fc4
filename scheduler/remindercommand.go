package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/scheduler/reminders"
)

var reminderOptions = map[string]arity{
	"priority": oneWord, "tag": oneWord, "tags": oneWord, "context": manyWords, "due": manyWords, "message": manyWords,
}

func (s *Service) remindCommands() []feature.Command {
	remind := feature.Command{
		Name: "remind",
		Usage: "[WHEN TEXT | flag TEXT | list | show ID | done ID | snooze ID [WHEN] | edit ID | delete ID] " +
			"[--priority LEVEL] [--tag TAG] [--context TEXT]",
		Doc: "Set a reminder or flag something with no date, and manage them.",
		Run: s.remind, Choices: s.reminderChoices, Arguments: s.reminderArguments,
	}
	return []feature.Command{remind, alias(remind, "reminder"), alias(remind, "reminders")}
}

func alias(c feature.Command, name string) feature.Command {
	c.Name, c.Doc = name, "The same as /"+c.Name+"."
	return c
}

func (s *Service) remind(ctx context.Context, c *feature.Caller, args string) (string, error) {
	o, err := s.readReminderOrder(c, args)
	if err != nil {
		return "", err
	}
	return forEach(o.ID, func(id string) (string, error) {
		o.ID = id
		return told(s.obeyReminderOrder(ctx, c, o))
	})
}

// forEach does something once for each of several numbers, as in "done 3 4", or else once for the whole text.
func forEach(which string, do func(id string) (string, error)) (string, error) {
	ids := strings.Fields(strings.ReplaceAll(which, ",", " "))
	if len(ids) < 2 || slices.ContainsFunc(ids, func(id string) bool { return !isNumber(id) }) {
		return do(which)
	}
	var said []string
	for _, id := range ids {
		text, err := do(id)
		if err != nil {
			return "", fmt.Errorf("%s%w", strings.Join(append(said, ""), "\n"), err)
		}
		said = append(said, text)
	}
	return strings.Join(said, "\n"), nil
}

// misspeltAction returns the action that a line such as "lsit" or "dnoe 3" was meant to begin with, or "".
func misspeltAction(verb, rest string) string {
	switch id, _ := cutWord(rest); {
	case rest == "":
		return suggest.Slip(verb, []string{"list"})
	case isNumber(id) && len(strings.Fields(rest)) <= 2:
		return suggest.Slip(verb, []string{"done", "snooze", "show", "edit", "delete"})
	}
	return ""
}

func (s *Service) readReminderOrder(c *feature.Caller, args string) (reminderOrder, error) {
	l, err := readLine(args, reminderOptions)
	if err != nil {
		return reminderOrder{}, err
	}
	o := reminderOrder{Message: l.get("message"), Due: l.get("due"), Context: l.get("context"), Tags: slices.Concat(l.options["tag"], l.options["tags"])}
	if o.Priority, err = choice(s.reminderTool(), "priority", l.get("priority")); err != nil {
		return o, err
	}
	verb, rest := cutWord(l.text)
	o.Action, _ = choice(s.reminderTool(), "action", verb)
	if meant := misspeltAction(verb, rest); o.Action == "" && meant != "" {
		return o, feature.Usagef("%q is no action; did you mean %q? To keep these words, write `/remind flag %s`", verb, meant, l.text)
	}
	// "Get milk at 5" is a message.
	if o.Action == "" || leadsTheText(verb, rest) || isOneOf(verb, "get") && rest != "" {
		if o.Action, rest = "set", l.text; l.text+o.Message == "" {
			o.Action = "list"
		}
	}
	w, _ := s.watchOf(c, "")
	return o, s.placeReminderWords(w, &o, strings.ToLower(verb), rest)
}

// placeReminderWords gives the words after the verb their place in the order.
func (s *Service) placeReminderWords(w watch, o *reminderOrder, verb, words string) error {
	switch {
	case o.Action == "set" && o.Due == "":
		o.Due = words
	case o.Action == "set", o.Action == "flag":
		o.Message = cmp.Or(o.Message, unquote(words))
	case o.Action == "list" && (verb == "show" || isNumber(words)):
		o.ID = unquote(words)
	case o.Action == "list":
		if o.State, _ = choice(s.reminderTool(), "state", words); o.State == "" {
			o.Message = unquote(words)
		}
	case o.Action == "snooze":
		// In "snooze 10m" and "snooze 2 hours" the first word is no reminder's.
		if first, rest := cutWord(words); isNumber(first) && (rest == "" || !w.isLength(words) || w.isLength(rest)) || !w.isLength(words) && s.fits(first) {
			o.ID, words = first, rest
		}
		o.Due = cmp.Or(words, o.Due)
	case o.Action == "edit":
		if o.ID, words = cutWord(words); words == "" {
			break
		}
		due, message, err := w.split(words)
		o.Due, o.Message = cmp.Or(o.Due, due), cmp.Or(o.Message, message)
		return err
	default:
		o.ID = unquote(words)
		if due, message, _ := w.split(words); due != "" && message != "" && !s.fits(o.ID) {
			return feature.Usagef("no reminder has the words %q; to set one, write `/remind me to %s %s`", words, verb, words)
		}
	}
	return nil
}

func (s *Service) fits(which string) bool {
	_, err := s.findReminder(which, "")
	return err == nil
}

// isLength reports whether a text is a length of time, such as "10 minutes".
func (w watch) isLength(text string) bool {
	_, err := w.schedule("in " + dropWords(text, "for", "in"))
	return err == nil
}

func (s *Service) reminderChoices(_ context.Context, c *feature.Caller) (choices []feature.Choice, err error) {
	w, _ := s.watchOf(c, "")
	all, err := s.reminders.List(reminders.Filter{})
	for _, item := range all[:min(len(all), mostOffered)] {
		choices = append(choices, feature.Choice{
			Label: fmt.Sprintf("[%d] %s", item.ID, clip(oneLine(item.Message), entryLength)), Detail: w.itemSummary(item), Command: fmt.Sprint("/remind show ", item.ID),
		})
	}
	return choices, err
}

func (s *Service) reminderArguments(context.Context, *feature.Caller) (found []feature.Argument, err error) {
	for _, state := range []string{"due", "attention", "waiting", "done", "all"} {
		found = append(found, feature.Argument{After: "list", Value: state})
	}
	all, err := s.reminders.List(reminders.Filter{})
	for _, item := range all[:min(len(all), mostOffered)] {
		for _, verb := range []string{"show", "done", "snooze", "edit", "delete"} {
			found = append(found, feature.Argument{After: verb, Value: strconv.FormatInt(item.ID, 10), Detail: clip(oneLine(item.Message), entryLength)})
		}
	}
	return found, err
}
