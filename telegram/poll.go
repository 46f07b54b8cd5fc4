package telegram

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

const (
	// A single cut connection is ordinary, and is made good at once.
	firstRetry   = 100 * time.Millisecond
	longestRetry = 30 * time.Second
	// Two pollers that both retried at once would take turns at full speed.
	firstYield   = time.Second
	longestYield = time.Minute
	// A rival that has cut in this often counts as present until it has been quiet for calm.
	lastingConflict = 3
	calm            = 3 * time.Minute
	// lookEvery bounds how often a poll's end has the settings read again, which is how an edit of the file is noticed.
	lookEvery = 5 * time.Second

	forever time.Duration = math.MaxInt64
)

// An inbox keeps updates. Take is told of empty polls too. Offset confirms what it has stored.
type inbox interface {
	Take(updates []botapi.Update) error
	Offset() int64
}

// A poller brings one bot's updates to an inbox, and tells a gauge how that goes.
type poller struct {
	client *botapi.Client
	gauge  *gauge
	// retry cuts short any wait but one that Telegram has asked for.
	retry bell
	// look has the settings read again, and lets the daemon rest.
	look func()
	// back is called when a request succeeds after a failure.
	back func()

	failures, conflicts  int
	lastConflict, looked time.Time
}

// identify asks who the bot is until there is an answer.
func (p *poller) identify(ctx context.Context) (botapi.User, error) {
	for {
		bot, err := p.client.GetMe(ctx)
		if err == nil {
			p.mended()
			return bot, nil
		}
		if err := p.recover(ctx, err); err != nil {
			return bot, err
		}
	}
}

// poll runs until ctx ends. Only the next request confirms an update, and none is made until the inbox has it.
func (p *poller) poll(ctx context.Context, in inbox) error {
	// The first request, and the first after a failure, returns at once, so that the gauge need not wait for a message.
	var wait time.Duration
	for ctx.Err() == nil {
		offset := in.Offset()
		updates, err := p.client.GetUpdates(ctx, offset, wait)
		if err != nil {
			wait = 0
			_ = p.recover(ctx, err) // It fails only with ctx.
			continue
		}
		if p.store(ctx, in, updates) == nil && len(updates) > 0 && in.Offset() == offset {
			// A server that ignores the offset would otherwise be asked at full speed.
			sleep(ctx, firstRetry, nil)
		}
		wait = botapi.LongestPoll
		p.succeed(ctx)
	}
	return ctx.Err()
}

// store holds on to a batch that the inbox cannot take, since not every server sends one twice.
func (p *poller) store(ctx context.Context, in inbox, updates []botapi.Update) error {
	for failures := 1; ; failures++ {
		err := in.Take(updates)
		if err == nil {
			return nil
		}
		p.gauge.set(condition{failing, fmt.Sprintf("messages cannot be stored, and wait at Telegram for up to a day: %v", err)})
		if err := p.rest(ctx, backoff(failures, firstYield, longestRetry), p.retry); err != nil {
			return err
		}
	}
}

func (p *poller) succeed(ctx context.Context) {
	if p.mended(); time.Since(p.lastConflict) >= calm {
		p.conflicts = 0
	}
	switch {
	case ctx.Err() != nil:
	case p.conflicts >= lastingConflict:
		p.gauge.set(diagnose(botapi.ErrOtherPoller))
	default:
		p.gauge.set(condition{state: on})
	}
	p.lookAround()
}

func (p *poller) mended() {
	if p.failures > 0 {
		p.failures = 0
		p.back()
	}
}

func (p *poller) lookAround() {
	if time.Since(p.looked) >= lookEvery {
		p.looked = time.Now()
		p.look()
	}
}

// recover reports a failed request, and waits until the next is due.
func (p *poller) recover(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	p.failures++
	p.lookAround()
	// A ring from before this failure is no reason to hurry now.
	select {
	case <-p.retry:
	default:
	}
	now := diagnose(cause)
	if now.state != offline || p.failures > 1 || p.gauge.get().state != on {
		p.gauge.set(now)
	}
	switch now.state {
	case refused:
		return p.rest(ctx, forever, p.retry)
	case limited:
		return p.rest(ctx, botapi.RetryAfter(cause), nil)
	case conflict:
		p.conflicts, p.lastConflict = p.conflicts+1, time.Now()
		return p.rest(ctx, backoff(p.conflicts, firstYield, longestYield), p.retry)
	case webhook:
		return p.rest(ctx, backoff(p.failures, firstYield, longestYield), p.retry)
	default:
		return p.rest(ctx, backoff(p.failures, firstRetry, longestRetry), p.retry)
	}
}

// rest is sleep that keeps looking at the settings, since the repair may be made in a file, and no poll ends meanwhile.
func (p *poller) rest(ctx context.Context, d time.Duration, early bell) error {
	for ; d > 0; d -= longestRetry {
		if rung := sleep(ctx, min(d, longestRetry), early); rung || ctx.Err() != nil {
			break
		}
		p.lookAround()
	}
	return ctx.Err()
}

func diagnose(err error) condition {
	switch {
	case errors.Is(err, botapi.ErrUnauthorized):
		return condition{refused, "Telegram refuses the token, which is wrong or was revoked; get a new one from @BotFather, and run `/telegram --key TOKEN`"}
	case errors.Is(err, botapi.ErrOtherPoller):
		return condition{conflict, "another program polls with this token (409), and gets some of the messages; stop it, or give each its own bot"}
	case errors.Is(err, botapi.ErrWebhook):
		return condition{webhook, "a webhook sends this bot's messages to another program (409); `/telegram delete-webhook` takes them from it"}
	case errors.Is(err, botapi.ErrRateLimited):
		return condition{limited, fmt.Sprintf("Telegram asks for a wait of %s (429); nothing is lost", botapi.RetryAfter(err))}
	}
	return condition{offline, fmt.Sprintf("%v; oa keeps trying. Check the network, the proxy and %s", err, apiURL.Name())}
}

// backoff doubles with each failure. It varies by a quarter, so that two rivals do not stay in step.
func backoff(failures int, first, longest time.Duration) time.Duration {
	const doublings = 16
	wait := min(first<<min(failures-1, doublings), longest)
	return wait - rand.N(wait/4)
}

// sleep reports whether early has rung. It makes no timer that is due already, which can crash Go 1.26's race detector under synctest.
func sleep(ctx context.Context, d time.Duration, early bell) (rung bool) {
	if d <= 0 {
		return false
	}
	select {
	case <-time.After(d):
	case <-early:
		return true
	case <-ctx.Done():
	}
	return false
}
