//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// to returns the requests of some methods that were aimed at a chat.
func (b *bridge) to(chat int64, methods ...string) []telegramtest.Request {
	return slices.DeleteFunc(b.tg.Requests(methods...), func(r telegramtest.Request) bool { return r.Chat != chat })
}

// readPages returns calls that each add a line to the admin's growing message.
func (b *bridge) readPages(n int) (steps []modelserver.Step) {
	for i := range n {
		name := fmt.Sprintf("page%d.txt", i)
		b.write(name, name)
		steps = append(steps, call("file_read", "path", name))
	}
	return steps
}

func TestTelegramTypesWhileOneMessageGrows(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone", "telegram.notify.mood", "false")
	release := p.hold("w-slow", modelserver.Say("At last."))
	b.tg.Send(bob.Says("w-slow"))
	for _, step := range b.readPages(20) {
		p.on("w-read", step.After(150*time.Millisecond))
	}
	p.then("w-read", func(*modelserver.Request) modelserver.Step {
		_ = b.tg.Wait(b.Context(), func() bool { return len(b.to(b.admin.ID, "editMessageText")) > 0 })
		return modelserver.Say("**All** read.")
	})
	answer := b.ask(b.admin.Says("w-read"), "All read.")
	b.holds(answer.Source, "<b>All</b>", "page19.txt")
	b.shows(b.admin.ID, "All read.")
	edits := b.to(b.admin.ID, "editMessageText")
	if len(b.to(b.admin.ID, "sendMessage")) != 1 {
		t.Errorf("the message did not grow: %v", b.to(b.admin.ID))
	}
	for i := 1; i < len(edits); i++ {
		// A slow machine only widens the gap.
		if gap := edits[i].Arrived.Sub(edits[i-1].Arrived); gap < time.Second {
			t.Errorf("edit %d came %v after the last", i, gap)
		}
	}

	b.until("typing to be renewed", func() bool { return len(b.to(bob.ID, "sendChatAction")) >= 2 })
	release()
	b.sees(bob.ID, "At last.")
	b.shows(bob.ID, "At last.")
}

func TestTelegramSplitsALongAnswerAndLosesNothing(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	var answer strings.Builder
	var want []string
	add := func(n int, format, shown string) {
		for i := range n {
			fmt.Fprintf(&answer, format, i)
			want = append(want, strings.Fields(fmt.Sprintf(shown, i))...)
		}
	}
	add(150, "**bold%d 👩‍👩‍👧** ", "bold%d 👩‍👩‍👧")
	answer.WriteString("\n\n```go\n")
	add(220, "if a%d < b && c > 0 {}\n", "if a%d < b && c > 0 {}")
	answer.WriteString("```\n\n")
	add(60, "[link%d](https://example.com/?a=1&b=2) <br> ", "link%d <br>")
	answer.WriteString("\n\nThe_end")
	want = append(want, "The_end")

	for _, user := range []telegramtest.User{b.admin, bob} {
		p.on("w-long", modelserver.Say(answer.String()))
		b.tg.Send(user.Says("w-long"))
	}
	for _, user := range []telegramtest.User{b.admin, bob} {
		b.sees(user.ID, "The_end")
		b.awaitIdle()
		var got []string
		for _, post := range b.tg.Posts(user.ID) {
			got = append(got, strings.Fields(post.Text)...)
			if strings.Contains(post.Text, "&&") && !strings.Contains(post.Source, `<pre><code class="language-go">`) {
				t.Errorf("code has lost its block in %.200s", post.Source)
			}
		}
		if !slices.Equal(got, want) || len(b.tg.Posts(user.ID)) < 3 {
			t.Errorf("the chat shows %d of %d words:\n%s", len(got), len(want), b.tg.Transcript(user.ID))
		}
	}
}

func TestTelegramFallsBackToPlainText(t *testing.T) {
	b, p := newParrotBridge(t)
	b.tg.Intercept(func(r telegramtest.Request) (fault telegramtest.Fault) {
		if r.Params.Has("parse_mode") {
			fault.Status, fault.Description = 400, "Bad Request: can't parse entities: Unsupported start tag at byte offset 0"
		}
		return fault
	})
	p.on("w-marks", modelserver.Say("**Bold** and `a < b`, see [this](https://example.com/page)."))
	b.finish(b.admin.Says("w-marks"), "https://example.com/page")
	b.shows(b.admin.ID, "Bold and a < b")
}

func TestTelegramSaysThatTheModelFailed(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	for _, user := range []telegramtest.User{b.admin, bob} {
		p.on("w-"+user.Username, modelserver.Fail(401, "bad key in /srv/private"))
		b.finish(user.Says("w-"+user.Username), "")
	}
	b.shows(b.admin.ID, "bad key")
	b.shows(bob.ID, "")
	b.lacks(b.tg.Transcript(bob.ID), "/srv/private", "127.0.0.1", b.root)
	b.ask(bob.Says("w-again"), "w-again")
}

func TestTelegramF13ARateLimitLeavesOneWholeAnswer(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	const wait = 3
	b.tg.Inject(telegramtest.Match{Method: "editMessageText", Chat: b.admin.ID, Skip: 3}, telegramtest.Flood(wait))
	limited := func() bool {
		return slices.ContainsFunc(b.to(b.admin.ID), func(r telegramtest.Request) bool { return r.Status == 429 })
	}
	// The model goes on until the fourth edit is refused, and finishes during the wait.
	for i, step := range b.readPages(5) {
		p.then("w-read", func(*modelserver.Request) modelserver.Step {
			_ = b.tg.Wait(b.Context(), func() bool { return limited() || len(b.to(b.admin.ID, "sendMessage", "editMessageText")) >= i })
			return step
		})
	}
	p.then("w-read", func(*modelserver.Request) modelserver.Step {
		_ = b.tg.Wait(b.Context(), limited)
		return modelserver.Say("The whole answer.")
	})
	b.tg.Send(b.admin.Says("w-read"))
	b.until("the fourth edit", limited)
	b.ask(bob.Says("w-meanwhile"), "heard w-meanwhile")
	b.sees(b.admin.ID, "The whole answer.")
	b.awaitIdle()
	b.shows(b.admin.ID, "The whole answer.")
	b.keptTheWait(b.admin.ID)
	if requests := b.asked("w-read"); len(requests) != 6 {
		t.Errorf("the model was asked %d times", len(requests))
	}
}

// keptTheWait fails the test for a request that came before a chat's retry_after had passed.
func (b *bridge) keptTheWait(chat int64) {
	b.Helper()
	requests := b.to(chat)
	for i, r := range requests {
		// Typing has a clock of its own, and can be on its way while the 429 is.
		crossed := r.Method == "sendChatAction" && i > 0 && !requests[i-1].Early && r.Arrived.Sub(requests[i-1].Answered) < time.Second
		if r.Early && !crossed {
			b.Errorf("%s came too early", r)
		}
	}
}

func TestTelegramF13AReplyThatWaitsOutlivesACrash(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone", "telegram.commands", "auto")
	lift := b.tg.Inject(telegramtest.Match{Method: "sendMessage", Chat: b.admin.ID, Times: telegramtest.Always}, telegramtest.Fault{Status: 502})
	p.on("w-pay", shell("echo paid >> ledger"))
	b.tg.Send(b.admin.Says("w-pay"))
	b.awaitStatus("1 reply to send")
	b.tg.Send(b.admin.Says("w-then"))
	b.awaitStatus("2 replies to send")

	// A wait for one chat holds up no other, and a restart does not end it.
	b.tg.Inject(telegramtest.Match{Method: "sendMessage", Chat: bob.ID}, telegramtest.Flood(3600))
	b.tg.Send(bob.Says("w-bob"))
	b.awaitStatus("3 replies to send")
	b.until("the 429", func() bool { return len(b.to(bob.ID, "sendMessage")) > 0 })
	b.ask(eve.Says("w-eve"), "heard w-eve")
	b.kill(b.daemon())
	lift()
	b.revive()
	b.sees(b.admin.ID, "heard w-then")
	b.shows(b.admin.ID, "heard w-pay", "heard w-then")
	b.awaitStatus("1 reply to send")
	b.keptTheWait(bob.ID)
	if b.read("ledger") != "paid\n" || len(b.model.Requests()) != 5 {
		t.Errorf("the ledger holds %q after %d requests", b.read("ledger"), len(b.model.Requests()))
	}
}
