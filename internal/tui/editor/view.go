package editor

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/tui/theme"
)

// A row is the cells of one line on the screen.
type row struct{ from, to int }

// wrap breaks the draft into rows, between words where it can. The last column is left for the cursor or a space.
func (e *Editor) wrap() []row {
	room := math.MaxInt
	if e.width > 0 {
		room = max(e.width-1, 1)
	}
	var rows []row
	from, word, used := 0, 0, 0
	for i := 0; i < len(e.draft); i++ {
		c := e.draft[i]
		used += c.width
		switch {
		case c.isBreak(), used > room && c.text == " ":
		case used <= room || i == from:
			if c.isSpace() {
				word = i + 1
			}
			continue
		case word > from:
			i = word - 1
		default:
			i--
		}
		rows = append(rows, row{from, i + 1})
		from, used = i+1, 0
	}
	return append(rows, row{from, len(e.draft)})
}

func (e *Editor) locate(rows []row) (index, column int) {
	for index < len(rows)-1 && e.at >= rows[index].to {
		index++
	}
	for _, c := range e.draft[rows[index].from:e.at] {
		column += c.width
	}
	return index, column
}

func (e *Editor) hidden() [][2]int {
	if e.Hidden == nil {
		return nil
	}
	return e.Hidden(e.draft.Outline())
}

func covers(spans [][2]int, offset int) bool {
	return slices.ContainsFunc(spans, func(span [2]int) bool { return span[0] <= offset && offset < span[1] })
}

// A View is the part of the draft that is on the screen.
type View struct {
	Lines []string
	// X and Y are the cursor's place in Lines.
	X, Y int
	// Above and Below count the rows that are out of sight.
	Above, Below int
}

// View draws at most height rows, among them the cursor's.
func (e *Editor) View(t *theme.Theme, width, height int) View {
	e.width, height = max(width, 1), max(height, 1)
	hidden, own := e.hidden(), e.draft
	if ghost := e.Ghost; ghost != "" {
		if len(own) > 0 && !own[len(own)-1].isSpace() {
			ghost = " " + ghost
		}
		e.draft, e.top = slices.Concat(own, Plain(ghost)), math.MaxInt
		defer func() { e.draft = own }()
	}
	rows := e.wrap()
	y, x := e.locate(rows)
	e.top = max(min(e.top, y, len(rows)-height), y-height+1, 0)
	shown := rows[e.top:min(e.top+height, len(rows))]
	view := View{X: min(x, e.width-1), Y: y - e.top, Above: e.top, Below: len(rows) - e.top - len(shown)}

	offset := len(e.draft[:shown[0].from].Outline())
	for _, r := range shown {
		var line, ghost strings.Builder
		for i, c := range e.draft[r.from:r.to] {
			switch {
			case r.from+i >= len(own):
				ghost.WriteString(c.shown)
			case c.chip != nil:
				line.WriteString(t.Accent.Render(c.shown))
			case covers(hidden, offset):
				line.WriteString(strings.Repeat("•", c.width))
			default:
				line.WriteString(c.shown)
			}
			offset += len(c.outline())
		}
		if ghost.Len() > 0 {
			// Italics tell it from the draft where there is no colour.
			line.WriteString(t.Faint.Italic(true).Render(ghost.String()))
		}
		view.Lines = append(view.Lines, ansi.Truncate(line.String(), e.width, "…"))
	}
	return view
}
