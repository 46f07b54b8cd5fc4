package character

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/config"
)

// A trait's level runs from 1 to 5. The middle one is the model's own manner, and needs no words.
const (
	lowest  = 1
	neutral = 3
	highest = 5
)

type trait struct {
	name, span string
	key        config.Key[int]
}

func newTrait(name, span string) trait {
	key := config.Int("traits."+name, 0, 0, "From 1 to 5: "+span+". 0 follows the style.").Check(func(level int) error {
		if level > highest {
			return errors.New("wants a level from 1 to 5, or 0 to follow the style")
		}
		return nil
	})
	return trait{name, span, key}
}

var traits = [...]trait{
	newTrait("length", "terse to exhaustive"),
	newTrait("depth", "results only to teaching"),
	newTrait("examples", "none to one for each idea"),
	newTrait("formality", "casual to formal"),
	newTrait("initiative", "no advice to risks and next steps"),
}

// levels has a level for each of traits.
type levels [len(traits)]int

// A preset is a style.
type preset struct {
	name, doc string
	levels    levels
}

var presets = []preset{
	{"concise", "short answers with the result only", levels{1, 2, 2, 3, 2}},
	{"balanced", "the model's own manner", levels{3, 3, 3, 3, 3}},
	{"verbose", "full answers with reasons", levels{5, 4, 4, 3, 4}},
	{"pedagogical", "teaches step by step, with examples", levels{4, 5, 5, 2, 4}},
}

func presetNames() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

var style = config.Enum("style", "balanced", "How answers are written.", presetNames()...)

// StyleName returns the style in force.
func StyleName(v *config.Values) string { return style.Get(v) }

func levelsOf(v *config.Values) levels {
	chosen := presets[slices.Index(presetNames(), style.Get(v))].levels
	for i, t := range traits {
		chosen[i] = cmp.Or(t.key.Get(v), chosen[i])
	}
	return chosen
}

// prompt joins the sentences for the levels. They come to 80 tokens at most.
func (l levels) prompt() string {
	var sentences []string
	for i, level := range l {
		if level != neutral {
			_, rest, _ := strings.Cut(assets.Prompt("style"), fmt.Sprintf("%s %d: ", traits[i].name, level))
			sentence, _, _ := strings.Cut(rest, "\n")
			sentences = append(sentences, sentence)
		}
	}
	if sentences == nil {
		return ""
	}
	return assets.Prompt("style-frame", "style", strings.Join(sentences, " "))
}
