// Package progress notices a run of steps that lead nowhere: the same call, calls
// in alternation, new arguments with the same error, or the same paragraph again.
// A changed file, or an answer that has not been seen before, is progress.
package progress

import (
	"hash/maphash"
	"strings"
	"unicode"
)

// A Verdict says what to do after a round.
type Verdict int

// The verdicts, from mild to final.
const (
	Fine Verdict = iota
	// Warn means that the model should be told to change course.
	Warn
	// Stop means that it was told and went on.
	Stop
)

const (
	warnAt = 3
	stopAt = 5
	// stalledAt ends a run of failures that all differ, such as errors that quote a clock.
	stalledAt = 25
)

// A Step is one call with its result.
type Step struct {
	Tool, Args, Output string
	Failed             bool
	// Changed is set when the call changed a file.
	Changed bool
	// Waited is set when the call took long enough to be a way of waiting.
	Waited bool
}

// A Watch follows one turn. The zero value is ready.
type Watch struct {
	seed maphash.Seed
	// changes holds every change that was made, and answers every result since the last new change.
	changes, answers map[uint64]bool
	// repeats counts the steps that told nothing new, and errors counts like failures, both since the last progress.
	repeats, errors map[uint64]int
	// failures counts identical failures since the last new change: reading in between does not mend them.
	failures   map[uint64]int
	idleRounds int
	advanced   bool
}

// Round takes the steps of one round, and returns the verdict with the step that earned it.
func (w *Watch) Round(steps []Step) (Verdict, Step) {
	if w.repeats == nil {
		w.seed = maphash.MakeSeed()
		w.changes, w.answers = map[uint64]bool{}, map[uint64]bool{}
		w.repeats, w.errors, w.failures = map[uint64]int{}, map[uint64]int{}, map[uint64]int{}
	}
	worst, culprit, advanced := 0, Step{}, false
	counted := map[uint64]bool{}
	for _, step := range steps {
		count := w.count(step, counted)
		advanced = advanced || count == 0
		if count > worst {
			worst, culprit = count, step
		}
	}
	if advanced {
		clear(w.repeats)
		clear(w.errors)
		w.idleRounds, w.advanced = 0, true
	} else {
		w.idleRounds++
	}
	switch {
	case advanced && !culprit.Failed:
		return Fine, culprit
	case worst >= stopAt && !advanced || w.idleRounds >= stalledAt:
		return Stop, culprit
	case worst >= warnAt || w.idleRounds == stalledAt-warnAt:
		return Warn, culprit
	}
	return Fine, culprit
}

// Forgive starts the counts again.
func (w *Watch) Forgive() { *w = Watch{advanced: w.advanced} }

// Advanced reports whether there has been progress since it was last called.
func (w *Watch) Advanced() bool {
	advanced := w.advanced
	w.advanced = false
	return advanced
}

// count returns how often the like of a step has now been seen, or 0 when it is progress. Like steps of one round count once.
func (w *Watch) count(step Step, counted map[uint64]bool) int {
	hash := func(parts ...string) uint64 { return maphash.String(w.seed, strings.Join(parts, "\x00")) }
	bump := func(counts map[uint64]int, key uint64) int {
		if !counted[key] {
			counted[key] = true
			counts[key]++
		}
		return max(counts[key], 1)
	}
	key := hash(step.Tool, step.Args, step.Output)
	switch {
	case step.Changed && !w.changes[key]:
		w.changes[key] = true
		clear(w.answers)
		clear(w.failures)
		return 0
	case step.Changed:
		// The same command can change a file anew, as one that appends does, so it gets twice the tries.
		return 1 + bump(w.repeats, key)/2
	case step.Failed:
		return max(bump(w.failures, key), bump(w.errors, hash("error", step.Tool, gist(step))))
	case step.Waited:
		return 0
	case !w.answers[key]:
		w.answers[key] = true
		return 0
	}
	return 1 + bump(w.repeats, key)
}

// gist is an error without its numbers and without the words that only echo the arguments.
func gist(step Step) string {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	echoed := map[string]bool{}
	for word := range strings.FieldsFuncSeq(step.Args, notLetter) {
		echoed[word] = true
	}
	var kept strings.Builder
	for word := range strings.FieldsSeq(step.Output) {
		// A word with a digit in it is a time, a count or a request id.
		if strings.ContainsAny(word, "0123456789") {
			continue
		}
		for part := range strings.FieldsFuncSeq(word, notLetter) {
			if !echoed[part] {
				kept.WriteString(part + " ")
			}
		}
	}
	return kept.String()
}

// Rambling reports whether a text ends in one passage said over and over.
func Rambling(text string) bool {
	const probe, repeats = 40, 4
	if len(text) < probe*repeats {
		return false
	}
	earlier := strings.LastIndex(text[:len(text)-1], text[len(text)-probe:])
	period := len(text) - probe - earlier
	if earlier < 0 || period*repeats > len(text) {
		return false
	}
	tail := text[len(text)-max(period*repeats, probe*repeats):]
	return tail[period:] == tail[:len(tail)-period]
}
