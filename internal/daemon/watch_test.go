package daemon

import (
	"slices"
	"testing"
	"time"

	"github.com/oa/oa/agent"
)

func TestEachWatchGoesOnWhereTheLastEnded(t *testing.T) {
	var log []agent.Event
	var seen time.Time
	shown := ""
	for i, piece := range "abcdefghi" {
		log = append(log, agent.Event{Type: agent.EventText, Time: time.Unix(int64(i+1), 0), Text: new(string(piece))})
		if i%3 == 2 {
			for _, e := range pastSince(slices.Clone(log), seen) {
				shown, seen = shown+e.Said(), e.Time
			}
		}
	}
	if shown != "abcdefghi" {
		t.Errorf("three watches show %q", shown)
	}
}
