package agent_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

func tokensOf(r *ms.Request) int { return len(r.Body) / 4 }

// readPages runs a turn that reads a dozen pages of about 1,000 tokens, and then another turn.
// The server refuses the requests for which refuse returns a step.
func readPages(t *testing.T, server ms.Config, refuse func(*ms.Request) *ms.Step) (*world, *follower) {
	t.Helper()
	var read atomic.Int32
	page := newProbe("page", tool.Read, func(_ context.Context, input string) (string, error) {
		read.Add(1)
		return input + strings.Repeat(" the quick brown fox, it ran.", 140), nil
	})
	server.Script = func(r *ms.Request) ms.Step {
		if refuse != nil {
			if step := refuse(r); step != nil {
				return *step
			}
		}
		if read.Load() == 12 {
			return ms.Say("Read.")
		}
		return page.call(fmt.Sprint(read.Load()))
	}
	w := newWorld(t, server).with(page.Tool)
	turn := w.run("Read the book").wantAnswer("Read.")
	turn.events = append(turn.events, w.run("Well?").wantAnswer("Read.").events...)
	return w, turn
}

func wantLastWithin(t *testing.T, w *world, window int) {
	t.Helper()
	requests := w.server.Requests()
	last := requests[len(requests)-1]
	if tokensOf(&last) > window {
		t.Errorf("the last request has %d tokens", tokensOf(&last))
	}
	wantIn(t, string(last.Body), "Read the book", "Well?")
}

func TestF11KnownWindowIsNeverExceeded(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		server.Window = 4096
		w, _ := readPages(t, server, nil)
		for _, r := range w.server.Requests() {
			if tokensOf(&r)+r.MaxTokens > 4096 || r.MaxTokens < 400 {
				t.Errorf("request %d: %d tokens and %d for the reply", r.Index, tokensOf(&r), r.MaxTokens)
			}
		}
	})
}

func TestF11WindowIsLearnedFromARefusal(t *testing.T) {
	for name, message := range map[string]func(tokens int) string{
		"numbers": func(tokens int) string {
			return fmt.Sprintf("This model's maximum context length is 4096 tokens. However, your messages resulted in %d tokens.", tokens)
		},
		"no numbers": func(int) string { return "the prompt is too long" },
	} {
		for _, replyCounts := range []int{0, 1} {
			t.Run(fmt.Sprint(name, replyCounts), func(t *testing.T) {
				w, _ := readPages(t, ms.Config{API: ms.OpenAI, Window: 131072}, func(r *ms.Request) *ms.Step {
					if tokensOf(r)+replyCounts*r.MaxTokens > 4096 {
						return new(ms.Fail(400, message(tokensOf(r))))
					}
					return nil
				})
				wantLastWithin(t, w, 4096)
			})
		}
	}
}

func TestF11WindowIsLearnedFromUsage(t *testing.T) {
	for _, window := range []int{4096, 6000} {
		w, turn := readPages(t, ms.Config{API: ms.OpenAI, Window: 131072, Usage: func(r *ms.Request) (int, int) {
			return min(tokensOf(r), window), 10
		}}, nil)
		wantIn(t, turn.said(agent.EventRetry), fmt.Sprint(window, " tokens"))
		wantLastWithin(t, w, window)
	}
}

// silently drops what does not fit, as its counts alone show. With whole set, it drops whole messages.
func silently(window int, whole bool) ms.Config {
	// What a dropped message leaves unused wanders. It is not drawn from the request, whose size changes with each prompt's wording.
	unused, drops := []int{70, 45, 10, 85, 30}, new(atomic.Int64)
	return ms.Config{API: ms.OpenAI, Window: 131072, Usage: func(r *ms.Request) (int, int) {
		if tokens := tokensOf(r); tokens <= window || !whole {
			return min(tokens, window), 10
		}
		return window - unused[int(drops.Add(1)-1)%len(unused)], 10
	}}
}

func (b *book) requestsOver(window, from int) (count int) {
	for _, r := range b.server.Requests()[from:] {
		if tokensOf(&r) > window {
			count++
		}
	}
	return count
}

func TestF11ASilentDropIsNoticedAtOnceInSmallSteps(t *testing.T) {
	for _, c := range []struct {
		window, sentences int
		whole             bool
	}{{4096, 10, false}, {6000, 30, false}, {8192, 100, false}, {6000, 30, true}} {
		b := newBook(t, silently(c.window, c.whole), c.sentences)
		b.readOn("Read the book", 100)
		if over := b.requestsOver(c.window, 0); over == 0 || over > 4 {
			t.Errorf("%+v: %d requests were over the window", c, over)
		}
	}
}

func TestF11ALearnedWindowOutlastsANewStyle(t *testing.T) {
	b := newBook(t, silently(6000, false), 30)
	b.readOn("Read the book", 60)
	before := len(b.server.Requests())
	b.last.Store(b.round.Load() + 40)
	feed, err := b.agent.Submit(agent.Message{Session: b.session, Text: "More", Prepare: func(id string, planning bool) (*agent.Setup, error) {
		setup, err := b.prepare(id, planning)
		setup.Companions = []agent.Companion{{Prompt: "Be terse."}}
		return setup, err
	}})
	must(t, err)
	(&follower{t: t, feed: feed}).finish().wantAnswer("Read.")
	if over := b.requestsOver(6000, before); over > 0 {
		t.Errorf("%d requests were over the window", over)
	}
}

// Another model, as the daemon would lease it after /model.
type otherModel struct{ agent.Model }

func (otherModel) Identity() string { return "other" }

func TestF11ASummaryFitsTheModelThatWritesIt(t *testing.T) {
	b := newBook(t, ms.Config{Window: 65536}, 60)
	b.readOn("Read the book", 40)
	b.server = ms.Run(t, ms.Config{Window: 4096}, ms.Say("Pages were read."))
	_, err := b.agent.Compact(t.Context(), b.session, compact.Prose, func() (*agent.Setup, error) {
		setup, err := b.prepare(b.session, false)
		setup.Model = otherModel{setup.Model}
		return setup, err
	})
	must(t, err)
	b.wantRequests(1)
	b.wantWithin(4096)
}

func TestAMessageOrAStopEndsAnIdleCompaction(t *testing.T) {
	for _, interrupt := range []func(*book){
		func(b *book) { must(t, b.agent.Stop(t.Context(), b.session)) },
		func(b *book) { b.readOn("Hello", 0) },
	} {
		b := newBook(t, ms.Config{Window: 32768}, 50)
		b.readOn("Read the book", 20)
		asked := make(chan struct{})
		b.server = ms.Run(t, ms.Config{Window: 32768, Script: func(r *ms.Request) ms.Step {
			if !isSummary(r) {
				return ms.Say("Read.")
			}
			close(asked)
			return ms.Hang()
		}})
		ended := make(chan error)
		go func() {
			_, err := b.compact(t.Context(), compact.Prose)
			ended <- err
		}()
		<-asked
		interrupt(b)
		wantIn(t, fmt.Sprint(<-ended), "nothing has changed")
	}
}

func TestF11TaskLargerThanTheRealWindowNamesTheRepair(t *testing.T) {
	w := newWorld(t, ms.Config{API: ms.OpenAI, Window: 131072}, ms.Say("An answer from a part.").WithUsage(4096, 5), ms.Say("Four."))
	turn := w.run(strings.Repeat("the quick brown fox, it ran. ", 1000)).wantEnd(history.Failed, "4096 tokens")
	if wantIn(t, turn.done.Error, "--context-tokens"); turn.done.Said() != "" {
		t.Errorf("answer %q", turn.done.Said())
	}
	w.run("2+2?").wantAnswer("Four.")
}

func TestF11OddUsageIsNoAlarm(t *testing.T) {
	usages := map[string]func(*ms.Request) (int, int){}
	for _, constant := range []int{0, 10, 1000, 1024, 1500, 2000, 3000, 4096, 8192} {
		usages[fmt.Sprint("always ", constant)] = func(*ms.Request) (int, int) { return constant, 10 }
	}
	for _, perToken := range []int{2, 5} {
		usages[fmt.Sprint(perToken, " bytes a token")] = func(r *ms.Request) (int, int) { return len(r.Body) / perToken, 10 }
		var cached atomic.Int64
		usages[fmt.Sprint("uncached only, ", perToken)] = func(r *ms.Request) (int, int) {
			return (len(r.Body) - int(cached.Swap(int64(len(r.Body))))) / perToken, 10
		}
	}
	for name, usage := range usages {
		t.Run(name, func(t *testing.T) {
			w, turn := readPages(t, ms.Config{API: ms.OpenAI, Window: 131072, Usage: usage}, nil)
			if retries := turn.said(agent.EventRetry); retries != "" {
				t.Fatal(retries)
			}
			w.wantGrowth(0)
		})
	}
}
