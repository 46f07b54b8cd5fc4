package chats

import (
	"maps"
	"slices"
	"time"
	"unicode/utf16"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/markup"
)

// A burst is what a person sends with one tap and Telegram delivers as several messages, with no mark at its end: an album,
// a long text that the client split, or a comment and the forwards that go with it.
const (
	// burstPause is the silence after which a burst is over.
	burstPause = time.Second
	// commentPause is how long a text waits for the forwards that it may be about. Those that come later steer its turn.
	// It delays every answer, so only a chat that has had a forward within forwardMemory pays it.
	commentPause  = 150 * time.Millisecond
	forwardMemory = 30 * 24 * time.Hour
	// burstSeconds is how far apart the dates of its messages may be, and burstMemory how long its next one is expected.
	burstSeconds = 2
	burstMemory  = time.Minute
	// burstLength is the most that Telegram forwards at once. For the public, who pay once for a burst, it is publicBurstLength.
	burstLength       = 101
	publicBurstLength = 20
	// splitLength is the least that is taken for a piece of a longer text. Clients cut at the last line break that fits.
	splitLength = 3000
)

type speaker struct {
	place botapi.Place
	user  int64
}

type burst struct {
	last   *botapi.Message
	at     time.Time
	length int
}

func (c *Chats) beginBurst(m *botapi.Message) {
	c.bursts[speaker{m.Place(), m.From.ID}] = burst{last: m, at: time.Now(), length: 1}
}

// extendBurst reports whether m goes with its sender's last message, and so needs no mention or admission of its own.
func (c *Chats) extendBurst(m *botapi.Message) bool {
	who := speaker{m.Place(), m.From.ID}
	b, open := c.bursts[who]
	if !open || b.length >= publicBurstLength && m.From.ID != c.cfg.Access.Admin() || !continues(b.last, m) {
		return false
	}
	c.bursts[who] = burst{last: m, at: time.Now(), length: b.length + 1}
	return true
}

// overheard is the start of an album in a group that has not addressed the bot so far. Files have their caption on the last.
type overheard struct {
	pieces []piece
	at     time.Time
}

func (c *Chats) overhearAlbum(p piece) {
	if m := p.Message; m.Album != "" {
		if before := c.albumBefore(m); len(before) < publicBurstLength {
			c.albums[speaker{m.Place(), m.From.ID}] = overheard{append(before, p), time.Now()}
		}
	}
}

// albumBefore returns the members of m's album that came before it and addressed nobody.
func (c *Chats) albumBefore(m *botapi.Message) []piece {
	return slices.DeleteFunc(slices.Clone(c.albums[speaker{m.Place(), m.From.ID}].pieces), func(p piece) bool {
		return p.Message.Album != m.Album || p.Message.ID >= m.ID
	})
}

func (c *Chats) forgetBursts() {
	maps.DeleteFunc(c.albums, func(_ speaker, o overheard) bool { return time.Since(o.at) > burstMemory })
	maps.DeleteFunc(c.bursts, func(_ speaker, b burst) bool { return time.Since(b.at) > burstMemory })
}

func continues(last, next *botapi.Message) bool {
	if next.Album != "" && next.Album == last.Album {
		return true
	}
	return next.Date-last.Date <= burstSeconds && (next.Forward != nil || looksSplit(last) && next.Text != "" && ownWords(next))
}

func looksSplit(m *botapi.Message) bool { return ownWords(m) && units(m.Text) >= splitLength }

// cutMidWord reports whether a client found no space at which to split.
func cutMidWord(m *botapi.Message) bool { return units(m.Text) == markup.MessageLimit }

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// gather adds the rest of its burst to a job, and reports whether that is complete.
func (e *engine) gather(j *job) bool {
	ch, last := j.chat, j.Pieces[len(j.Pieces)-1].Message
	changed, over := []*job{j}, false
	for _, next := range ch.queue[slices.Index(ch.queue, j)+1:] {
		if next.Sender != j.Sender {
			continue
		}
		if over = !next.isTask() || next.Accepted || len(j.Pieces) >= burstLength || !continues(last, next.Pieces[0].Message); over {
			break
		}
		j.Pieces, j.Received = append(j.Pieces, next.Pieces...), next.Received
		last = j.Pieces[len(j.Pieces)-1].Message
		next.finish()
		changed = append(changed, next)
	}
	if len(changed) > 1 {
		e.save(ch, changed...)
	}
	var pause time.Duration
	switch {
	case last.Album != "" || last.Forward != nil || looksSplit(last):
		pause = burstPause
	case last.Text != "" && ch.turnIn(ch.current()) == nil && time.Since(ch.Forwarded) < forwardMemory:
		pause = commentPause
	}
	// A clock that was set back must not hold the message.
	return over || j.Received.After(time.Now()) || e.reached(j.Received.Add(pause))
}
