package telegram

import (
	"testing"
	"time"
)

func TestAnEmptyPollLetsTheDaemonRest(t *testing.T) {
	b := newBridge(t).switchedOn()
	b.restart()
	select {
	case <-b.stirred:
	case <-time.After(patience):
		t.Fatal("the daemon was not told of the poll's end, and keeps the memory that it took")
	}
}
