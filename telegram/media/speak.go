package media

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// longestNote bounds the work and the memory of one voice note.
const longestNote = 5 * time.Minute

var errNothingToSay = errors.New("the text has nothing that can be spoken")

// Speak is called with each finished answer, after its text is posted. It returns the answer's voice note if the
// setting wants one, or once the reason why there is none. spoken is the Reading's. It takes seconds only when it speaks.
func (m *Media) Speak(ctx context.Context, p desk.Party, to botapi.Place, answer string, spoken bool) []outbox.Letter {
	if strings.TrimSpace(answer) == "" || p.Rank != desk.Admin && (p.Rank != desk.AdminInGroup || !spoken) {
		return nil
	}
	if p.Rank == desk.Admin {
		m.mu.Lock()
		m.answers[to] = answer
		m.mu.Unlock()
	}
	c, err := m.desk.Caller(p)
	if err != nil {
		return nil
	}
	if wanted := voiceReplies.Get(c.Settings); wanted == never || wanted == inKind && !spoken {
		return nil
	}
	letter, _, err := m.record(ctx, p, to, answer)
	if ctx.Err() != nil || errors.Is(err, errNothingToSay) {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err == nil {
		// The text has just made the phone sound.
		m.mute, letter.Silent = "", true
		return []outbox.Letter{letter}
	}
	if told := m.mute; told == err.Error() {
		return nil
	}
	m.mute = err.Error()
	why := "the admin's private chat has the reason after /say"
	if p.Rank == desk.Admin {
		why = explain(p, c, err)
	}
	return []outbox.Letter{{To: to, Form: outbox.Prose, Silent: true, Text: "I can't answer with a voice note: " + why + "."}}
}

func (m *Media) record(ctx context.Context, p desk.Party, to botapi.Place, markdown string) (outbox.Letter, time.Duration, error) {
	c, err := m.desk.Caller(p)
	if err != nil {
		return outbox.Letter{}, 0, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, plainf("speaking it takes more than %s", span(patience)))
	defer cancel()
	note, err := m.senses.Record(ctx, c, markdown, longestNote)
	if err == nil && len(note.Data) == 0 {
		err = errNothingToSay
	}
	letter := outbox.Letter{To: to, Form: outbox.Plain, File: &outbox.File{Kind: botapi.Voice, Name: "voice.ogg", Data: note.Data}}
	if note.Cut {
		letter.Text = "These are the first " + span(longestNote) + "."
	}
	return letter, note.Length, err
}

func (m *Media) say(ctx context.Context, p desk.Party, to botapi.Place, text string) (Reply, error) {
	if text == "" {
		m.mu.Lock()
		text = m.answers[to]
		m.mu.Unlock()
	}
	if text == "" {
		return Reply{}, errors.New("there has been no answer here since oa started; /say TEXT speaks any text")
	}
	letter, _, err := m.record(ctx, p, to, text)
	return Reply{Letters: []outbox.Letter{letter}}, err
}

type voiceArgs struct {
	Text string `json:"text" alias:"message,content,words"`
}

// Access has Acts, as send_file's has.
func (*voiceArgs) Access(*tool.Env) (tool.Access, error) { return tool.Access{Acts: true}, nil }

func (m *Media) sendVoice(ctx context.Context, env *tool.Env, args voiceArgs) (tool.Result, error) {
	line, to, p, err := m.recipient(ctx, env)
	if err != nil {
		return tool.Result{}, err
	}
	letter, length, err := m.record(ctx, p, to, m.redacted(args.Text))
	if err == nil {
		err = line.Outbox.Post(nil, letter)
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: strings.TrimSpace(fmt.Sprintf("A voice note of %s is on its way to the user on Telegram. %s", clock(length), letter.Text))}, nil
}
