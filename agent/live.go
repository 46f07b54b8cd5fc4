package agent

import (
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
)

// These bound the tail of a running command's output.
const liveLines, liveLineBytes = 5, 400

// viewer sends the tail of a call's output to the watches on this conversation, each time that it differs.
func (t *turn) viewer(callID string) tool.Viewer {
	var sent map[*Watch]string
	return func(recent func() string) {
		var watches []*Watch
		t.agent.watchers.each(func(w *Watch) {
			if w.session == t.conv.ID {
				watches = append(watches, w)
			}
		})
		if len(watches) == 0 {
			return
		}
		tail, before := liveTail(t.Site, recent()), sent
		sent = map[*Watch]string{}
		t.mu.Lock()
		defer t.mu.Unlock()
		for _, w := range watches {
			if sent[w] = tail; before[w] != tail {
				w.Put(t.sighting(t.stamped(Event{Type: EventOutput, ID: callID, Output: &tail})))
			}
		}
	}
}

// liveTail redacts before it shortens, and shows no secret that either end of the text has cut in two.
func liveTail(site Site, text string) string {
	begun := 0
	for _, secret := range site.Secrets {
		for _, rest, more := strings.Cut(secret, "\n"); more; _, rest, more = strings.Cut(rest, "\n") {
			if strings.HasPrefix(text, rest) {
				begun = max(begun, len(rest))
			}
		}
	}
	v := newVeil(site)
	lines := strings.Split(strings.TrimRight(v.write(text[begun:]), "\n"), "\n")
	lines = lines[max(len(lines)-liveLines, 0):]
	for i, line := range lines {
		lines[i] = line[:history.Boundary(line, liveLineBytes)]
	}
	return strings.Join(lines, "\n")
}
