package telegram

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

type fakeInbox struct {
	mu     sync.Mutex
	broken bool
	texts  []string
	offset int64
}

func (in *fakeInbox) Take(updates []botapi.Update) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.broken {
		return errors.New("the disk is full")
	}
	for _, u := range updates {
		if in.offset = u.ID + 1; u.Message != nil {
			in.texts = append(in.texts, u.Message.Text)
		}
	}
	return nil
}

func (in *fakeInbox) Offset() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.offset
}

func (in *fakeInbox) setBroken(broken bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.broken = broken
}

// A polling is a poller at work, in fake time.
type polling struct {
	*poller
	t     *testing.T
	tg    *telegramtest.Server
	inbox fakeInbox
	looks atomic.Int32
}

var (
	ann        = telegramtest.Person(1001, "ann")
	bob        = telegramtest.Person(1002, "bob")
	getUpdates = telegramtest.Match{Method: "getUpdates"}
	everyPoll  = telegramtest.Match{Method: "getUpdates", Times: telegramtest.Always}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *polling) begin(url, token string, web *http.Client) {
	client, err := botapi.New(url, token, web)
	must(p.t, err)
	p.poller = &poller{client: client, gauge: new(gauge), retry: newBell(), look: func() { p.looks.Add(1) }, back: func() {}}
	ctx, cancel := context.WithCancel(p.t.Context())
	var ended sync.WaitGroup
	ended.Go(func() { _ = p.poll(ctx, &p.inbox) })
	p.t.Cleanup(func() {
		cancel()
		ended.Wait()
		client.Close()
	})
}

func whilePolling(t *testing.T, test func(p *polling)) {
	synctest.Test(t, func(t *testing.T) {
		p := &polling{t: t, tg: telegramtest.Run(t, telegramtest.Config{InMemory: true})}
		p.begin(p.tg.URL, p.tg.Token, p.tg.Client())
		p.after(time.Second, on, "")
		test(p)
	})
}

// after lets time pass, and checks the condition and what has been stored.
func (p *polling) after(d time.Duration, want state, trouble string, texts ...string) {
	p.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if now := p.gauge.get(); now.state != want || !strings.Contains(now.trouble, trouble) {
		p.t.Errorf("condition = %+v, want %s with %q", now, want, trouble)
	}
	p.inbox.mu.Lock()
	defer p.inbox.mu.Unlock()
	if !slices.Equal(p.inbox.texts, texts) {
		p.t.Errorf("stored %q, want %q", p.inbox.texts, texts)
	}
}

func (p *polling) polls() int { return len(p.tg.Requests("getUpdates")) }

func TestNothingIsConfirmedUntilItIsStored(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.inbox.setBroken(true)
		p.tg.Send(ann.Says("one"))
		p.after(time.Minute, failing, "the disk is full")
		p.tg.Send(ann.Says("two"))
		p.after(time.Hour, failing, "the disk is full")
		if n := p.tg.Unconfirmed(); n != 2 {
			t.Errorf("%d updates would come again, want 2", n)
		}
		p.inbox.setBroken(false)
		p.after(longestRetry, on, "", "one", "two")
		if n := p.tg.Unconfirmed(); n != 0 {
			t.Errorf("%d updates are still unconfirmed", n)
		}
	})
}

func TestAnOutageIsRiddenOutWithBackoff(t *testing.T) {
	for name, fault := range map[string]telegramtest.Fault{
		"500": {Status: 500, Description: "Internal Server Error"}, "502": {Status: 502},
		"cut": {CutBefore: true}, "answer lost": {CutAfter: true}, "silence": telegramtest.Hang(),
	} {
		t.Run(name, func(t *testing.T) {
			whilePolling(t, func(p *polling) {
				lift := p.tg.Inject(everyPoll, fault)
				time.Sleep(botapi.LongestPoll)
				p.tg.Send(ann.Says("one"))
				p.after(10*time.Minute, offline, "keeps trying")
				if p.polls() > 45 {
					p.t.Errorf("%d polls in ten minutes", p.polls())
				}
				lift()
				p.after(time.Minute, on, "", "one")
			})
		})
	}
}

func TestOneCutConnectionIsNoOutage(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.tg.Inject(getUpdates, telegramtest.Fault{CutBefore: true})
		p.tg.Send(ann.Says("one"))
		p.after(0, on, "", "one")
		p.tg.Send(ann.Says("two"))
		p.after(firstRetry, on, "", "one", "two")
	})
}

func TestA429IsWaitedOutEvenWhenTheOwnerAsks(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.tg.Inject(getUpdates, telegramtest.Flood(20))
		p.tg.Send(ann.Says("one"))
		p.after(time.Second, limited, "20s", "one")
		p.tg.Send(ann.Says("two"))
		p.retry.ring()
		p.after(18*time.Second, limited, "20s", "one")
		p.after(time.Second, on, "", "one", "two")
	})
}

func TestARivalIsGivenWayAndReportedWhileItLasts(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.tg.Rival()
		p.after(0, conflict, "another program")
		p.after(firstYield, on, "")
		for range 600 {
			p.tg.Rival()
			time.Sleep(time.Second)
		}
		if p.polls() > 45 {
			t.Errorf("%d polls against a rival", p.polls())
		}
		p.tg.Send(ann.Says("one"))
		p.after(longestYield, conflict, "another program", "one")
		p.after(calm, on, "", "one")
	})
}

func TestAWebhookIsLeftAlone(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.tg.SetWebhook("https://example.invalid/hook")
		p.after(time.Hour, webhook, "delete-webhook")
		if p.tg.Webhook() == "" {
			t.Fatal("the webhook was deleted unasked")
		}
		p.tg.SetWebhook("")
		p.tg.Send(ann.Says("one"))
		p.retry.ring()
		p.after(0, on, "", "one")
	})
}

func TestARevokedTokenEndsThePolling(t *testing.T) {
	whilePolling(t, func(p *polling) {
		p.tg.Revoke()
		p.after(time.Second, refused, "/telegram --key")
		polls := p.polls()
		p.after(24*time.Hour, refused, "revoked")
		if p.polls() != polls {
			t.Errorf("%d more polls with a revoked token", p.polls()-polls)
		}
	})
}

type answerAtOnce struct {
	result   string
	requests atomic.Int64
}

func (a *answerAtOnce) RoundTrip(*http.Request) (*http.Response, error) {
	a.requests.Add(1)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"ok": true, "result": ` + a.result + `}`))}, nil
}

func TestAServerThatNeverWaitsMakesNoBusyLoop(t *testing.T) {
	for _, result := range []string{`[]`, `[{"update_id": 7}]`} {
		synctest.Test(t, func(t *testing.T) {
			server, p := &answerAtOnce{result: result}, &polling{t: t}
			p.begin("http://127.0.0.1", "1:a", &http.Client{Transport: server})
			if p.after(10*time.Second, on, ""); server.requests.Load() > 110 {
				t.Errorf("%d polls in ten seconds of %s", server.requests.Load(), result)
			}
		})
	}
}

func TestTheSettingsAreReadWhileNoPollIsMade(t *testing.T) {
	for want, fault := range map[state]telegramtest.Fault{refused: {Status: 401, Description: "Unauthorized"}, limited: telegramtest.Flood(86400)} {
		whilePolling(t, func(p *polling) {
			p.tg.Inject(everyPoll, fault)
			p.after(time.Minute, want, "")
			looks, polls := p.looks.Load(), p.polls()
			if p.after(time.Minute, want, ""); p.looks.Load() == looks || p.polls() != polls {
				t.Errorf("%s: %d looks and %d polls in a minute", want, p.looks.Load()-looks, p.polls()-polls)
			}
		})
	}
}
