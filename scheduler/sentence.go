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
	return due, unquote(dropWords(message, "to", "that", "about", "of")), err
}

// dropWords takes the first of the words off a text that begins with it.
func dropWords(text string, words ...string) string {
	if first, rest := cutWord(text); slices.Contains(words, strings.ToLower(first)) {
		return rest
	}
	return text
}
