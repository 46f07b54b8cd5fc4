package outbox

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

var seeds = flag.Uint64("seeds", 4, "how many histories TestNothingIsLostUnderFaults tries")

// Chats stream answers and post letters while the server fails at random and the process is killed.
// What is left in each chat must be the final texts, whole and in order, plus only the sends whose answer never came.
func TestNothingIsLostUnderFaults(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inRig(t, func(t *testing.T, r *rig) {
				r.telegram.Intercept(randomFaults(seed))
				want := playHistory(r, rand.New(rand.NewPCG(seed, 0)))
				r.flush()
				pass(time.Hour)
				for chat, words := range want {
					checkChat(t, r, chat, words)
				}
				r.wantRefused()
			})
		})
	}
}

// randomFaults draws for each chat apart, since chats run side by side in no fixed order.
func randomFaults(seed uint64) func(telegramtest.Request) telegramtest.Fault {
	var mu sync.Mutex
	dice := map[int64]*rand.Rand{}
	return func(request telegramtest.Request) telegramtest.Fault {
		mu.Lock()
		defer mu.Unlock()
		if dice[request.Chat] == nil {
			dice[request.Chat] = rand.New(rand.NewPCG(seed, uint64(request.Chat)))
		}
		faults := []telegramtest.Fault{
			telegramtest.Flood(1 + dice[request.Chat].IntN(20)), telegramtest.Hang(),
			{Status: 500}, {Status: 502}, {CutBefore: true}, {CutAfter: true},
		}
		if n := dice[request.Chat].IntN(24); n < len(faults) {
			return faults[n]
		}
		// Answers take a while, so that kills fall between a request's effect and its record.
		return telegramtest.Fault{After: func(ctx context.Context) {
			select {
			case <-time.After(317 * time.Millisecond):
			case <-ctx.Done():
			}
		}}
	}
}

// playHistory returns the words that each chat should end up with.
func playHistory(r *rig, dice *rand.Rand) map[int64][]string {
	places := []botapi.Place{toAnn, toBob, toClub, {Chat: forum.ID, Topic: 5}}
	want := map[int64][]string{}
	for turn := range 40 {
		to, name := places[dice.IntN(len(places))], fmt.Sprintf("t%02d", turn)
		letter, stop := Letter{To: to}, r.Typing(to)
		for range dice.IntN(6) {
			letter.Key, letter.Text = name, words("draft"+name, 1+dice.IntN(700))
			r.Draft(letter)
			pass(time.Duration(dice.IntN(3000)) * time.Millisecond)
			if dice.IntN(10) == 0 {
				r.crash()
			}
		}
		stop()
		letter.Text, letter.Arrive = words(name, 1+dice.IntN(800)), Arrival(dice.IntN(3))
		if dice.IntN(6) == 0 {
			letter.Text = ""
		}
		r.post(letter)
		want[to.Chat] = append(want[to.Chat], strings.Fields(letter.Text)...)
		pass(time.Duration(dice.IntN(5000)) * time.Millisecond)
		if dice.IntN(5) == 0 {
			r.crash()
		}
	}
	return want
}

func checkChat(t *testing.T, r *rig, chat int64, want []string) {
	t.Helper()
	unanswered := map[int64]bool{}
	var edits []telegramtest.Request
	for _, request := range r.telegram.Requests() {
		if request.Chat != chat {
			continue
		}
		if request.Early {
			t.Errorf("sent during a 429's wait: %v", request)
		}
		if request.Method == editMessage {
			edits = append(edits, request)
		}
		if request.Method == sendMessage && request.Applied && request.Status == 0 {
			unanswered[request.Post.ID] = true
		}
	}
	if n := busiest(edits, time.Second); n > 1 {
		t.Errorf("chat %d got %d edits in a second", chat, n)
	}
	var got []string
	for _, post := range r.telegram.Posts(chat) {
		if !unanswered[post.ID] {
			got = append(got, strings.Fields(post.Text)...)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("chat %d has %d words, want %d, or their order differs: %.24q", chat, len(got), len(want), r.texts(chat))
	}
}
