package daemon

import (
	"errors"
	"log"
	"regexp"
	"strings"
	"sync"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
)

// A chatError is worded for a chat of any rank.
type chatError string

func (e chatError) Error() string { return string(e) }

// A reworded error has other words, and keeps its kind.
type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }

func (e reworded) Unwrap() error { return e.cause }

// errorFor words an error for a party. c is nil if their caller could not be found.
func (d chatDesk) errorFor(p desk.Party, c *feature.Caller, err error) error {
	switch _, fit := errors.AsType[chatError](err); {
	case fit:
		return err
	case errors.Is(err, agent.ErrClosed):
		return desk.ErrClosing
	case errors.Is(err, agent.ErrOtherRights):
		return desk.ErrBusy
	}
	if c == nil {
		c = &feature.Caller{Home: d.home}
	}
	redactor, _ := c.Redactor()
	text := redactor.Redact(err.Error())
	if isLesser(&p) {
		log.Printf("telegram: a message in chat %s was not taken: %s", p.Chat, text)
		return chatError("I cannot answer right now; please try again later")
	}
	if known, ok := errors.AsType[*api.Error](err); ok && known.Code == api.NeedsTrust {
		text = known.Subject + " is not trusted; run `oa trust` in it at the computer, or choose another with /project"
	} else {
		text = chatWords(text)
	}
	return reworded{text, err}
}

// plainEnding says why a turn did not complete, and nothing of this machine.
func plainEnding(status history.Status) string {
	switch status {
	case history.Stopped:
		return "the task was stopped"
	case history.Limit:
		return "the task reached its limit"
	case history.Interrupted:
		return "oa was interrupted in the middle of the task"
	default:
		return "something went wrong on my side; please try again later"
	}
}

type rewording struct {
	from *regexp.Regexp
	to   string
}

var rewordings = sync.OnceValue(func() (all []rewording) {
	for _, pair := range [][2]string{
		{"`oa --session (\\w+) (/[a-z-]+)`", "/sessions $1 and then $2"},
		{`\boa --session (\w+) (/[a-z-]+)`, "/sessions $1 and then $2"},
		{`\boa --continue "your (task|message)"`, "a message"},
		{`\boa "your task"`, "a message"},
		{"`oa \"?(/[^`\"]+)\"?`", "$1"},
		{`\boa "(/[^"]+)"`, "$1"},
		{"`oa config (?:set |get )?([^`]+)`", "/config $1"},
		{"`oa (sessions|status)(?: --all)?`( with --session)?", "/$1"},
		{"(No model is on offer yet\\. )`oa models pull`", "$1`oa setup model`"},
		{"(`oa [a-z][^`]*`)( in it)?( at the computer)?", "$1$2 at the computer"},
	} {
		all = append(all, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// chatWords turns advice for a shell into advice for a chat, and says so where it takes the computer.
func chatWords(text string) string {
	if text = originWords(text); !strings.Contains(text, "oa ") {
		return text
	}
	for _, r := range rewordings() {
		text = r.from.ReplaceAllString(text, r.to)
	}
	return text
}

// originWords takes the name of the admin's row of the rights table out of the gate's reasons.
func originWords(text string) string {
	const origin = string(desk.Admin)
	if !strings.Contains(text, origin) {
		return text
	}
	return strings.NewReplacer(
		"command tools ask first when the request comes from "+origin, "commands from Telegram ask first, which /approvals can change",
		"the request comes from "+origin, "the task comes from Telegram",
		"a request from "+origin, "a task from Telegram",
	).Replace(text)
}
