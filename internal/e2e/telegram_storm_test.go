//go:build linux

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

const (
	stormChats, stormKills, stormMessages = 20, 20, 500
	// An admin's order is this many commands. The public can change only its chat's memory.
	paymentsPerOrder = 3
)

// A killPoint is a place on a message's way from Telegram to its reply.
type killPoint string

const (
	fetched  killPoint = "with updates on their way in"
	confirms killPoint = "as updates are confirmed"
	asks     killPoint = "as the model is asked"
	calls    killPoint = "in a changing call"
	called   killPoint = "after a changing call"
	answers  killPoint = "just after the model's answer"
	sends    killPoint = "before a reply takes effect"
	sent     killPoint = "between a reply and its acknowledgement"
	records  killPoint = "just after a reply's acknowledgement"
	recovers killPoint = "in the recovery from the last kill"
	unarmed  killPoint = ""
)

// inFlight is about the time that an answer takes to be read and recorded.
const inFlight = 3 * time.Millisecond

var killPoints = []killPoint{fetched, confirms, asks, calls, called, answers, sends, sent, records, recovers}

// A storm sends orders through a bridge while Telegram fails and the daemon is killed.
type storm struct {
	*bridge
	record stormRecord
	// calm ends the faults.
	calm     atomic.Bool
	accepted map[[2]int64]bool

	mu     sync.Mutex
	dice   *rand.Rand
	armed  killPoint
	victim int
	struck time.Time
}

func TestTelegramStorm(t *testing.T) {
	// OA_STORM_SEED tries another storm.
	seed, _ := strconv.ParseUint(os.Getenv("OA_STORM_SEED"), 10, 64)
	s := &storm{dice: rand.New(rand.NewPCG(seed, 1)), accepted: map[[2]int64]bool{}}
	s.bridge = addTelegram(newWorldIn(t, "", modelserver.Config{API: modelserver.OpenAI, Window: 1 << 17, Script: s.answer}))
	s.set("telegram.allow", "everyone", "telegram.commands", "auto", "telegram.messagesPerMinute", "0",
		"telegram.tokensPerDay", "0", "telegram.publicTokensPerDay", "0").switchOn()
	s.tg.Intercept(s.weather)
	s.blow(rand.New(rand.NewPCG(seed, 2)))

	faults, summary := s.record.audit()
	t.Log(summary)
	for _, fault := range faults {
		t.Error(fault)
	}
	if !t.Failed() {
		s.holds(s.start("doctor").wait().stdout.String(), "state.db is whole")
		s.record.mustBeRough(t)
		s.record.mustBeRefutable(t)
	}
}

func (s *storm) blow(random *rand.Rand) {
	orders := s.plan(random)
	points := slices.Concat(killPoints, killPoints)
	random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	for round, point := range points {
		batch := orders[round*len(orders)/stormKills:][:len(orders)/stormKills]
		// Some come while no daemon runs, and some while it recovers.
		s.send(batch[:5])
		s.restart()
		if point != recovers {
			s.send(batch[5:15])
			s.catchUp(stormChats / 2)
		}
		paid := s.read("ledger")
		s.arm(point)
		if point == recovers {
			s.strike(recovers, 0)
			s.send(batch[5:15])
		}
		s.send(batch[15:])
		s.awaitKill(point, paid)
	}
	s.restart()
	s.catchUp(0)
	// A repeat that is still to come would leave before the answer to this.
	s.calm.Store(true)
	for _, o := range orders[:stormChats] {
		s.tg.Send(s.mention(o.from, o.chat, "order-end").Topic(o.topic))
	}
	for _, o := range orders[:stormChats] {
		s.sees(o.chat.ID, "done-end")
	}
	s.must(s.shutdown())
	s.collect()
}

// plan returns the orders as they will be sent. Every chat comes once in each twenty, and the admin last in each round too.
func (s *storm) plan(random *rand.Rand) (orders []order) {
	chats := []order{{from: s.admin, chat: s.admin.Chat()}}
	for i := int64(1); i < stormChats; i++ {
		from := telegramtest.Person(2000+i, fmt.Sprint("user", i))
		chats = append(chats, order{from: from, chat: from.Chat()})
	}
	chats[1].chat = telegramtest.Supergroup(-1001, "Club")
	chats[2].chat, chats[2].topic = telegramtest.Forum(-1002, "Forum"), 7
	for len(orders) < stormMessages {
		for _, i := range random.Perm(stormChats) {
			if (len(orders)+1)%(stormMessages/stormKills) == 0 {
				orders = append(orders, chats[0])
			}
			orders = append(orders, chats[i])
		}
	}
	for i := range orders {
		o := &orders[i]
		if o.id = fmt.Sprintf("%03d", i); o.from == s.admin {
			o.verb = "pay"
		} else {
			o.verb = []string{"echo", "echo", "note"}[random.IntN(3)]
		}
	}
	return orders[:stormMessages]
}

func (s *storm) send(orders []order) {
	for _, o := range orders {
		s.tg.Send(s.mention(o.from, o.chat, "order-"+o.id+"-"+o.verb).Topic(o.topic))
		s.record.orders = append(s.record.orders, o)
	}
}

// catchUp waits until few orders lack their answer, as people wait before they write again.
func (s *storm) catchUp(open int) {
	var missing []order
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		s.look()
		before := len(missing)
		if missing = s.record.unanswered(); len(missing) <= open {
			return
		} else if len(missing) < before {
			// A slow machine is no loss, so only a standstill runs the patience out.
			deadline = time.Now().Add(patience)
		}
	}
	s.collect()
	lost := missing[0]
	for _, m := range s.record.conversations[lost.chat.ID] {
		s.Logf("%s: %.120q %v", m.Role, m.Text, m.Calls)
	}
	s.Fatalf("%d orders are lost, among them %s. Above is what the model got, and the chat shows:\n%s", len(missing), lost.id, s.tg.Transcript(lost.chat.ID))
}

// look notes what the chats show, and has their people accept each offer to continue.
func (s *storm) look() {
	s.record.shown = map[int64][]telegramtest.Post{}
	for _, o := range s.record.orders {
		if _, seen := s.record.shown[o.chat.ID]; seen {
			continue
		}
		s.record.shown[o.chat.ID] = s.tg.Posts(o.chat.ID)
		for _, post := range s.record.shown[o.chat.ID] {
			if offer := [2]int64{post.Chat, post.ID}; !s.accepted[offer] {
				s.accepted[offer] = s.accept(o, post)
			}
		}
	}
}

// accept reports whether a post is an offer to continue.
func (s *storm) accept(o order, post telegramtest.Post) bool {
	button, has := post.Button("continue")
	if has {
		s.tg.Press(o.from, post, button)
	} else if has = strings.Contains(post.Text, "Write again"); has {
		s.tg.Send(o.from.Says("Please go on.").In(o.chat).Topic(o.topic).ReplyTo(post))
	}
	return has
}

func (s *storm) arm(point killPoint) {
	pid := s.daemon()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.armed, s.victim, s.struck = point, pid, time.Time{}
}

// strike kills the daemon at some time within spread, if this is the point that is armed.
func (s *storm) strike(point killPoint, spread time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.armed != point {
		return false
	}
	s.armed = unarmed
	kill := func() {
		if s.victim > 0 && syscall.Kill(s.victim, syscall.SIGKILL) == nil {
			s.struck = time.Now()
		}
	}
	if spread == 0 {
		kill()
		return true
	}
	time.AfterFunc(time.Duration(s.dice.Int64N(int64(spread))), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		kill()
	})
	return true
}

// awaitKill knows that a changing call is running when the ledger is no longer as it was.
func (s *storm) awaitKill(point killPoint, paid string) {
	var struck time.Time
	s.await("a kill "+string(point), func() bool {
		if s.look(); s.read("ledger") != paid {
			s.strike(calls, 0)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		struck = s.struck
		return !struck.IsZero() && !alive(s.victim)
	})
	s.record.kills = append(s.record.kills, outage{from: struck})
}

// restart ends the last outage, if there has been one.
func (s *storm) restart() {
	s.revive()
	if n := len(s.record.kills); n > 0 {
		s.record.kills[n-1].until = time.Now()
	}
}

// weather is what Telegram does to a request.
func (s *storm) weather(r telegramtest.Request) (fault telegramtest.Fault) {
	s.mu.Lock()
	roll := s.dice.IntN(100)
	s.mu.Unlock()
	switch {
	case s.calm.Load() || roll >= 12:
	case roll < 3:
		return telegramtest.Flood(1)
	case roll < 6:
		return telegramtest.Fault{Status: []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusGatewayTimeout}[roll%3]}
	default:
		return telegramtest.Fault{CutBefore: roll < 9, CutAfter: roll >= 9}
	}
	switch r.Method {
	case "getUpdates":
		fault.CutBefore = s.strike(confirms, 0)
		fault.After = func(context.Context) { s.strike(fetched, inFlight) }
	case "sendMessage":
		fault.CutBefore = s.strike(sends, 0)
		fault.After = func(context.Context) {
			s.strike(sent, 0)
			s.strike(records, inFlight)
		}
	}
	return fault
}

// collect gathers the evidence once all is over.
func (s *storm) collect() {
	s.look()
	s.record.requests = s.tg.Requests()
	s.record.effects = strings.Fields(s.read("ledger"))
	s.must(filepath.WalkDir(s.home, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasPrefix(filepath.Base(path), "fact-") {
			s.record.effects = append(s.record.effects, changePattern.FindString(s.read(path)))
		}
		return err
	}))
	s.record.conversations = map[int64][]modelserver.Message{}
	for _, r := range s.model.Requests() {
		if found := orderPattern.FindSubmatch(r.Body); found != nil && len(r.Tools) > 0 {
			if i, err := strconv.Atoi(string(found[1])); err == nil {
				s.record.conversations[s.record.orders[i].chat.ID] = r.Messages
			}
		}
	}
}
