package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/senses/talk"
)

func spoken(u talk.Update) api.Watched {
	return api.Watched{Event: agent.Event{Type: api.EventVoice}, Voice: &u}
}

func (r *rig) Draft(_ context.Context, draft api.Draft) error {
	time.Sleep(250 * time.Millisecond)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, draft.Text)
	return nil
}

// hears sends updates in one burst, each with the rig's state.
func (r *rig) hears(updates ...talk.Update) {
	state := r.voice
	for _, u := range updates {
		u.State = state
		r.events <- spoken(u)
	}
	r.wait(2 * time.Second)
}

func (r *rig) listens() {
	r.voice = talk.State{Mode: talk.Auto, Ear: talk.Hearing, Seat: talk.Seat{Project: "/project", Session: r.m.session, Terminal: r.m.terminal}}
	r.hears(talk.Update{})
}

func (r *rig) lacks(part string) {
	r.Helper()
	if strings.Contains(r.screen(), part) {
		r.Errorf("%q is in:\n%s", part, r.screen())
	}
}

func edit(was, now string) talk.Update { return talk.Update{Edit: &talk.Edit{Was: was, Now: now}} }

func TestTheMicrophoneShowsAtEverySize(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.lacks("REC")
		r.listens()
		r.sees("● REC auto · speech goes here")
		r.voice.Ear, r.voice.Partial = talk.Asleep, strings.Repeat("word \x1b[2J", 90)
		r.hears(talk.Update{})
		if title := r.m.View().WindowTitle; !strings.HasPrefix(title, "● REC asleep") {
			r.Errorf("the title is %q", title)
		}
		for _, arrange := range []func(){func() {}, func() { r.emit(approval) }, func() { r.update(tea.KeyPressMsg{Code: 'r', Mod: tea.ModCtrl}) }} {
			arrange()
			for _, width := range []int{1, 5, 12, 30, 200} {
				for _, height := range []int{1, 2, 3, 10, 11, 24} {
					r.update(tea.WindowSizeMsg{Width: width, Height: height})
					lines := strings.Split(r.screen(), "\n")
					last := lines[len(lines)-1]
					if len(lines) != height || !strings.Contains(last, ansi.Truncate("● REC", width, "")) || width >= 12 && !strings.Contains(last, "asleep") {
						r.Fatalf("%d by %d:\n%s", width, height, r.screen())
					}
				}
			}
		}
	})
}

func TestOnlyACountdownTicks(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.listens()
		r.voice.Until = time.Now().Add(3 * time.Second)
		r.hears(talk.Update{})
		r.sees("● REC 1.0s auto")
		before := r.updates
		if r.wait(2 * time.Second); r.updates < before+5 {
			r.Error("the countdown stood still")
		}
		before = r.updates
		if r.wait(time.Hour); r.updates != before {
			r.Errorf("%d updates in a quiet hour", r.updates-before)
		}
	})
}

func TestAnotherTerminalsSpeechIsOnlyNamed(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("mine")
		r.voice = talk.State{Mode: talk.Confirm, Partial: "theirs", Seat: talk.Seat{Project: "/work/shop", Session: "x7", Terminal: "other"}}
		r.hears(edit("", "theirs"), talk.Update{Send: true, Leave: true, Notice: "theirs"})
		r.sees("● REC confirm · speech goes to shop, x7")
		r.lacks("theirs")
		if r.sent(); r.quit || len(r.lines) > 0 || r.m.session != "s" {
			r.Errorf("quit %v, reported %q, shows %q", r.quit, r.lines, r.m.session)
		}
	})
}

func TestDictation(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("use --auth sk-1 ")
		r.update(tea.PasteMsg{Content: strings.Repeat("log\n", 20)})
		r.listens()
		r.voice.Partial = "and fi"
		r.hears(talk.Update{})
		r.sees("] and fi")
		r.voice.Partial = ""
		r.hears(edit("use --auth \uFFFC \uFFFC", "try --auth \uFFFC \uFFFC and fix"))
		r.types(" it now")
		r.wait(time.Second)
		r.hears(talk.Update{Send: true})
		r.sent("try --auth sk-1 " + strings.Repeat("log\n", 20) + " and fix it now")
		if request := r.said[0]; !request.Spoken || request.Terminal == "" || request.Terminal != r.watched[0].Terminal {
			r.Errorf("sent %+v", request)
		}
		const edited = "try --auth \uFFFC \uFFFC and fix"
		n := len(r.lines)
		if n > 6 || r.lines[0] != "use --auth \uFFFC \uFFFC" || slices.Contains(r.lines, edited) || !slices.Equal(r.lines[n-2:], []string{edited + " it now", ""}) {
			r.Errorf("reported %q", r.lines)
		}
		r.voice.Mode = talk.Off
		r.hears(edit("", "last words"))
		r.drafts("last words")
	})
}

func TestSpeechIsNoKeyForACard(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.listens()
		r.emit(approval)
		r.wait(time.Second)
		r.sees("Say “yes” or “no”")
		r.hears(edit("", "always"), talk.Update{Send: true})
		if r.sent("always"); len(r.answers) > 0 {
			r.Errorf("answered %q", r.answers)
		}
	})
}

func TestTheTerminalFollowsItsSeat(t *testing.T) {
	withRig(t, "", func(r *rig) {
		watched := func(want ...string) {
			r.Helper()
			var got []string
			for _, w := range r.watched {
				got = append(got, w.Place.Dir+":"+w.Session)
			}
			if r.watched = nil; !slices.Equal(got, want) {
				r.Errorf("watched %q, want %q", got, want)
			}
		}
		r.listens()
		r.events <- api.Watched{Event: agent.Event{Type: agent.EventUser, Session: "a", Text: new("hello")}, Origin: policy.Voice, Project: "/project"}
		r.voice.Seat.Session = "a"
		r.hears(talk.Update{})
		r.lacks("┃")
		watched(":", ":a")

		r.replies(api.Reply{Then: api.Show, Session: "b"})
		r.enters("/sessions b")
		r.wait(time.Second)
		r.hears(talk.Update{})
		watched(":b")

		r.m.Place.Allow = []string{"shell(*)"}
		r.voice.Seat.Project, r.voice.Seat.Session = "/shop", ""
		r.hears(talk.Update{Notice: "Now in shop."})
		watched("/shop:")
		r.sees("· /shop", "Now in shop.")
		if r.press(tea.KeyUp); !r.m.editor.Empty() || r.m.Place.Allow != nil {
			r.Errorf("the first project's history or rules came along:\n%s", r.screen())
		}

		r.hears(talk.Update{Redraw: true, Command: "/undo", Output: "Undone."})
		watched("/shop:")
		r.sees("› /undo", "Undone.")
		r.lacks("Now in shop.")
		if r.hears(talk.Update{Leave: true}); !r.quit {
			r.Error("it did not leave")
		}
	})
}

func TestAnEditBetweenTwoWatchesCountsOnce(t *testing.T) {
	for _, twice := range []bool{false, true} {
		withRig(t, "s", func(r *rig) {
			r.listens()
			u := edit("", "words")
			u.State = r.voice
			r.update(step(func() {
				old := r.m.link.feed
				r.m.watch()
				old.put(nil, spoken(u))
			}))
			if r.wait(100 * time.Millisecond); twice {
				r.hears(u)
			}
			r.drafts("words")
		})
	}
}

func TestKeysForTheVoice(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.press(tea.KeyEscape, tea.KeyF2)
		r.listens()
		r.voice.Speaking = true
		r.hears(talk.Update{})
		r.sees("♪ speaking")
		r.press(tea.KeyEscape, tea.KeyF2)
		r.sent("/listen toggle", "/stop task", "/listen stop")
	})
}

func TestLeavingAsksWhetherTheMicrophoneStaysOn(t *testing.T) {
	for _, after := range []talk.State{{}, {Mode: talk.Auto}} {
		withRig(t, "s", func(r *rig) {
			r.listens()
			if r.voice, r.quit = after, true; r.m.staysOn() != (after.Mode != talk.Off) {
				r.Errorf("wrong for %+v", after)
			}
		})
	}
}

func TestALostDaemonTakesTheMicrophoneAlong(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.listens()
		r.down = true
		r.events <- api.Watched{}
		r.wait(time.Second)
		r.sees("The microphone went off.")
		r.lacks("REC")
	})
}

func TestWhatACommandSaves(t *testing.T) {
	for text, want := range map[string]string{
		"/voice": "voice.speak", "/voice off --local": "voice.speak", "/voice amy": "voice.name voice.speak", "/voice list": "",
		"/listen": "", "/listen Off": "", "/listen auto small": "voice.model", "/model --local": "", "/approvals forget x": "",
	} {
		if got := strings.Join(settingsOf((&message{text: text}).command()), " "); got != want {
			t.Errorf("%s saves %q, want %q", text, got, want)
		}
	}
}
