package memory

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/feature"
)

// A signal is what a conversation has recalled, measured against its newest task. Its map and slice never change.
type signal struct {
	task    string
	started time.Time
	// recalled has the paths of the facts that the model has been given, and notes their texts.
	recalled map[string]bool
	notes    []string
	// The parts of the SNR each run from 0 to 1.
	relevant, separation, sparsity float64
	judging                        bool
}

func (s signal) snr() float64 { return 0.5*s.relevant + 0.3*s.separation + 0.2*s.sparsity }

func (s signal) measured(l *library) signal {
	if s.notes = nil; len(s.recalled) == 0 {
		return s
	}
	keywords := words.Distinct(words.Keywords(s.task))
	var recalled, left []float64
	var texts [][]string
	relevant := 0
	for _, f := range l.facts {
		bearing := f.bearing(keywords)
		if !s.recalled[f.path()] {
			left = append(left, bearing)
			continue
		}
		recalled, texts = append(recalled, bearing), append(texts, f.keywords)
		s.notes = append(s.notes, f.topic()+": "+f.body)
		if bearing >= relevantFrom {
			relevant++
		}
	}
	const clearest = 3
	s.relevant = float64(relevant) / float64(max(len(recalled), 1))
	s.separation = min(max(dPrime(recalled, left), 0), clearest) / clearest
	s.sparsity = 1 - meanOverlap(texts)
	return s
}

// dPrime is the distance between two means, in their pooled standard deviation.
func dPrime(signal, noise []float64) float64 {
	// One or two facts have next to no spread, which would make any difference look vast.
	const leastSpread = 0.1
	signalMean, signalVariance := moments(signal)
	noiseMean, noiseVariance := moments(noise)
	return (signalMean - noiseMean) / max(math.Sqrt((signalVariance+noiseVariance)/2), leastSpread)
}

func moments(values []float64) (mean, variance float64) {
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		variance += (v - mean) * (v - mean) / float64(len(values))
	}
	return mean, variance
}

// meanOverlap is the mean Jaccard index of the keyword bigrams, over all pairs of texts.
func meanOverlap(texts [][]string) float64 {
	sets := make([]map[[2]string]bool, len(texts))
	for i, keywords := range texts {
		sets[i] = map[[2]string]bool{}
		for j := range keywords {
			// A text of one keyword has that as its only n-gram.
			if j > 0 || len(keywords) == 1 {
				sets[i][[2]string{keywords[max(j-1, 0)], keywords[j]}] = true
			}
		}
	}
	var overlaps []float64
	for i, a := range sets {
		for _, b := range sets[:i] {
			both := 0
			for gram := range a {
				if b[gram] {
					both++
				}
			}
			overlaps = append(overlaps, float64(both)/float64(max(len(a)+len(b)-both, 1)))
		}
	}
	mean, _ := moments(overlaps)
	return mean
}

// signals holds the signal of each recent conversation.
type signals struct {
	mu        sync.Mutex
	bySession map[string]signal
}

const maxSignals = 64

func (s *signals) get(session string) signal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bySession[session]
}

func (s *signals) set(session string, next signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySession == nil {
		s.bySession = map[string]signal{}
	}
	if s.bySession[session] = next; len(s.bySession) > maxSignals {
		delete(s.bySession, slices.MinFunc(slices.Collect(maps.Keys(s.bySession)), func(a, b string) int {
			return s.bySession[a].started.Compare(s.bySession[b].started)
		}))
	}
}

// update changes a conversation's signal, if it has one.
func (s *signals) update(session string, change func(signal) signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old, ok := s.bySession[session]; ok {
		s.bySession[session] = change(old)
	}
}

// fetched notes the facts that a tool has given the model.
func (b *Bank) fetched(session string, l *library, facts []fact) {
	b.countUse(facts...)
	b.signals.update(session, func(s signal) signal {
		s.recalled = maps.Clone(s.recalled)
		for _, f := range facts {
			s.recalled[f.path()] = true
		}
		return s.measured(l)
	})
}

// Gauge fills in its share of the status bar.
func (b *Bank) Gauge(c *feature.Caller, vitals *agent.Vitals) {
	s := b.signals.get(c.Session)
	if len(s.notes) == 0 {
		return
	}
	vitals.SNR = new(s.snr())
	if soon := time.Now().Add(2 * time.Second); s.judging && (vitals.Stale.IsZero() || soon.Before(vitals.Stale)) {
		vitals.Stale = soon
	}
}

const verdictSchema = `{"type":"object","properties":{"relevant":{"type":"array","items":{"type":"integer"}}},"required":["relevant"],"additionalProperties":false}`

// judgeLater has the model say which of the recalled facts were relevant, in deep mode and where it has a slot to spare.
func (b *Bank) judgeLater(o agent.Occasion) {
	session := o.Caller.Session
	asked := b.signals.get(session)
	if len(asked.notes) == 0 || !agent.Deep.Get(o.Caller.Settings) {
		return
	}
	b.signals.update(session, func(s signal) signal { s.judging = true; return s })
	b.inBackground(func() {
		share, err := b.judge(o, asked)
		if !errors.Is(err, feature.ErrNoSpareSlot) && b.ctx.Err() == nil && err != nil {
			logError(errors.New(o.Redact(err.Error())))
		}
		b.signals.update(session, func(s signal) signal {
			// A newer task has a signal of its own.
			if s.started.Equal(asked.started) {
				if s.judging = false; err == nil {
					s.relevant = share
				}
			}
			return s
		})
	})
}

func (b *Bank) judge(o agent.Occasion, s signal) (share float64, err error) {
	lines := make([]string, len(s.notes))
	for i, note := range s.notes {
		lines[i] = fmt.Sprintf("%d. %s", i+1, oneLine(o.Redact(note), 2*headBytes))
	}
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	answer, err := b.host.Ask(ctx, o.Caller, feature.Question{
		System: assets.Prompt("memory-judge"), Text: assets.Prompt("memory-judge-notes", "task", o.Redact(s.task), "notes", strings.Join(lines, "\n")),
		Schema: json.RawMessage(verdictSchema), MaxTokens: 200, Spare: true,
	})
	if err != nil {
		return 0, err
	}
	var verdict struct{ Relevant []int }
	// A server that forces no schema may bring a code block around the object.
	object := answer[max(strings.IndexByte(answer, '{'), 0):]
	if json.NewDecoder(strings.NewReader(object)).Decode(&verdict) != nil || verdict.Relevant == nil {
		return 0, errors.New("the model's verdict on the recalled facts cannot be read")
	}
	for number := 1; number <= len(lines); number++ {
		if slices.Contains(verdict.Relevant, number) {
			share++
		}
	}
	return share / float64(len(lines)), nil
}
