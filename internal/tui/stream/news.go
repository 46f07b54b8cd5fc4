package stream

import (
	"strings"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/markdown"
	"github.com/oa/oa/internal/tui/theme"
)

// news is a job's result or a reminder.
type news struct {
	heading string
	urgent  bool
	doc     markdown.Doc
	actions []cells.Line
}

// newsParts is how much of a long result shows while it is folded.
const newsParts = 30

// Announce shows a notice. Like another conversation's work, it goes above an answer that is being written.
func (s *Stream) Announce(n api.Notice) {
	b := &news{heading: oneLine(n.Heading(time.Now())), urgent: n.Urgent}
	b.doc.Write(display.Clean(n.Text))
	b.doc.Close()
	for _, action := range n.Actions {
		b.actions = append(b.actions, cells.Text(theme.Faint, oneLine(action.Label)+": ").Add(theme.Code, oneLine(action.Command)))
	}
	(&source{stream: s}).add(b)
}

func oneLine(text string) string { return strings.Join(strings.Fields(display.Clean(text)), " ") }

func (n *news) folds() bool { return n.doc.Len() > newsParts+1 }

func (n *news) show(l look) listing {
	ink := theme.Accent | theme.Bold
	if n.urgent {
		ink = theme.Warn | theme.Bold
	}
	var text listing = items{n.doc.Len(), func(i, width int) []cells.Line { return n.doc.Rows(i, width, l.colour) }}
	if !l.unfolded {
		text = head(text, newsParts)
	}
	actions := items{len(n.actions), func(i, width int) []cells.Line { return n.actions[i].Wrap(width) }}
	return marked(ink, "◆ ", stack{prose(ink, cells.Split(n.heading)), text, actions})
}
