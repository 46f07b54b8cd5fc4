package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
)

func (r *rig) answered(want ...agent.Answer) {
	r.Helper()
	if !slices.Equal(r.answers, want) {
		r.Errorf("answered %q, want %q, on:\n%s", r.answers, want, r.screen())
	}
}

// askedForTrust sends a message that the daemon refuses once.
func (r *rig) askedForTrust(text string) {
	r.reply = func(context.Context, api.Submit) (api.Reply, error) {
		return api.Reply{}, &api.Error{Code: api.NeedsTrust, Subject: "/project"}
	}
	r.types(text)
	r.press(tea.KeyEnter)
	r.reply = func(context.Context, api.Submit) (api.Reply, error) { return api.Reply{}, nil }
}

func TestCardBehindTheKeyListTakesNoKeys(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("?")
		r.emit(approval)
		r.wait(time.Second)
		r.press(tea.KeyEscape)
		r.answered()
		r.types("?")
		r.wait(time.Second)
		r.press(tea.KeyTab)
		r.types("1")
		r.answered()
	})
}

func TestCardBehindAPickerIsAnnounced(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.update(tea.KeyPressMsg{Code: 'r', Mod: tea.ModCtrl})
		r.emit(approval)
		r.sees("A question waits")
	})
}

func TestCardIsAnsweredOnlyWithItsCallOnTheScreen(t *testing.T) {
	for height := 1; height <= 14; height++ {
		withRig(t, "s", func(r *rig) {
			r.update(tea.WindowSizeMsg{Width: 60, Height: height})
			r.update(tea.PasteMsg{Content: "a\ndraft\nof\nsome\nlines"})
			r.emit(approval)
			r.wait(time.Second)
			r.press(tea.KeyTab)
			screen := r.screen()
			r.types("1")
			shown := strings.Contains(screen, "Approve shell?") && strings.Contains(screen, "Lines 1–") || strings.Contains(screen, "in /project")
			if answered := len(r.answers) > 0; answered != shown || answered != (height >= 10) {
				r.Errorf("in %d rows the answers are %q:\n%s", height, r.answers, screen)
			}
		})
	}
}

func TestRuleAtTheEndOfALongCardIsShownBeforeItIsGranted(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		long := approval
		long.Args = []byte(`{"command":"` + strings.Repeat("make all; ", 400) + `"}`)
		long.Rules = []string{"shell(" + strings.Repeat("wide ", 20) + "*)"}
		r.emit(long)
		r.wait(time.Second)
		r.types("2")
		r.answered()
		r.sees("Rule: shell(wide", "*)")
		r.types("2")
		r.answered(agent.Always)
	})
}

func TestTrustQuestionOutlastsTheTasksEvents(t *testing.T) {
	settled := agent.Event{Type: agent.EventSettled, ID: approval.ID}
	for _, c := range []struct{ before, after []agent.Event }{
		{after: []agent.Event{done}},
		{after: []agent.Event{approval, settled}},
		{before: []agent.Event{approval}, after: []agent.Event{settled}},
	} {
		withRig(t, "s", func(r *rig) {
			for _, e := range c.before {
				r.emit(e)
			}
			r.askedForTrust("hi")
			for _, e := range c.after {
				if e.Type == agent.EventSettled {
					r.sees("Approve shell?")
				}
				r.emit(e)
			}
			r.wait(time.Second)
			r.types("1")
			r.sent("hi", "hi")
		})
	}
}

func TestTrustCanBeGivenAfterTheDaemonWasLost(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.askedForTrust("hi")
		r.down = true
		r.events <- api.Watched{}
		r.wait(time.Hour)
		r.down = false
		if !r.m.editor.Empty() {
			r.Fatalf("the message is given back while the question about it is open:\n%s", r.screen())
		}
		before := r.watches
		r.types("1")
		if r.sent("hi", "hi"); r.watches != before+1 {
			r.Errorf("the message went with %d new watches", r.watches-before)
		}
	})
}

func TestCardShowsTheDiffAndWhatAMessageDoes(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		e := approval
		e.Args, e.Output = []byte(`{"path":"a.py","content":"new"}`), new("Changes the existing a.py (+1 -1).")
		e.Diff = "--- a/a.py\n+++ b/a.py\n@@ -7,2 +7,2 @@\n above\r\n-old\r\n+new\x1b[8m\r\n"
		r.emit(e)
		r.wait(time.Second)
		r.sees("Changes the existing a.py", "7   above ", "8 - old ", "8 + new<U+001B>[8m ", "type what to do instead")
		r.types("yes, but use make")
		r.wait(time.Second)
		r.sees("Enter refuses it")
		r.press(tea.KeyEnter)
		r.answered()
		r.sent("yes, but use make")
	})
}

func TestCardsRevealEscapes(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		e := approval
		e.Folder, e.Text, e.Rules = "/f\x1b[1m", new("r\x1b[2m"), []string{"shell(\x1b[3m)"}
		r.emit(e)
		r.sees("/f<U+001B>[1m", "r<U+001B>[2m", "shell(<U+001B>[3m)")
	})
	withRig(t, "s", func(r *rig) {
		r.reply = func(context.Context, api.Submit) (api.Reply, error) {
			return api.Reply{}, &api.Error{Code: api.NeedsTrust, Subject: "/p\x1b[4m"}
		}
		r.types("hi")
		r.press(tea.KeyEnter)
		r.sees("/p<U+001B>[4m")
	})
}

func TestCallsTimeBeginsWithItsApproval(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.emit(agent.Event{Type: agent.EventState, Status: "running"})
		r.wait(10 * time.Second)
		r.emit(agent.Event{Type: agent.EventToolCall, ID: "1", Name: "shell", Args: approval.Args})
		r.emit(approval)
		r.wait(10 * time.Second)
		r.emit(agent.Event{Type: agent.EventSettled, ID: approval.ID})
		r.wait(2 * time.Second)
		r.sees("Running shell… 2s · task 2")
	})
}
