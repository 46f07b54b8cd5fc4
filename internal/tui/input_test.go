package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/api"
)

func TestEnterInsideAWordSendsItAsItStands(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("/stle verbose")
		r.press(tea.KeyHome, tea.KeyRight, tea.KeyRight, tea.KeyRight)
		r.types("y")
		r.press(tea.KeyEnter)
		r.sent("/style verbose")
	})
}

func TestLeavingWaitsForWhatWasSent(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*rig)
		want []string
	}{
		"a setting":               {func(r *rig) { r.update(tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift}) }, []string{"/approvals ask"}},
		"a stop":                  {func(r *rig) { r.types("go"); r.press(tea.KeyEnter, tea.KeyEscape) }, []string{"go", "/stop task"}},
		"a message beside a card": {func(r *rig) { r.emit(approval); r.types("go"); r.press(tea.KeyEnter) }, []string{"go"}},
	} {
		withRig(t, "s", func(r *rig) {
			var taken []string
			r.reply = func(_ context.Context, request api.Submit) (api.Reply, error) {
				time.Sleep(time.Second)
				r.mu.Lock()
				defer r.mu.Unlock()
				if !r.quit {
					taken = append(taken, request.Text)
				}
				return api.Reply{Session: "s", Working: request.Text == "go"}, nil
			}
			c.act(r)
			r.update(tea.KeyPressMsg{Code: 'd', Mod: tea.ModCtrl})
			if r.wait(time.Minute); !r.quit || !slices.Equal(taken, c.want) {
				r.Errorf("%s: left is %v, and the daemon took %q first", name, r.quit, taken)
			}
		})
	}
}

func TestLeavingTwiceDoesNotWait(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.reply = func(ctx context.Context, _ api.Submit) (api.Reply, error) {
			<-ctx.Done()
			return api.Reply{}, ctx.Err()
		}
		r.types("/compact")
		r.press(tea.KeyEnter)
		for _, want := range []bool{false, true} {
			r.update(tea.KeyPressMsg{Code: 'd', Mod: tea.ModCtrl})
			if r.wait(time.Second); r.quit != want {
				r.Errorf("left is %v:\n%s", r.quit, r.screen())
			}
		}
	})
}

func TestErrorKeepsItsAdviceAndHidesTheKeyThatWasTyped(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.reply = func(context.Context, api.Submit) (api.Reply, error) {
			return api.Reply{}, errors.New("the server refused sk-just-typed; add --auth KEY")
		}
		r.types("/endpoint h --auth sk-just-typed")
		r.press(tea.KeyEnter)
		if r.sees("add --auth KEY"); strings.Contains(r.screen(), "sk-just") {
			r.Errorf("the key is shown:\n%s", r.screen())
		}
	})
}

func TestKeystrokeDoesNotReadAPastedChip(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.update(tea.PasteMsg{Content: strings.Repeat("see http://example.com\n", 10_000)})
		longest := 0
		r.m.editor.Hidden = func(text string) [][2]int {
			longest = max(longest, len(text))
			return r.m.secretsIn(text)
		}
		r.types(" --auth k1 ok")
		if r.sees("--auth •• ok"); longest > 100 {
			r.Errorf("%d bytes are searched at each key", longest)
		}
	})
}

func TestLongTextComesBackAsAChip(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		text := strings.Repeat("a long line\n", 5000) + "end"
		r.m.history.entries = []entry{{text: text}}
		r.press(tea.KeyUp)
		if cells := len(r.m.editor.Draft()); cells != 1 {
			r.Errorf("each key has %d cells to copy", cells)
		}
		r.press(tea.KeyEnter)
		r.sent(text)
	})
}

func TestListingOfManyImagesIsAPaste(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		var listing strings.Builder
		for i := range 100 {
			fmt.Fprintf(&listing, "/photos/%d.png\n", i)
		}
		r.update(tea.PasteMsg{Content: listing.String()})
		r.wait(time.Second)
		r.sees("[Pasted 100 lines")
	})
}
