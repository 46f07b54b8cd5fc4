package scheduler

import (
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/when"
)

// split cuts a sentence into its schedule and the rest. One that does not try to name a time is all rest.
func (w watch) split(sentence string) (schedule, rest string, err error) {
	schedule, rest, err = when.Split(sentence, w.now, w.zone)
	switch {
	case schedule == "" && errors.Is(err, when.ErrNoSchedule):
		return "", unquote(strings.TrimSpace(sentence)), nil
	case err != nil:
		return "", "", feature.Usagef("%v", err)
	}
	return schedule, unquote(rest), nil
}

// splitReminder is split without the words that join a time to its message, as in "me in 20m to stretch".
func (w watch) splitReminder(sentence string) (due, message string, err error) {
	due, message, err = w.split(dropWords(strings.TrimSpace(sentence), "me", "for"))
	// "In 10 to go" was meant to ring, and must not be left with no date.
	if first, rest := cutWord(message); due == "" && isOneOf(first, "in", "at", "every") && strings.IndexAny(rest, "0123456789") == 0 {
		return "", "", feature.Usagef(`cannot read the time in %q; write it like "in 10m", "at 14:30" or "every 2 days"`, message)
	}
	return due, unquote(dropWords(message, "to", "that", "about", "of")), err
}

// leadsTheText reports whether a verb that could be an action is the first word of a task or a message, as in "add a line" and "set up backups".
func leadsTheText(verb, rest string) bool {
	next, after := cutWord(rest)
	thing, _ := cutWord(after)
	return isOneOf(verb, "add", "create", "set", "update", "change", "modify") &&
		isOneOf(next, "a", "an", "the", "my", "our", "up") && !isOneOf(thing, "job", "task", "reminder")
}

func isOneOf(word string, words ...string) bool { return slices.Contains(words, strings.ToLower(word)) }

// dropWords takes the first of the words off a text that begins with it.
func dropWords(text string, words ...string) string {
	if first, rest := cutWord(text); isOneOf(first, words...) {
		return rest
	}
	return text
}
