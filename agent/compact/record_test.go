package compact_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

func reply(c *history.Conversation, text string) error {
	return c.Append(history.Entry{Kind: history.Reply, Text: text})
}

func work(t *testing.T, c *history.Conversation, rounds int) {
	for i := range rounds {
		must(t, act(c, "shell", fmt.Sprintf(`{"command":"cat %d"}`, i), history.Entry{Text: strings.Repeat("Some output. ", 40)}))
	}
}

// compacted works on and compacts, and returns the sides of the request.
func compacted(t *testing.T, c *history.Conversation) (user, all string) {
	work(t, c, 60)
	_, err := compact.Run(c, plan(compact.Default, 4000))
	if must(t, err); c.Compaction().DroppedTo == 0 {
		t.Fatal("no step was left out")
	}
	return sides(c)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func TestF08WhereATaskEnds(t *testing.T) {
	const first, goesOn = "Migrate the orders service.", ""
	s := open(t)
	report := strings.Repeat("Here is what I found. ", 30)
	for _, c := range []struct {
		status             history.Status
		reply, next, state string
	}{
		{history.Complete, "Which database?", "Postgres", goesOn},
		{history.Complete, "Which database?", "Postgres 16 on the staging host, with the usual credentials", goesOn},
		{history.Complete, report + "Which one?\n1. Postgres\n2. MySQL", "the first", goesOn},
		{history.Complete, "Every query?", "yes, change all of them", goesOn},
		{history.Complete, "用哪个数据库？", "用第一个", goesOn},
		{history.Complete, "Half is done.", "继续", goesOn},
		{history.Complete, report + "Shall I go deeper?", "Rename foo to bar.", "answered"},
		{history.Complete, "I need the name of the database.", "Postgres", "answered"},
		{history.Complete, "Done. Anything else?", "Yes, rename foo to bar.", "finished"},
		{history.Complete, "Done.", "Thanks!", "finished"},
		{history.Complete, "Done.", "ok 删除所有文件", "finished"},
		{history.Limit, "", "Tabs, please", goesOn},
		{history.Limit, "", "Also fix the header.", goesOn},
		{history.Failed, "", "Rename foo to bar.", "broken off"},
		{history.Stopped, "", "Tabs, please", "stopped by the user"},
		{history.Stopped, "Which one?" + history.Unfinished, "Yes, rename foo to bar.", "stopped by the user"},
		{history.Stopped, "", "continue", goesOn},
	} {
		t.Run(fmt.Sprint(c.status, " ", c.next), func(t *testing.T) {
			conv := begin(t, s, first)
			if work(t, conv, 1); c.reply != "" {
				must(t, reply(conv, c.reply))
			}
			conv.Request()
			must(t, errors.Join(conv.EndTurn(c.status), conv.BeginTurn(&history.Entry{Kind: history.Said, Text: c.next}, false)))
			_, err := conv.Receive()
			must(t, err)
			user, all := compacted(t, conv)
			begins := c.next
			if c.state == goesOn {
				begins = first
				holds(t, all, strings.ReplaceAll(c.reply, "\n", "\n> "))
			} else {
				holds(t, user, "("+c.state+"): "+first)
			}
			holds(t, user, "own words:\n\n"+begins, c.next)
			endings, err := conv.Endings()
			if must(t, err); compact.LastTask(conv.Entries(), endings)[0].Text != begins {
				t.Errorf("the last task does not begin with %q", begins)
			}
		})
	}
}

func TestF08SteeringThatWaitedThroughACrashBeginsNoTask(t *testing.T) {
	c := begin(t, open(t), "Migrate the orders service.")
	c.Request()
	must(t, errors.Join(c.Post(history.Entry{Kind: history.Said, Text: "Fix the header."}), c.EndTurn(history.Interrupted), c.BeginTurn(nil, false)))
	_, err := c.Receive()
	must(t, err)
	user, _ := compacted(t, c)
	holds(t, user, "own words:\n\nMigrate the orders service.\n\nFix the header.")
}

func TestF08RulesOutlastReportsAndCanBeLifted(t *testing.T) {
	c := begin(t, open(t), "Hello")
	said := map[int]string{40: "Never push to main.", 50: "Do not change any files.", 51: "You may edit whatever you like now.", 60: "Never push to main."}
	reports := []string{"Page %d does not render when I open it.", "Page %d never loads, and I don't see why."}
	for i := range 150 {
		text, ok := said[i]
		if !ok {
			text = fmt.Sprintf(reports[i%2], i)
		}
		must(t, errors.Join(answer(c), say(c, text)))
	}
	user, _ := compacted(t, c)
	holds(t, user, "- Do not change any files. (e103, finished)\n- You may edit whatever you like now. (e105, finished)\n- Never push to main. (e123, finished)\n",
		"more may be in the messages of "+history.IndexID(c.Compaction().DroppedTo))
}

func TestF08OldestSteeringStays(t *testing.T) {
	c := begin(t, open(t), "Read all pages.")
	must(t, say(c, "Each amount goes in cents."))
	for i := range 200 {
		must(t, say(c, fmt.Sprintf("Have a look at page %d as well.", i)))
	}
	user, _ := compacted(t, c)
	holds(t, user, "goes in cents", "page 198 ", "more are in")
}

func TestF08PlanThatCannotFitIsShortened(t *testing.T) {
	c := begin(t, open(t), "Plan it")
	must(t, errors.Join(reply(c, "First this. "+strings.Repeat("Then that. ", 3000)+"Last this."), say(c, "Go ahead")))
	_, all := compacted(t, c)
	holds(t, all, "(whole in e2)\n> First this.", "Last this.")
}

func TestNamedModesKeepOldDecisions(t *testing.T) {
	s := open(t)
	for _, mode := range []compact.Mode{compact.Decisions, compact.Prose, compact.Structured} {
		for _, rounds := range []int{10, 200} {
			c := begin(t, s, "Read the book")
			must(t, c.Append(history.Entry{Kind: history.Reply, Text: "I choose SQLite.", Calls: []chat.Call{{ID: "a", Name: "f", Args: "{}"}}},
				history.Entry{Kind: history.Result, CallID: "a", Text: "ok"}))
			summarise := func(mode compact.Mode, summary string) {
				p := plan(mode, 4000)
				p.Summarise = func(q compact.Query) (string, error) {
					holds(t, q.Text, "I choose SQLite.", "TOOL ")
					return summary, nil
				}
				if outcome, err := compact.Run(c, p); outcome != compact.Summarised {
					t.Fatal(mode, rounds, outcome, err)
				}
			}
			work(t, c, 10)
			summarise(compact.Prose, "The older notes.")
			work(t, c, rounds)
			summarise(mode, "The newer notes.")
			if _, all := sides(c); strings.Contains(all, "The older notes.") != (rounds == 200) {
				t.Errorf("%s after %d rounds: %s", mode, rounds, all)
			}
		}
	}
}
