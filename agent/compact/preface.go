package compact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

// titleTokens is how much is shown of a message that does not fit whole.
const titleTokens = 30

// preface returns the user's side of the record, which holds only the user's own
// words, and the ids of the current task's messages that follow it unchanged.
func (j *job) preface(to int64) (text string, kept []int64) {
	said := j.said
	if end := slices.IndexFunc(said, func(m message) bool { return m.ID > to }); end >= 0 {
		said = said[:end]
	}
	shown, whole := j.showMessages(said)
	var earlier []string
	var shortened []message
	unlisted := 0
	for i, m := range said {
		switch {
		case whole[i] && m.open():
			kept = append(kept, m.ID)
		case shown[i] != "":
			earlier = append(earlier, shown[i])
		default:
			unlisted++
		}
		if !whole[i] {
			shortened = append(shortened, m)
		}
	}
	if unlisted > 0 {
		earlier = append(earlier, fmt.Sprintf("(%d more are in %s.)", unlisted, history.IndexID(to)))
	}
	parts := []string{assets.Prompt("compacted", "index", history.IndexID(to))}
	if j.Plain {
		parts[0] = assets.Prompt("compacted-plain")
	}
	if len(earlier) > 0 {
		parts = append(parts, assets.Prompt("compacted-earlier", "messages", strings.Join(earlier, "\n")))
	}
	if rules, more := rules(shortened, budget(j.room/4)); len(rules)+more > 0 {
		if more > 0 {
			rules = append(rules, fmt.Sprintf("(%d more may be in the messages of %s.)", more, history.IndexID(to)))
		}
		parts = append(parts, assets.Prompt("compacted-rules", "rules", strings.Join(rules, "\n")))
	}
	if len(kept) > 0 {
		parts = append(parts, assets.Prompt("compacted-task"))
	}
	return strings.Join(parts, "\n\n"), kept
}

// showMessages gives each message its line, or "". The first one has room of its own. Those of earlier tasks
// share theirs, newest first, and what they leave goes to those of the current task, the oldest as well as the newest.
func (j *job) showMessages(said []message) (shown []string, whole []bool) {
	shown, whole = make([]string, len(said)), make([]bool, len(said))
	show := func(i int, room *budget, short int) {
		m := said[i]
		line := func(text string) string { return fmt.Sprintf("%s (%s): %s", history.EntryID(m.ID), m.state, text) }
		cost := line(m.Text)
		if m.open() {
			// It is sent as it was, with no label.
			cost = m.Text + "\n(framing)"
		}
		if m.pinned || room.takes(cost) {
			shown[i], whole[i] = line(m.Text), true
		} else if *room >= titleTokens {
			if title := line(excerpt(task.Typed(m.Text), short)); room.takes(title) {
				shown[i] = title
			}
		}
	}
	first, earlier := budget(max(j.room/4, 3*titleTokens)), budget(j.room/8)
	if j.Mode == Aggressive {
		earlier /= 2
	}
	var open []int
	for i, m := range slices.Backward(said) {
		switch {
		case i == 0:
			show(i, &first, max(j.room/10, titleTokens))
		case m.open():
			open = append(open, i)
		default:
			show(i, &earlier, titleTokens)
		}
	}
	slices.Reverse(open)
	// The first message's room is mostly unused, so it is lent only in part: all shares together pass the whole.
	room := budget(j.room/5) + earlier + first/4
	for _, i := range fromBothEnds(open) {
		show(i, &room, titleTokens)
	}
	return shown, whole
}

// bridge returns what the user's side says after the account, where roles would not alternate without it.
func (j *job) bridge(end int) string {
	var modelIsNext bool
	if end < len(j.steps) {
		modelIsNext = j.steps[end][0].Kind == history.Reply || j.steps[end][0].Kind == history.Result
	} else {
		last := j.steps[end-1]
		modelIsNext = last[len(last)-1].Kind != history.Reply
	}
	switch {
	case !modelIsNext:
		return ""
	case slices.ContainsFunc(j.said, func(m message) bool { return m.open() && m.ID <= j.lastBefore(end) }):
		return assets.Prompt("compacted-go-on")
	}
	return assets.Prompt("compacted-follows")
}
