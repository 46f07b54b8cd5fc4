package tui

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/tui/picker"
	"github.com/oa/oa/internal/walk"
)

// A completion is the menu for the word at the cursor: a command, one of its arguments, or a file after @.
type completion struct {
	// before is the text that it was made for, and word the end of that, which an item's Value replaces.
	before, word string
	kind         wordKind
	list         picker.List
	// moved is set once the user has picked a row with the arrows.
	moved bool
	// searching is set while the rows are being looked for, and eager if Tab came before the result.
	searching, eager bool

	arguments *arguments

	files   []string
	listed  time.Time
	listing bool
}

type wordKind int

const (
	plainWord wordKind = iota
	commandWord
	argumentWord
	fileWord
)

var mentionAtEnd = regexp.MustCompile(`(?:^|[\s(])(@(?:"[^"\n]*|[^\s"]*))$`)

func (m *model) command(name string) (feature.Command, bool) {
	if i := slices.IndexFunc(m.Commands, func(c feature.Command) bool { return c.Name == name }); i >= 0 {
		return m.Commands[i], true
	}
	return feature.Command{}, false
}

// complete brings the menu up to date with the editor.
func (m *model) complete() {
	c, before := &m.completion, m.editor.Before()
	if m.editor.InWord() {
		// Completing the start of a word would leave its end behind.
		m.dismissCompletion()
		return
	}
	if before == c.before {
		return
	}
	was, items := c.kind, c.list.Items
	m.dismissCompletion()
	const longestWord = 1024
	tail := before[max(len(before)-longestWord, 0):]
	name, _, isCommand := api.SplitCommand(tail)
	_, known := m.command(name)
	switch mention := mentionAtEnd.FindStringSubmatch(tail); {
	case mention != nil:
		if c.kind, c.word = fileWord, mention[1]; was == fileWord {
			// The old rows stay until the new ones come, or the menu would blink at each key.
			c.list.Items = items
		}
		m.matchFiles(was != fileWord)
	case !strings.HasPrefix(before, "/") || !strings.HasPrefix(m.editor.Draft().Outline(), before):
	case before == "/" || isCommand && !strings.ContainsAny(before, " \t\n"):
		c.kind, c.word, c.list.Items = commandWord, before, m.commandItems(name)
	case isCommand && known:
		c.kind, c.word = argumentWord, before[strings.LastIndexAny(before, " \t\n")+1:]
		if c.word != "" {
			m.matchArguments()
		}
	}
	if c.kind != argumentWord {
		// The next command may find other values.
		c.arguments = nil
	}
}

// dismissCompletion closes the menu until the text changes.
func (m *model) dismissCompletion() {
	c := &m.completion
	*c = completion{before: m.editor.Before(), arguments: c.arguments, files: c.files, listed: c.listed, listing: c.listing}
}

func (m *model) commandItems(typed string) []picker.Item {
	var items []picker.Item
	for _, c := range picker.Match(typed, m.Commands, func(c feature.Command) string { return c.Name }) {
		items = append(items, picker.Item{Label: "/" + c.Name, Detail: c.Doc, Value: "/" + c.Name})
	}
	return items
}

// matchFiles looks for the word among the project's files, which it lists again at the start of a mention.
func (m *model) matchFiles(fresh bool) {
	const maxShown = 50
	c := &m.completion
	c.searching = true
	if fresh && !c.listing && time.Since(c.listed) > 2*time.Second {
		c.listing = true
		in := m.Project
		m.background(func() step {
			files := listFiles(m.ctx, in)
			return func() {
				if in != m.Project {
					return
				}
				if c.files, c.listed, c.listing = files, time.Now(), false; c.kind == fileWord {
					m.matchFiles(false)
				}
			}
		})
	}
	before, query, files, listed := c.before, strings.TrimPrefix(strings.TrimLeft(c.word, `@"`), "./"), c.files, c.listed
	m.background(func() step {
		found := picker.Match(query, files, func(path string) string { return path })
		var items []picker.Item
		for _, path := range found {
			// A folder that has been completed leads on to what it holds.
			if (path != query || !strings.HasSuffix(path, "/")) && len(items) < maxShown {
				items = append(items, picker.Item{Label: path, Value: mentionOf(path)})
			}
		}
		return func() {
			if c.kind != fileWord || c.before != before || !c.listed.Equal(listed) {
				return
			}
			if !c.moved {
				c.list = picker.List{Items: items}
			}
			if c.searching = c.listing && len(items) == 0; c.eager && !c.searching {
				m.accept()
			}
		}
	})
}

// listFiles blocks. The shallow paths come first, and a folder ends in a slash.
func listFiles(ctx context.Context, in project.Project) []string {
	// What cannot be listed can still be typed.
	entries, _ := walk.Files(ctx, in.Dir, walk.Options{Top: in.Root, Dirs: true})
	slices.SortStableFunc(entries, func(a, b walk.Entry) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	files := make([]string, len(entries))
	for i, entry := range entries {
		if files[i] = entry.Path; entry.Type.IsDir() {
			files[i] += "/"
		}
	}
	return files
}

func mentionOf(path string) string {
	if strings.ContainsAny(path, " \t") {
		return `@"` + path + `"`
	}
	return "@" + path
}

// pressCompletion reports whether the key was for the menu.
func (m *model) pressCompletion(key string) bool {
	c := &m.completion
	item, selected := c.list.Selected()
	switch {
	case key == "tab" && c.searching && !c.moved && (c.kind == fileWord || !selected):
		c.eager = true
	case !selected:
		return false
	case key == "esc":
		m.dismissCompletion()
	case key == "tab":
		m.accept()
	case key == "enter":
		return m.enterCompletion(item)
	case c.list.Press(key):
		c.moved = true
	default:
		return false
	}
	return true
}

// enterCompletion reports false if the message is to be sent, which it is unless the selected row is plainly what is meant.
func (m *model) enterCompletion(item picker.Item) bool {
	c := &m.completion
	switch {
	case c.kind == commandWord && (c.moved || c.word != "/" && strings.HasPrefix(item.Value, strings.ToLower(c.word))):
		command, _ := m.command(item.Value[1:])
		m.accept()
		return command.Usage != "" && !strings.HasPrefix(command.Usage, "[")
	case c.word == "/", c.moved, c.kind == fileWord && !c.searching && item.Value != c.word && !slices.Contains(c.files, c.word[1:]):
		m.accept()
		return true
	}
	return false
}

func (m *model) accept() {
	c := &m.completion
	item, selected := c.list.Selected()
	switch c.eager = false; {
	case !selected:
	case c.kind == fileWord && strings.HasSuffix(item.Label, "/"):
		m.editor.Complete(c.word, strings.TrimSuffix(item.Value, `"`))
	default:
		m.editor.Complete(c.word, item.Value+" ")
	}
}

// completionView draws the menu, with the usage and help of the command in hand.
func (m *model) completionView(height int) []string {
	const maxRows = 8
	c, t := &m.completion, m.theme
	var help []string
	switch item, selected := c.list.Selected(); {
	case c.kind == commandWord && selected:
		// The row has the name and the help, so this adds only the arguments.
		command, _ := m.command(item.Value[1:])
		position := c.list.Position()
		usage := t.Accent.Render(clip(command.Usage, max(m.width-9-len(position), 1)))
		help = []string{" " + rule(t.Border, usage, t.Faint.Render(position), m.width-2)}
	case c.kind == argumentWord:
		help = m.helpView(c.before)
	case c.kind == fileWord && !selected && c.listing:
		help = []string{"   " + t.Faint.Render("Listing the files…")}
	}
	return append(paint(t.Plain, c.list.View(t, m.width-2, min(height-len(help), maxRows)), " "), help...)
}

func (m *model) helpView(typed string) []string {
	name, _, _ := api.SplitCommand(typed)
	command, _ := m.command(name)
	return append(
		paint(m.theme.Accent, wrap("/"+command.Name+" "+command.Usage, m.width-4), "   "),
		paint(m.theme.Faint, wrap(command.Doc, m.width-4), "   ")...)
}
