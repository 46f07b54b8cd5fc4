package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/markup"
)

const (
	// shortestPart is where splitting stops: a server that finds this too long has another fault.
	shortestPart = 128
	muteFor      = time.Minute
	uploadTries  = 12
)

// An outcome is how a job stands after a step. The zero value means that it has moved on.
type outcome struct {
	done bool
	// notBefore is set when the chat's pace allowed no request.
	notBefore time.Time
	// failed is an error that may pass, and refused one for which the letter or a piece has been given up.
	failed, refused error
}

// advance makes one request for a job and records what it did. Its error is the store's.
func (o *Outbox) advance(s *serving, l *lane, j *job, r *record) (outcome, error) {
	pieces := j.layOut(r.Layout)
	v, i := r.plan(pieces, j.start)
	if v == nothing {
		return outcome{done: true}, nil
	}
	isDraft := j.id == 0
	if at := l.pace.opens(v, isDraft && len(r.Messages) > 0); time.Now().Before(at) {
		return outcome{notBefore: at}, nil
	}
	sleepUntil(s.ctx, o.overall.reserve(o.hooks.Urgent != nil && o.hooks.Urgent(l.chat)), nil)
	if s.ctx.Err() != nil {
		return outcome{notBefore: time.Now()}, nil
	}
	if v == edit && r.Messages[i].Sum != "" {
		// If the answer is lost, the message may show either text, and a later letter may want the old one back.
		r.Messages[i].Sum = ""
		if err := o.tables.saveRecord(j.posted, r); err != nil {
			return outcome{}, err
		}
	}
	id, err := o.request(s.requests, j, r, v, i)
	l.pace.count(v)
	o.heed(l, j.To, err)

	var out outcome
	switch {
	case v == send && pieces[i].file && errors.Is(err, botapi.ErrUnavailable) && o.uploadIsHopeless(s, l, j):
		r.Layout.Unsent, out.refused = "its upload keeps breaking off, though messages get through; try a smaller file", err
	case mayPass(err):
		return outcome{failed: err}, nil
	case v == remove && err != nil && !errors.Is(err, botapi.ErrMessageGone) && !botapi.Unreachable(err):
		r.Stuck = true
	case v == remove || v == empty:
		r.Stale, r.Stuck = r.Stale[1:], false
	case botapi.Unreachable(err):
		return outcome{done: true, refused: err}, nil
	case err != nil && !errors.Is(err, botapi.ErrNotModified):
		out.refused = j.fallBack(r, v, i, err)
	case v == edit:
		r.Messages[i].Sum = pieces[i].sum
	default:
		r.Messages, r.Newest = append(r.Messages, shown{id, pieces[i].sum, pieces[i].file}), id
		o.mu.Lock()
		l.latest[j.To.Topic] = max(l.latest[j.To.Topic], id)
		o.mu.Unlock()
	}
	if isDraft && err == nil {
		j.start = i + 1
	}
	p := j.posted
	return out, l.save(func() error { return o.tables.saveRecord(p, r) })
}

// errUnreadable marks a spooled file that is missing or cannot be read.
var errUnreadable = errors.New("its copy cannot be read")

func (o *Outbox) request(ctx context.Context, j *job, r *record, v verb, i int) (id int64, err error) {
	switch {
	case v == remove:
		return 0, o.client.DeleteMessage(ctx, j.To.Chat, r.Stale[0])
	case v == empty:
		// Telegram takes no blank text.
		return 0, o.client.EditMessage(ctx, r.Stale[0], botapi.Outgoing{To: j.To, Text: "…"})
	case v == edit:
		return 0, o.client.EditMessage(ctx, r.Messages[i].ID, j.outgoing(i))
	case !j.pieces[i].file:
		return o.client.SendMessage(ctx, j.outgoing(i))
	}
	content, err := os.Open(o.spool.path(j.Spooled))
	if err == nil {
		defer content.Close()
		upload := botapi.Upload{Kind: j.Spooled.Kind, Name: j.Spooled.Name, Size: j.Spooled.Size, Content: content}
		if r.Layout.AsDocument {
			upload.Kind = botapi.Document
		}
		id, err = o.client.SendFile(ctx, j.outgoing(i), upload)
	}
	if _, remote := errors.AsType[*botapi.Error](err); err != nil && !remote && ctx.Err() == nil {
		err = fmt.Errorf("%w: %w", errUnreadable, err)
	}
	return id, err
}

// uploadIsHopeless counts a failed upload if Telegram answers a small request right after it. A proxy that
// cuts large bodies looks like an outage, and must not close the chat for ever.
func (o *Outbox) uploadIsHopeless(s *serving, l *lane, j *job) bool {
	ctx, cancel := context.WithTimeout(s.ctx, typingPatience)
	defer cancel()
	err := o.client.ChatAction(ctx, j.To, botapi.Uploading)
	if o.heed(l, j.To, err); err == nil {
		j.brokenUploads++
	}
	return j.brokenUploads >= uploadTries
}

// mayPass reports whether the same request can succeed later. Only a refusal of the request itself ends the trying.
func mayPass(err error) bool {
	if err == nil || errors.Is(err, errUnreadable) {
		return false
	}
	e, ok := errors.AsType[*botapi.Error](err)
	if !ok {
		return true
	}
	for _, kind := range []error{botapi.ErrUnavailable, botapi.ErrRateLimited, botapi.ErrUnauthorized, botapi.ErrMigrated} {
		if errors.Is(e, kind) {
			return true
		}
	}
	return false
}

// heed acts on what an answer says about the whole chat or topic.
func (o *Outbox) heed(l *lane, at botapi.Place, err error) {
	e, _ := errors.AsType[*botapi.Error](err)
	switch {
	case err == nil:
		o.mu.Lock()
		delete(l.mutedUntil, at.Topic)
		o.mu.Unlock()
	case e == nil:
	case errors.Is(e, botapi.ErrRateLimited):
		o.mu.Lock()
		l.heldUntil = time.Now().Add(e.RetryAfter)
		o.mu.Unlock()
		if err := o.tables.hold(l.chat, e.RetryAfter); err != nil {
			slog.Warn("telegram: a wait will not outlast a restart", "error", err)
		}
	case errors.Is(e, botapi.ErrMigrated):
		l.tell(func() { o.follow(l.chat, e.MigrateTo) })
	case botapi.Unreachable(e) || errors.Is(e, botapi.ErrUnauthorized):
		o.mu.Lock()
		l.mutedUntil[at.Topic] = time.Now().Add(muteFor)
		if t := l.typists[at.Topic]; t != nil {
			t.due = l.mutedUntil[at.Topic]
		}
		o.mu.Unlock()
	}
}

// fallBack changes the job or its record so that the refused request for piece i is not made again.
// It returns the cause if something had to be given up.
func (j *job) fallBack(r *record, v verb, i int, cause error) error {
	p, limit := j.pieces[i], cmp.Or(r.Layout.Limit, markup.MessageLimit)
	tooLong := errors.Is(cause, botapi.ErrTooLong)
	switch {
	case errors.Is(cause, botapi.ErrBadMarkup) && j.dress[i] == formatted:
		j.undress(i)
	case errors.Is(cause, botapi.ErrReplyGone) && j.ReplyTo != 0:
		j.ReplyTo = 0
	case p.file && tooLong && !r.Layout.Uncaptioned:
		r.Layout.Uncaptioned = true
	case p.file && errors.Is(cause, errUnreadable):
		// The whole error has a path, which is not for a chat.
		r.Layout.Unsent = errUnreadable.Error()
		return cause
	case p.file && j.Spooled.Kind != botapi.Document && !r.Layout.AsDocument:
		r.Layout.AsDocument = true
	case p.file:
		r.Layout.Unsent = cause.Error()
		return cause
	case tooLong && limit > shortestPart:
		r.Layout.Limit, j.dress = limit/2, nil
	case v == edit && (errors.Is(cause, botapi.ErrMessageGone) || j.dress[i] > formatted):
		if errors.Is(cause, botapi.ErrMessageGone) {
			r.Messages[i].ID = 0
		}
		r.retire(i)
		if !errors.Is(cause, botapi.ErrBadMarkup) {
			// It was the message that could not be edited, and the text may be fine.
			delete(j.dress, i)
		}
	case j.dress[i] < bare:
		j.undress(i)
	default:
		r.Messages = append(r.Messages, shown{Sum: p.sum})
		return cause
	}
	return nil
}
