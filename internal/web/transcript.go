package web

import (
	"cmp"
	"slices"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/display"
)

// An item is a message, a call or a remark in a conversation. Kind is the type of the event that began it.
type item struct {
	Kind agent.EventType
	Text string
	// The rest is a call's.
	ID, Name, Output, Diff string
	Arguments              []display.Argument
	Ended, Failed          bool
}

// A transcript folds a conversation's events into items, and knows which of them the page has.
type transcript struct {
	items []item
	// sent counts the items that the page has as they are. begun is set once it has been sent a tail.
	sent  int
	begun bool
	// round is the first item of the reply that is being written.
	round int
}

// A tail replaces the items of the page's log from one on.
type tail struct {
	From  int      `json:"from"`
	Items []string `json:"items"`
}

func (t *transcript) add(e agent.Event) {
	switch last := len(t.items) - 1; e.Type {
	case agent.EventText, agent.EventReasoning:
		if last >= t.round && t.items[last].Kind == e.Type {
			t.items[last].Text += e.Said()
			t.sent = min(t.sent, last)
		} else {
			t.items = append(t.items, item{Kind: e.Type, Text: e.Said()})
		}
	case agent.EventUser, agent.EventNotice:
		t.items = append(t.items, item{Kind: e.Type, Text: e.Said()})
	case agent.EventToolCall:
		t.items = append(t.items, item{Kind: e.Type, Text: display.Gist(e.Args), ID: e.ID, Name: e.Name, Arguments: display.Arguments(e.Args)})
	case agent.EventToolResult:
		t.settle(e)
	case agent.EventRetry:
		void := func(i item) bool { return i.Kind == agent.EventText || i.Kind == agent.EventReasoning }
		t.items = append(t.items[:t.round], slices.DeleteFunc(t.items[t.round:], void)...)
		t.items, t.sent = append(t.items, item{Kind: agent.EventNotice, Text: e.Said()}), min(t.sent, t.round)
	case agent.EventDone:
		t.end(e)
	default:
	}
}

func (t *transcript) settle(result agent.Event) {
	for i := range slices.Backward(t.items) {
		if call := &t.items[i]; call.Kind == agent.EventToolCall && call.ID == result.ID && !call.Ended {
			call.Ended, call.Failed, call.Diff = true, result.OK != nil && !*result.OK, result.Diff
			if result.Output != nil {
				call.Output = *result.Output
			}
			t.sent = min(t.sent, i)
			break
		}
	}
	t.round = len(t.items)
}

func (t *transcript) end(e agent.Event) {
	streamed := slices.ContainsFunc(t.items[t.round:], func(i item) bool { return i.Kind == agent.EventText })
	if !streamed && e.Said() != "" {
		t.items = append(t.items, item{Kind: agent.EventText, Text: e.Said()})
	}
	if e.Status != history.Complete {
		t.items = append(t.items, item{Kind: agent.EventNotice, Text: cmp.Or(e.Error, "The task ended: "+string(e.Status)), Failed: e.Status == history.Failed})
	}
	t.round = len(t.items)
}

// news returns what the page lacks, or nil.
func (t *transcript) news() *tail {
	if t.begun && t.sent == len(t.items) {
		return nil
	}
	news := &tail{From: t.sent, Items: []string{}}
	for _, i := range t.items[t.sent:] {
		news.Items = append(news.Items, render("item", i))
	}
	t.sent, t.begun = len(t.items), true
	return news
}
