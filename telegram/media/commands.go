package media

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// Commands describes those that Media.Command runs. They have no Run.
func Commands() []feature.Command {
	return []feature.Command{
		{Name: "get", Usage: "[NAME] [--file]", Doc: "Send a file of the project or a shared folder, by its path or a part of its name."},
		{Name: "screenshot", Usage: "[WINDOW] [--file]", Doc: "Send a picture of the screen, or of one window."},
		{Name: "say", Usage: "[TEXT]", Doc: "Send the last answer, or a text, as a voice note."},
	}
}

// A Reply is a command's answer, for its caller to post: Letters, or else Choices under a plain Title.
type Reply struct {
	Letters []outbox.Letter
	Title   string
	Choices []feature.Choice
}

// Command runs one of Commands, by its name with no slash, and is false for any other. A failure is a Reply too.
// It changes nothing, so it can run again after a crash.
func (m *Media) Command(ctx context.Context, p desk.Party, to botapi.Place, name, args string) (reply Reply, handled bool) {
	var err error
	switch args = strings.TrimSpace(args); {
	case !slices.ContainsFunc(Commands(), func(c feature.Command) bool { return c.Name == name }):
		return Reply{}, false
	case p.Rank != desk.Admin:
		err = plainError{errors.New("/" + name + " works only in the admin's private chat")}
	case name == "get":
		reply, err = m.get(ctx, p, to, args)
	case name == "screenshot":
		reply, err = m.screenshot(ctx, p, to, args)
	default:
		reply, err = m.say(ctx, p, to, args)
	}
	if err != nil {
		c, _ := m.desk.Caller(p)
		reply = Reply{Letters: []outbox.Letter{{To: to, Form: outbox.Prose, Text: "Nothing was sent: " + forAPerson(explain(p, c, err)) + "."}}}
	}
	return reply, true
}

// forAPerson rewords a refusal of the gate's, which speaks to a model.
func forAPerson(refusal string) string {
	refusal = strings.TrimPrefix(refusal, "Refused, and not run: ")
	if reason, _, asks := strings.Cut(refusal, ". That needs the user's approval"); asks {
		return reason + ". Ask me for it in words, and you can approve it with a button"
	}
	return strings.TrimSuffix(refusal, "; do not look for a way round it")
}
