//go:build linux

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

var (
	orderPattern  = regexp.MustCompile(`order-(\d{3}|end)-?(echo|note|pay)?`)
	donePattern   = regexp.MustCompile(`done-(\d{3})`)
	changePattern = regexp.MustCompile(`change-(\d{3})-\d`)
)

// An order is one message of a storm. The ids ascend as the orders are sent, and the answer to one holds "done-" and its id.
type order struct {
	id, verb string
	from     telegramtest.User
	chat     telegramtest.Chat
	topic    int64
}

func (o order) changes() (names []string) {
	for i := range map[string]int{"note": 1, "pay": paymentsPerOrder}[o.verb] {
		names = append(names, fmt.Sprintf("change-%s-%d", o.id, i))
	}
	return names
}

// An outage lasts from a kill until the next daemon answers.
type outage struct{ from, until time.Time }

// A stormRecord is what could be seen of a storm from outside the daemon.
type stormRecord struct {
	orders   []order
	kills    []outage
	requests []telegramtest.Request
	// shown are the bot's posts, and conversations the last that the model got, for each chat.
	shown         map[int64][]telegramtest.Post
	conversations map[int64][]modelserver.Message
	// effects has a change's name once for each time that it was made.
	effects []string
}

func idsIn(pattern *regexp.Regexp, text string) (ids []string) {
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		if found[1] != "end" {
			ids = append(ids, found[1])
		}
	}
	return ids
}

func (r stormRecord) unanswered() []order {
	return slices.DeleteFunc(slices.Clone(r.orders), func(o order) bool {
		return slices.ContainsFunc(r.shown[o.chat.ID], func(p telegramtest.Post) bool { return p.Topic == o.topic && strings.Contains(p.Text, "done-"+o.id) })
	})
}

// An audit is the judgement of a record.
type audit struct {
	stormRecord
	faults []string
	// excused counts the repeats by their cause, and spent has the kills that have explained one in a chat.
	excused map[string]int
	spent   map[[2]int64]bool
	// widest is the longest time from a reply's arrival to a kill that made it repeat.
	widest time.Duration
	unsure int
}

func (a *audit) fault(format string, args ...any) {
	a.faults = append(a.faults, fmt.Sprintf(format, args...))
}

func (r stormRecord) audit() (faults []string, summary string) {
	a := &audit{stormRecord: r, excused: map[string]int{}, spent: map[[2]int64]bool{}}
	for _, o := range r.unanswered() {
		a.fault("lost: order %s has no answer in chat %d", o.id, o.chat.ID)
	}
	for _, chat := range slices.Sorted(maps.Keys(r.shown)) {
		var want []string
		for _, o := range r.orders {
			if o.chat.ID == chat {
				want = append(want, o.id)
			}
		}
		a.checkConversation(chat, want)
		a.checkAnswers(chat, want)
	}
	// A daemon that is late with its records would repeat a reply in most chats after each kill.
	if a.excused["kill"] > len(r.kills)*stormChats/4 {
		a.fault("repeated: %d replies after %d kills are too many to have been in flight", a.excused["kill"], len(r.kills))
	}
	a.checkChanges()
	return a.faults, fmt.Sprintf("%d orders, %d kills, %d changes made and %d reported as unknown; faults met: %v; repeats: %v, at most %v before a kill",
		len(r.orders), len(r.kills), len(r.effects), a.unsure, r.faultsMet(), a.excused, a.widest)
}

// checkConversation wants the model to have met the orders as they were sent. A turn that runs again may say one anew.
func (a *audit) checkConversation(chat int64, want []string) {
	var got []string
	for _, m := range a.conversations[chat] {
		for _, id := range idsIn(orderPattern, m.Text) {
			if m.Role == "user" && !slices.Contains(got, id) {
				got = append(got, id)
			}
		}
	}
	if !slices.Equal(got, want) {
		a.fault("misread: for chat %d the model got %v, want %v", chat, got, want)
	}
}

// checkAnswers wants each answer once and in order, after it has set aside the copies that have a cause.
func (a *audit) checkAnswers(chat int64, want []string) {
	var got []string
	posts := a.shown[chat]
	for i, post := range posts {
		ids := idsIn(donePattern, post.Text)
		repeated := slices.ContainsFunc(posts[i+1:], func(later telegramtest.Post) bool {
			return slices.ContainsFunc(idsIn(donePattern, later.Text), func(id string) bool { return slices.Contains(ids, id) })
		})
		if !repeated {
			got = append(got, ids...)
		} else if cause := a.causeOfRepeat(post); cause != "" {
			a.excused[cause]++
		} else {
			a.fault("repeated: in chat %d, no kill or cut explains the copy of %s", chat, post)
		}
	}
	if !slices.Equal(got, want) {
		a.fault("out of order: chat %d shows the answers %v, want %v", chat, got, want)
	}
}

// causeOfRepeat says why the daemon cannot have known that a post had arrived, or returns "".
func (a *audit) causeOfRepeat(post telegramtest.Post) string {
	writes := slices.DeleteFunc(slices.Clone(a.requests), func(r telegramtest.Request) bool { return r.Chat != post.Chat || r.Method == "sendChatAction" })
	i := slices.IndexFunc(writes, func(r telegramtest.Request) bool { return r.Method == "sendMessage" && r.Post.ID == post.ID })
	switch {
	case i < 0 || i == len(writes)-1:
		return ""
	case writes[i].Cut:
		return "cut"
	}
	// A daemon that went on to the chat's next write had had its chance to record this one.
	// A request that was still in the socket when its daemon died is logged after the kill.
	// The outage bounds that delay, since it grows with the machine's load as the delay does.
	const lateLog = 200 * time.Millisecond
	for k, kill := range a.kills {
		key := [2]int64{int64(k), post.Chat}
		if !a.spent[key] && writes[i].Arrived.Before(kill.until.Add(lateLog)) && kill.from.Before(writes[i+1].Arrived) {
			a.spent[key], a.widest = true, max(a.widest, kill.from.Sub(writes[i].Arrived))
			return "kill"
		}
	}
	return ""
}

// checkChanges wants each change made once. One whose call a kill cut off may be missing, if the model was told so.
func (a *audit) checkChanges() {
	made, outcome := map[string]int{}, map[string]string{}
	for _, name := range a.effects {
		made[name]++
	}
	for _, messages := range a.conversations {
		for i, m := range messages[:len(messages)-1] {
			if len(m.Calls) > 0 {
				outcome[changePattern.FindString(m.Calls[0].Args)] = messages[i+1].Text
			}
		}
	}
	for _, o := range a.orders {
		for _, name := range o.changes() {
			cutOff := strings.Contains(outcome[name], "Outcome unknown") || strings.Contains(outcome[name], "Not run")
			switch {
			case made[name] > 1 || strings.Contains(strings.ToLower(outcome[name]), "replac"):
				a.fault("twice: %s was made %d times, with the result %q", name, made[name], outcome[name])
			case cutOff:
				a.unsure++
			case made[name] == 0:
				a.fault("not made: %s, with the result %q", name, outcome[name])
			}
		}
	}
}

func (r stormRecord) faultsMet() map[string]int {
	met := map[string]int{}
	for _, request := range r.requests {
		switch {
		case request.Method == "sendChatAction":
		case request.Cut && request.Applied:
			met["cut after"]++
		case request.Cut:
			met["cut before"]++
		case request.Status == http.StatusTooManyRequests:
			met["429"]++
		case request.Status >= http.StatusInternalServerError:
			met["5xx"]++
		}
	}
	return met
}

// mustBeRough fails a storm that was too mild to prove anything.
func (r stormRecord) mustBeRough(t *testing.T) {
	met := slices.Collect(maps.Values(r.faultsMet()))
	if len(r.orders) != stormMessages || len(r.shown) != stormChats || len(r.kills) != stormKills || len(r.effects) < 200 || len(met) < 4 || slices.Min(met) < 3 {
		t.Error("the storm was too mild")
	}
}

// soundAnswers returns the places of a chat's answers that nothing could have made repeat.
func (r stormRecord) soundAnswers(chat int64) (places []int) {
	for i, post := range r.shown[chat] {
		if a := (&audit{stormRecord: r, spent: map[[2]int64]bool{}}); donePattern.MatchString(post.Text) && a.causeOfRepeat(post) == "" {
			places = append(places, i)
		}
	}
	return places
}

// mustBeRefutable spoils a good record in each way that the bridge could fail, and wants the audit to notice.
func (r stormRecord) mustBeRefutable(t *testing.T) {
	// A chat may have had a kill after each of its answers, so the one with the most others is taken.
	var chat int64
	var sound []int
	for _, id := range slices.Sorted(maps.Keys(r.shown)) {
		if found := r.soundAnswers(id); len(found) > len(sound) {
			chat, sound = id, found
		}
	}
	answers := slices.DeleteFunc(slices.Clone(r.shown[chat]), func(p telegramtest.Post) bool { return !donePattern.MatchString(p.Text) })
	if len(sound) == 0 || len(answers) < 2 {
		t.Fatalf("too few answers to spoil: %v", r.shown[chat])
	}
	for want, spoil := range map[string]func(*stormRecord){
		"lost":         func(r *stormRecord) { r.shown[chat] = nil },
		"out of order": func(r *stormRecord) { slices.Reverse(r.shown[chat]) },
		"repeated":     func(r *stormRecord) { r.shown[chat] = slices.Insert(r.shown[chat], sound[0], r.shown[chat][sound[0]]) },
		"misread": func(r *stormRecord) {
			slices.Reverse(r.conversations[chat])
		},
		"twice":    func(r *stormRecord) { r.effects = append(slices.Clip(r.effects), r.effects[0]) },
		"not made": func(r *stormRecord) { r.effects = nil },
	} {
		spoilt := r
		spoilt.shown, spoilt.conversations = maps.Clone(r.shown), maps.Clone(r.conversations)
		spoilt.shown[chat], spoilt.conversations[chat] = slices.Clone(r.shown[chat]), slices.Clone(r.conversations[chat])
		spoil(&spoilt)
		if faults, _ := spoilt.audit(); !slices.ContainsFunc(faults, func(fault string) bool { return strings.HasPrefix(fault, want) }) {
			t.Errorf("the audit misses %q, and finds %q", want, faults)
		}
	}
}
