package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/agent/history"
)

// logDelay keeps the log's writes out of the rounds. A crash can cost it that much; the history itself loses nothing.
const logDelay = 250 * time.Millisecond

// An eventLog stores a turn's events as its first follower gets them.
type eventLog struct {
	store *history.Store
	turn  int64
	// flushing keeps the batches in order.
	flushing sync.Mutex

	mu      sync.Mutex
	pending []Event
}

// add does nothing for work that is no turn of the history, and so has no log.
func (l *eventLog) add(e Event) {
	if l == nil {
		return
	}
	if e.Type == EventApproval {
		// A preview may quote a file that the user then keeps from the agent.
		e.Output, e.Diff = nil, ""
	}
	l.mu.Lock()
	if l.pending = append(l.pending, e); len(l.pending) == 1 && e.Type != EventUser && e.Type != EventDone {
		time.AfterFunc(logDelay, l.flush)
	}
	l.mu.Unlock()
	if e.Type == EventUser || e.Type == EventDone {
		l.flush()
	}
}

func (l *eventLog) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	events := l.pending
	l.pending = nil
	l.mu.Unlock()
	if len(events) == 0 {
		return
	}
	var lines bytes.Buffer
	out := json.NewEncoder(&lines)
	for _, e := range events {
		// An event holds only strings, numbers and valid JSON.
		_ = out.Encode(e)
	}
	if err := l.store.Log(l.turn, lines.Bytes()); err != nil {
		// The turn's own next write fails too, and tells the user.
		log.Printf("%d events of conversation %s are missing from its log: %v", len(events), events[0].Session, err)
	}
}

// A mark is a moment in a conversation: after the event seq of a running turn, or with no seq after a whole turn.
type mark struct {
	turn    int64
	running *turn
	seq     int
}

// Events returns what a conversation has shown so far: on the branch in use, or on all.
func (a *Agent) Events(session string, allBranches bool) ([]Event, error) {
	a.mu.Lock()
	now, err := a.mark(session, func(*turn) {})
	a.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return a.eventsUpTo(session, now, allBranches)
}

// mark needs a.mu. It calls then while no event can be delivered, with the running turn or nil.
func (a *Agent) mark(session string, then func(*turn)) (mark, error) {
	t := a.running[session]
	if t == nil {
		last, err := a.history.LastTurn(session)
		then(nil)
		return mark{turn: last}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	then(t)
	return mark{t.log.turn, t, t.delivered}, nil
}

func (a *Agent) eventsUpTo(session string, end mark, allBranches bool) ([]Event, error) {
	if end.running != nil {
		end.running.log.flush()
	}
	logs, err := a.history.Logs(session, end.turn)
	events := prunedNotice(session, logs)
	for _, turn := range logs {
		messages, first, whole := 0, len(events), end.running == nil || turn.Turn != end.turn
		for line := range bytes.Lines(turn.Lines) {
			var e Event
			if err := json.Unmarshal(line, &e); err != nil {
				return nil, fmt.Errorf("the events of conversation %s are damaged: %w", session, err)
			}
			if e.Type == EventUser {
				messages++
			}
			offBranch := !turn.InUse || messages > turn.Messages
			if offBranch && !allBranches || end.running != nil && turn.Turn == end.turn && e.Seq > end.seq {
				whole = false
				break
			}
			events = append(events, e)
		}
		if whole {
			events = append(events, cutShort(events[first:])...)
		}
	}
	return events, err
}

// cutShort returns the events that end a turn whose log a crash has left open.
func cutShort(turn []Event) (ending []Event) {
	if len(turn) == 0 || turn[len(turn)-1].Type == EventDone {
		return nil
	}
	for _, e := range turn {
		switch e.Type {
		case EventToolCall:
			ending = append(ending, Event{Type: EventToolResult, ID: e.ID, Name: e.Name, OK: new(false),
				Output: new("Outcome unknown: oa was interrupted, so this call may or may not have taken effect.")})
		case EventToolResult:
			ending = slices.DeleteFunc(ending, func(open Event) bool { return open.ID == e.ID })
		default:
		}
	}
	ending = append(ending, Event{Type: EventDone, Status: history.Failed, Text: new(""), Error: "oa was interrupted in the middle of this task"})
	last := turn[len(turn)-1]
	for i := range ending {
		// A terminal tells by the time which events it has shown.
		ending[i].Seq, ending[i].Time, ending[i].Session = last.Seq+1+i, last.Time.Add(time.Duration(1+i)), last.Session
	}
	return ending
}
