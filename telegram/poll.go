package telegram

import (
	"context"
	"errors"
	"fmt"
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
	// look has the settings read again.
	look func()

	failures, conflicts  int
	lastConflict, looked time.Time
}

// identify asks who the bot is until there is an answer.
func (p *poller) identify(ctx context.Context) (botapi.User, error) {
	for {
		bot, err := p.client.GetMe(ctx)
		if err == nil {
			p.failures = 0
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
			_ = sleep(ctx, firstRetry, nil)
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
		if err := sleep(ctx, backoff(failures, firstYield, longestRetry), p.retry); err != nil {
			return err
		}
	}
}

func (p *poller) succeed(ctx context.Context) {
	if p.failures = 0; time.Since(p.lastConflict) >= calm {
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
		select {
		case <-p.retry:
		case <-ctx.Done():
		}
		return ctx.Err()
	case limited:
		return sleep(ctx, botapi.RetryAfter(cause), nil)
	case conflict:
		p.conflicts, p.lastConflict = p.conflicts+1, time.Now()
		return sleep(ctx, backoff(p.conflicts, firstYield, longestYield), p.retry)
	case webhook:
		return sleep(ctx, backoff(p.failures, firstYield, longestYield), p.retry)
	default:
		return sleep(ctx, backoff(p.failures, firstRetry, longestRetry), p.retry)
	}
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

func sleep(ctx context.Context, d time.Duration, early bell) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-early:
	case <-ctx.Done():
	}
	return ctx.Err()
}
