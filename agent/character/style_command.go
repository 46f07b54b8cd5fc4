package character

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// A styleChange is what /style was asked for. A level of 0 was not named.
type styleChange struct {
	style  string
	levels levels
}

func parseStyle(words []string) (change styleChange, err error) {
	var traitNames []string
	for _, t := range traits {
		traitNames = append(traitNames, t.name)
	}
	words = strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(words, " "), "=", " ")))
	for i := 0; i < len(words); i++ {
		word := words[i]
		at := slices.Index(traitNames, word)
		switch {
		case at >= 0:
			if i++; i < len(words) {
				change.levels[at], _ = strconv.Atoi(words[i])
			}
			if change.levels[at] < lowest || change.levels[at] > highest {
				return change, feature.Usagef("%s wants a level from 1 to 5, as in /style %[1]s=2", word)
			}
		case !slices.Contains(presetNames(), word):
			return change, feature.Usagef("%q is no style or trait%s. The styles are %s, and the traits %s", word,
				suggest.Hint(word, slices.Concat(presetNames(), traitNames)), strings.Join(presetNames(), ", "), strings.Join(traitNames, ", "))
		case change.style != "":
			return change, feature.Usagef("choose one style, not both %s and %s", change.style, word)
		default:
			change.style = word
		}
	}
	return change, nil
}

func styleCommand(_ context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text)
	if err != nil {
		return "", err
	}
	change, err := parseStyle(args.Words)
	if err != nil {
		return "", err
	}
	if change == (styleChange{}) {
		return describeStyle(c), nil
	}
	keys, err := change.save(c, args.Local)
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		if overridden := c.Report(key, args.Local, ""); overridden != "" {
			return overridden, nil
		}
	}
	now, err := c.Current()
	if err != nil {
		return "", err
	}
	var shown []string
	for i, level := range levelsOf(now) {
		shown = append(shown, fmt.Sprint(traits[i].name, " ", level))
	}
	return "The style is now " + style.Get(now) + ": " + strings.Join(shown, ", ") + ".", nil
}

// save returns the keys that it meant to decide. A new style drops the traits that were set one by one.
func (change styleChange) save(c *feature.Caller, local bool) (keys []string, err error) {
	target := c.Target(local)
	if change.style != "" {
		keys = append(keys, style.Name())
		if err := c.Schema.Set(target, style.Name(), change.style); err != nil {
			return nil, err
		}
	}
	for i, t := range traits {
		switch level := change.levels[i]; {
		case level == 0 && change.style == "":
			continue
		case level > 0, local && t.key.Get(c.Settings) > 0:
			// In a project the 0 is written out, since removing the key would let the owner's level through.
			err = c.Schema.Set(target, t.key.Name(), strconv.Itoa(level))
		default:
			err = c.Schema.Unset(target, t.key.Name())
		}
		if keys = append(keys, t.key.Name()); err != nil {
			return nil, err
		}
	}
	return keys, nil
}

func describeStyle(c *feature.Caller) string {
	lines := []string{fmt.Sprintf("The style is %s (%s).", style.Get(c.Settings), style.Source(c.Settings))}
	for i, level := range levelsOf(c.Settings) {
		lines = append(lines, fmt.Sprintf("  %-10s  %d  %s", traits[i].name, level, traits[i].span))
	}
	return strings.Join(lines, "\n")
}

func styleChoices(_ context.Context, c *feature.Caller) (choices []feature.Choice, _ error) {
	for _, p := range presets {
		choices = append(choices, feature.Choice{Label: p.name, Detail: p.doc, Command: "/style " + p.name, Current: p.name == style.Get(c.Settings)})
	}
	return choices, nil
}
