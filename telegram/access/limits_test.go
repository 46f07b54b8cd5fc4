package access

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

// admit returns "yes", "no", or a refusal's notice.
func (w *world) admit(user, id int64, sent time.Time) string {
	w.t.Helper()
	admitted, notice, err := w.Admit(says(user, club, "", func(m *botapi.Message) { m.ID, m.Date = id, sent.Unix() }))
	must(w.t, err)
	switch {
	case admitted:
		return "yes" + notice
	case notice == "":
		return "no"
	}
	return notice
}

func TestTheRateIsForEachUserAndToldOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, `"messagesPerMinute": 2`)
		for i, step := range []struct {
			user, id int64
			second   time.Duration
			want     string
		}{
			{ann, 1, 0, "yes"}, {ann, 1, 0, "yes"}, {ann, 2, 30, "yes"}, {ann, 3, 31, "too fast"}, {ann, 4, 32, "no"},
			{bob, 5, 32, "yes"}, {ann, 2, 30, "yes"}, {ann, 6, 60, "yes"}, {ann, 7, 61, "no"},
			{ann, 8, 200, "yes"}, {ann, 9, 200, "yes"}, {ann, 10, 200, "too fast"},
		} {
			// All are handled in the same instant, as after a downtime.
			if got := w.admit(step.user, step.id, time.Now().Add(step.second*time.Second-time.Hour)); !strings.Contains(got, step.want) {
				t.Errorf("step %d = %q, want %q", i, got, step.want)
			}
			w.restart()
		}
	})
}

func TestTokensAreLimitedForEachAndForAllUntilMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, `"tokensPerDay": 100, "publicTokensPerDay": 150`)
		spend := func(user int64, tokens int, wantSpent bool, want string) {
			t.Helper()
			spent, notice, err := w.Spend(user, tokens)
			if err != nil || spent != wantSpent || !strings.Contains(notice, want) || want == "" && notice != "" {
				t.Errorf("%d spends %d: %v, %q, %v", user, tokens, spent, notice, err)
			}
			w.restart()
		}
		admit := func(user, id int64, want string) {
			t.Helper()
			if got := w.admit(user, id, time.Now()); !strings.HasPrefix(got, want) {
				t.Errorf("message %d = %q, want %q", id, got, want)
			}
		}
		spend(ann, 99, false, "")
		admit(ann, 1, "yes")
		spend(ann, 1, true, "your share")
		spend(ann, 1, true, "")
		admit(ann, 2, "no")
		admit(bob, 3, "yes")
		spend(bob, 49, true, "all that I may")
		admit(303, 4, "I have done all")
		admit(303, 5, "no")
		time.Sleep(25 * time.Hour)
		admit(ann, 6, "yes")
		if spent, limit, err := w.PublicTokens(); spent != 0 || limit != 150 || err != nil {
			t.Errorf("the next day has %d of %d, %v", spent, limit, err)
		}
	})
}

func TestZeroIsNoLimit(t *testing.T) {
	w := newWorld(t, `"messagesPerMinute": 0, "tokensPerDay": 0, "publicTokensPerDay": 0`)
	for id := range int64(30) {
		if spent, _, err := w.Spend(ann, 1e6); spent || err != nil || w.admit(ann, id, time.Now()) != "yes" {
			t.Fatalf("message %d was refused: %v", id, err)
		}
	}
}
