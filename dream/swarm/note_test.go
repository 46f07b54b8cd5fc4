package swarm

import (
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/dream/research/logbook"
)

func TestALaterCyclesNoteKeepsEarlierFlags(t *testing.T) {
	baseline, flagged, discarded := logbook.Run{}, logbook.Run{}, logbook.Run{}
	baseline.Number, baseline.Status, baseline.Value = 1, logbook.Kept, new(10.0)
	flagged.Number, flagged.Status, flagged.Value, flagged.Flags = 2, logbook.Kept, new(8.0), []string{"train.py was modified"}
	discarded.Number, discarded.Status, discarded.Value = 3, logbook.Discarded, new(9.0)
	c := &crew{store: store{new(sync.Mutex), t.TempDir()}}
	c.e.Runs, c.tried = []logbook.Run{baseline, flagged, discarded}, []logbook.Run{discarded}
	if note := c.note(""); !strings.Contains(note, "Look at this: train.py was modified.") || !strings.Contains(note, "The best is on") {
		t.Error(note)
	}
}
