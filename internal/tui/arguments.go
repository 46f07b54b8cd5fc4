package tui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/tui/picker"
)

// arguments are the values that the daemon knows for the command in the editor. They are asked for once while it is typed.
type arguments struct {
	command string
	values  []feature.Argument
	arrived bool
}

// literal finds the words of a usage that are typed as they stand. Capitals are placeholders.
var literal = regexp.MustCompile(`(?:--)?\b[a-z][a-z-]*\b`)

// openArguments is Tab with no menu. An empty word opens none by itself, since most arguments may be left out.
func (m *model) openArguments() {
	c := &m.completion
	if c.kind == plainWord {
		// The menu may have been closed, or the line recalled.
		c.before = ""
		m.complete()
	}
	if c.kind == argumentWord {
		c.eager = true
		m.matchArguments()
	}
}

// matchArguments fills the menu, and does so again when the daemon's values come.
func (m *model) matchArguments() {
	c := &m.completion
	name, _, _ := api.SplitCommand(c.before)
	command, _ := m.command(name)
	if c.arguments == nil || c.arguments.command != name {
		c.arguments = m.fetchArguments(name)
	}
	c.searching = !c.arguments.arrived
	if !c.moved {
		c.list = picker.List{Items: argumentItems(command.Usage, c.arguments.values, c.before, c.word)}
	}
	switch {
	case !c.eager || c.searching:
	case c.word != "" || len(c.list.Items) == 1:
		m.accept()
	default:
		// The user asked for this menu, so Enter takes its row.
		c.eager, c.moved = false, len(c.list.Items) > 0
	}
}

func (m *model) fetchArguments(command string) *arguments {
	asked, query := &arguments{command: command}, api.ArgumentQuery{Place: m.Place, Command: command}
	m.background(func() step {
		var values []feature.Argument
		// What cannot be listed can still be typed.
		_ = m.Host.Call(m.ctx, false, func(d Daemon) (err error) {
			values, err = d.Arguments(m.ctx, query)
			return err
		})
		return func() {
			asked.values, asked.arrived = values, true
			if c := &m.completion; c.arguments == asked && c.searching {
				m.matchArguments()
			}
		}
	})
	return asked
}

// argumentItems returns what may take the place of word at the end of line: the values that follow from the
// words before it, a usage's plain words as the first argument, and its options anywhere.
func argumentItems(usage string, values []feature.Argument, line, word string) []picker.Item {
	values = slices.Clone(values)
	earlier := slices.DeleteFunc(strings.Fields(strings.TrimSuffix(line, word))[1:], func(w string) bool { return strings.HasPrefix(w, "--") })
	var options []feature.Argument
	for _, plain := range literal.FindAllString(usage, -1) {
		if plain[0] != '-' {
			values = append(values, feature.Argument{Value: plain})
		} else if !slices.Contains(strings.Fields(line), plain) {
			options = append(options, feature.Argument{After: strings.Join(earlier, " "), Value: plain})
		}
	}
	var starting, holding []picker.Item
	seen, typed := map[string]bool{}, strings.ToLower(word)
	for _, value := range append(values, options...) {
		// A value of several words is completed from any of them.
		words := strings.Fields(value.After + " " + value.Value)
		if len(earlier) < len(strings.Fields(value.After)) || len(earlier) >= len(words) || !slices.Equal(words[:len(earlier)], earlier) {
			continue
		}
		rest := strings.Join(words[len(earlier):], " ")
		item := picker.Item{Label: rest, Detail: value.Detail, Value: rest}
		switch lower := strings.ToLower(rest); {
		case seen[rest]:
		case rest == word:
			starting = slices.Insert(starting, 0, item)
		case strings.HasPrefix(lower, typed):
			starting = append(starting, item)
		case len(typed) > 2 && strings.Contains(lower, typed):
			holding = append(holding, item)
		}
		seen[rest] = true
	}
	if len(starting) == 1 && starting[0].Value == word {
		return nil
	}
	return append(starting, holding...)
}
