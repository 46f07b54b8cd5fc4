package mood

import (
	"context"
	"fmt"
	"time"

	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/feature"
)

const (
	// A model is asked once in askEvery at most, and once in retryAfter if it had no slot to spare or no usable answer.
	askEvery   = 2 * time.Minute
	retryAfter = 30 * time.Minute
	askTimeout = 30 * time.Second
	// A terminal reads the mood again within watchedWithin. A command that reads it once would never see the word.
	watchedWithin = time.Minute
	// lookAgain is when a terminal should come back for a word that is on its way.
	lookAgain    = 2 * time.Second
	answerTokens = 16
)

// A naming holds the labels that a model has chosen in place of the table's.
type naming struct {
	chosen map[label]label
	asking bool
	// read is when the mood was last looked at.
	read, nextAsk time.Time
}

// name asks a model for the mood's label in the background, if that is due. It is called with mu held.
func (k *Keeper) name(c *feature.Caller, s *state, now time.Time) {
	p, watched := s.when(now), now.Sub(s.read) < watchedWithin
	s.read = now
	if _, named := s.chosen[p.label()]; named || !watched || p.label() == calm || s.asking || now.Before(s.nextAsk) || k.ctx.Err() != nil {
		return
	}
	s.asking = true
	question := feature.Question{
		System:    assets.Prompt("mood-word"),
		Text:      assets.Prompt("mood-state", "valence", fmt.Sprintf("%.1f", p.valence), "arousal", fmt.Sprintf("%.1f", p.arousal), "word", p.label().word),
		MaxTokens: answerTokens, Spare: true,
	}
	k.background.Go(func() {
		ctx, cancel := context.WithTimeout(k.ctx, askTimeout)
		defer cancel()
		answer, err := k.ask(ctx, c, question)
		chosen, valid := parseLabel(answer)
		k.mu.Lock()
		defer k.mu.Unlock()
		s.asking, s.nextAsk = false, now.Add(retryAfter)
		if err != nil || !valid {
			return
		}
		if s.chosen == nil {
			s.chosen = map[label]label{}
		}
		s.chosen[p.label()], s.nextAsk = chosen, now.Add(askEvery)
	})
}
