package tui

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/tui/editor"
)

func (r *rig) enters(text string) {
	r.types(text)
	r.press(tea.KeyEnter)
}

func (r *rig) replies(reply api.Reply) {
	r.reply = func(context.Context, api.Submit) (api.Reply, error) { return reply, nil }
}

func (r *rig) drafts(want string) {
	r.Helper()
	if got := r.m.editor.Draft().Text(); got != want {
		r.Errorf("the editor holds %q, want %q", got, want)
	}
}

func TestOnlyATaskThatFailsReturnsToTheEditor(t *testing.T) {
	for text, returns := range map[string]bool{
		"fix it": true, "/plan fix it": true, "/new fix it": true, "/edit 2 fix it": true,
		"/stop": false, "/plan approve": false, "/edit 9": false, "/endpoint h --auth sk-just-typed": false,
	} {
		withRig(t, "s", func(r *rig) {
			r.reply = func(context.Context, api.Submit) (api.Reply, error) { return api.Reply{}, errors.New("no") }
			if r.enters(text); !returns {
				r.drafts("")
				r.press(tea.KeyUp)
			}
			r.drafts(text)
		})
	}
}

func TestEscTakesBackWhatWaitsBehindTheTask(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.reply = func(_ context.Context, request api.Submit) (api.Reply, error) {
			time.Sleep(10 * time.Second)
			return api.Reply{Session: "s", Working: request.Text == "a"}, nil
		}
		for _, text := range []string{"a", "b", "/status", "c"} {
			r.enters(text)
		}
		r.press(tea.KeyEscape)
		r.wait(time.Minute)
		r.sent("a", "/stop task")
		r.drafts("b\nc")
		r.sees("/status was not sent.")
	})
}

func TestNewConversationTellsOfTheTaskLeftAndDropsTheFlash(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.emit(running)
		r.replies(api.Reply{Then: api.Show})
		r.update(step(func() { r.m.say("an old word") }))
		r.enters("/new")
		if r.sees("goes on. /sessions s returns to it"); strings.Contains(r.screen(), "an old word") {
			r.Errorf("the flash is left:\n%s", r.screen())
		}
	})
}

func TestPickerEchoesItsCommandOnce(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.replies(api.Reply{Choices: []feature.Choice{{Label: "tiny", Command: "/model tiny"}}})
		r.enters("/model")
		r.replies(api.Reply{Text: "Chosen. `oa /status` shows it."})
		r.press(tea.KeyEnter)
		r.sent("/model", "/model tiny")
		if r.sees("Chosen. /status shows it."); strings.Count(r.screen(), "/model") != 1 {
			r.Errorf("the command is not shown once:\n%s", r.screen())
		}
	})
}

func TestPastedMentionsAreNotMeant(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("see @typed @both @")
		for _, text := range []string{"path", " and @short @both ", "@alone", " x", strings.Repeat("a @long\n", 20)} {
			r.update(tea.PasteMsg{Content: text})
		}
		r.press(tea.KeyEnter)
		if got := r.said[0].Pasted; !slices.Equal(got, []string{"short", "long"}) {
			r.Errorf("marked as pasted: %q", got)
		}
	})
}

func TestRecordingGoesAsAMentionApartFromAPaste(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		path, lines := r.TempDir()+"/a.wav", strings.Repeat("1\n", 20)+"30"
		if err := appendTo(path, nil); err != nil {
			r.Fatal(err)
		}
		r.replies(api.Reply{Session: "s", Working: true})
		r.update(tea.PasteMsg{Content: lines})
		r.update(tea.PasteMsg{Content: path})
		r.wait(time.Second)
		r.press(tea.KeyEnter)
		r.wait(time.Minute)
		r.sent(lines + "\n@" + path)
		if pasted := r.said[0].Pasted; len(pasted) > 0 {
			r.Errorf("the drop is marked as pasted, and would not be attached: %q", pasted)
		}
	})
	if got := slices.Concat(editor.Of(&editor.Chip{Text: "a"}), editor.Of(&editor.Chip{Text: "b"}), editor.Plain(",")).Text(); got != "a b," {
		t.Errorf("two chips give %q", got)
	}
}
