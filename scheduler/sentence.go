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

// splitReminder also finds a time in the middle, as in "to call Sam at 5 about the lease". For a job that would be too bold a guess.
func (w watch) splitReminder(sentence string) (due, message string, err error) {
	sentence = dropWords(strings.TrimSpace(sentence), "me", "for")
	if due, message, err = w.split(sentence); err != nil {
		return "", "", err
	}
	const farthest = 200
	for rest := sentence; due == "" && rest != "" && len(sentence)-len(rest) < farthest; _, rest = cutWord(rest) {
		if first, _ := cutWord(rest); !slices.Contains([]string{"at", "in", "on", "tomorrow", "tonight", "every", "next"}, strings.ToLower(first)) {
			continue
		}
		if found, after, err := w.split(rest); err == nil && found != "" && strings.HasPrefix(rest, found) {
			due, message = found, strings.TrimSuffix(sentence, rest)+after
		}
	}
	return due, unquote(dropWords(message, "to", "that", "about", "of")), nil
}

// dropWords takes the first of the words off a text that begins with it.
func dropWords(text string, words ...string) string {
	if first, rest := cutWord(text); slices.Contains(words, strings.ToLower(first)) {
		return rest
	}
	return text
}
