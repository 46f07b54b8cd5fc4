// Package markdown draws an answer while it is being written.
//
// Text is cut into small parts as its lines arrive: a paragraph, a list item, a table, a line of fenced code. A part is
// parsed only when it is drawn, and by itself, so one that is finished never changes and a long answer costs no more
// a frame than a short one. For the same reason a reference link and its definition both show as they were written.
// Line breaks within a paragraph are kept, as in a chat.
package markdown

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// A Doc is Markdown that grows. The zero value is empty.
type Doc struct {
	splitter
	// tail is the line that has not ended yet.
	tail string
	// draft is how the unfinished text reads so far, or nil if that has to be worked out.
	draft []part
}

// Write adds text. It may change the parts from Settled on.
func (d *Doc) Write(text string) {
	d.draft = nil
	lines := cells.Split(d.tail + text)
	if d.tail = ""; len(lines) > 0 && !strings.HasSuffix(text, "\n") {
		lines, d.tail = lines[:len(lines)-1], lines[len(lines)-1]
	}
	for _, line := range lines {
		d.take(line)
	}
}

// Close ends the text, so that what was held back or guessed at shows as it was written.
func (d *Doc) Close() {
	if d.tail != "" {
		d.Write("\n")
	}
	d.finish()
	d.draft = nil
}

// Settled counts the parts that will not change again.
func (d *Doc) Settled() int { return len(d.parts) }

// InCode reports whether a fence is open.
func (d *Doc) InCode() bool {
	return d.fence != "" && !strings.HasPrefix(strings.TrimSpace(d.tail), d.fence)
}

// Len counts the parts.
func (d *Doc) Len() int { return len(d.parts) + len(d.unsettled()) }

// Rows draws a part. Without colour, marks such as backticks are kept.
func (d *Doc) Rows(index, width int, colour bool) []cells.Line {
	var p part
	if index < len(d.parts) {
		p = d.parts[index]
	} else {
		p = d.unsettled()[index-len(d.parts)]
	}
	margin := min(p.margin, width/2)
	var rows []cells.Line
	switch p.kind {
	case prose:
		rows = render(p, width-margin, colour)
	case label:
		rows = cells.Hang(cells.Blank(2), cells.Blank(2), cells.Text(theme.Faint|theme.Italic, p.text).Wrap(width-margin-2))
	case code:
		rows = codeRows(p.lexer.Line(p.text), width-margin)
	}
	rows = cells.Hang(cells.Blank(margin), cells.Blank(margin), rows)
	if p.gap && index > 0 && len(rows) > 0 {
		rows = slices.Insert(rows, 0, nil)
	}
	return rows
}

func (d *Doc) unsettled() []part {
	if d.draft != nil || d.tail == "" && len(d.lines) == 0 {
		return d.draft
	}
	trial := d.splitter
	trial.parts, trial.items, trial.lines = []part{}, slices.Clone(d.items), slices.Clone(d.lines)
	// Marks alone could yet become anything: a lone dash would turn the line above into a heading for a moment.
	if strings.Trim(d.tail, " \t`~-=_*+#>|:") != "" {
		if trial.fence == "" {
			trial.take(closeMarks(d.tail))
		} else {
			trial.take(d.tail)
		}
	}
	if len(trial.lines) == 1 && strings.HasPrefix(trial.lines[0], "|") {
		columns := strings.Count(strings.TrimRight(trial.lines[0], "| "), "|")
		trial.lines = append(trial.lines, strings.Repeat("|-", columns)+"|")
	}
	trial.finish()
	d.draft = trial.parts
	return d.draft
}
