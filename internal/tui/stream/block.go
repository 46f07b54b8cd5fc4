package stream

import (
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/markdown"
	"github.com/oa/oa/internal/tui/theme"
)

// A block is one thing that was said or done.
type block interface {
	show(look) listing
	// folds reports whether look.unfolded matters to it.
	folds() bool
}

// A look is what a block's listing depends on, beside the block.
type look struct{ unfolded, colour bool }

// A Kind says what a piece of plain text is.
type Kind int

// The kinds.
const (
	// Command is the echo of a slash command.
	Command Kind = iota
	// Output is a command's plain answer. Its columns are kept.
	Output
	Notice
	Error
	// Banner is the program's name, and then what else there is to say at the top.
	Banner

	message
	// steering is a message that came during a turn.
	steering
	retry
	// halt ends a turn that was stopped or reached a limit.
	halt
)

// A note is plain text that never changes.
type note struct {
	kind Kind
	text string
}

// messageLines is how much of a long message shows while it is folded.
const messageLines = 10

func (n *note) folds() bool {
	return (n.kind == message || n.kind == steering) && (strings.Count(n.text, "\n") > messageLines || len(n.text) > cells.LongestLine)
}

func (n *note) show(l look) listing {
	lines := linesOf(n.text)
	switch n.kind {
	case Output:
		return marked(theme.Plain, "  ", items{len(lines), func(i, width int) []cells.Line { return columns(lines[i], width) }})
	case Notice:
		return marked(theme.Faint, "· ", prose(theme.Faint, lines))
	case Error:
		return marked(theme.Bad, "✗ ", prose(theme.Bad, lines))
	case retry:
		return marked(theme.Warn, "↻ ", prose(theme.Faint, lines))
	case halt:
		return marked(theme.Warn, "■ ", prose(theme.Warn, lines))
	case Banner:
		name, rest, _ := strings.Cut(n.text, " ")
		return oneRow(cells.Text(theme.Accent|theme.Bold, name).Add(theme.Faint, " "+rest))
	}
	text := prose(theme.Bold, lines)
	if n.folds() && !l.unfolded {
		text = head(shortened(text, 3), messageLines)
	}
	if n.kind == steering {
		return marked(theme.Accent|theme.Bold, "↳ ", text)
	}
	return marked(theme.Accent|theme.Bold, "› ", text)
}

// linesOf cleans text before it parts it, since a sequence may be longer than a piece of a long line.
func linesOf(text string) []string {
	return cells.Split(strings.Trim(display.Clean(text), "\n"))
}

// columns wraps a row of a table under its last column, if that leaves room enough.
func columns(line string, width int) []cells.Line {
	line = strings.TrimRight(line, " ")
	indent := len(line) - len(strings.TrimLeft(line, " "))
	for _, start := range []int{strings.LastIndex(line, "  ") + 2, indent} {
		if start < 2 {
			continue
		}
		if left := cells.Text(theme.Plain, line[:start]); left.Width() <= width*3/5 {
			return cells.Hang(left.Cut(width), cells.Blank(left.Width()), cells.Text(theme.Plain, line[start:]).Wrap(width-left.Width()))
		}
	}
	return cells.Text(theme.Plain, line).Wrap(width)
}

// An answer is what the model says.
type answer struct {
	doc     markdown.Doc
	cleaner display.Cleaner
	// brief keeps another conversation's answer short until it is unfolded.
	brief bool
}

const briefParts = 6

func (a *answer) folds() bool { return a.brief }

func (a *answer) show(l look) listing {
	text := marked(theme.Plain, "● ", items{a.doc.Len(), func(i, width int) []cells.Line { return a.doc.Rows(i, width, l.colour) }})
	if a.brief && !l.unfolded && text.Len() > briefParts {
		return stack{items{briefParts, text.Rows}, oneRow(cells.Text(theme.Faint|theme.Italic, "  … more · Ctrl+O"))}
	}
	return text
}

// A thought is the model's reasoning.
type thought struct {
	text    strings.Builder
	cleaner display.Cleaner
	began   time.Time
	took    time.Duration
	ended   bool
}

func (*thought) folds() bool { return true }

func (t *thought) show(l look) listing {
	const ink = theme.Faint | theme.Italic
	text, title := strings.TrimSpace(t.text.String()), "Thought"
	switch {
	case !t.ended:
		title = "Thinking"
	case t.took >= time.Second:
		title += fmt.Sprint(" for ", t.took.Round(time.Second))
	}
	line := cells.Text(theme.Faint, "∴ "+title)
	switch {
	case l.unfolded:
		return stack{oneRow(line), barred(prose(ink, cells.Split(text)))}
	case t.ended:
		text, _, _ = strings.Cut(text, "\n")
	default:
		// The sentence that is being written shows that the model is getting somewhere.
		text = text[strings.LastIndexByte(text, '\n')+1:]
		if end := strings.LastIndex(text, ". "); end >= 0 {
			text = text[end+2:]
		}
	}
	return oneRow(line.Add(theme.Faint, " · ").Add(ink, cells.Head(text)))
}
