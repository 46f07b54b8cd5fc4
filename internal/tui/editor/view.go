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
	rows := e.wrap()
	y, x := e.locate(rows)
	e.top = max(min(e.top, y, len(rows)-height), y-height+1, 0)
	shown := rows[e.top:min(e.top+height, len(rows))]
	view := View{X: min(x, e.width-1), Y: y - e.top, Above: e.top, Below: len(rows) - e.top - len(shown)}

	var hidden [][2]int
	if e.Hidden != nil {
		hidden = e.Hidden(e.draft.Outline())
	}
	offset := len(e.draft[:shown[0].from].Outline())
	for _, r := range shown {
		var line strings.Builder
		for _, c := range e.draft[r.from:r.to] {
			switch {
			case c.chip != nil:
				line.WriteString(t.Accent.Render(c.shown))
			case slices.ContainsFunc(hidden, func(span [2]int) bool { return span[0] <= offset && offset < span[1] }):
				line.WriteString(strings.Repeat("•", c.width))
			default:
				line.WriteString(c.shown)
			}
			offset += len(c.outline())
		}
		view.Lines = append(view.Lines, ansi.Truncate(line.String(), e.width, "…"))
	}
	return view
}
