package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/desk"
)

func isLesser(p *desk.Party) bool { return p != nil && p.Rank != desk.Admin }

// plainName makes one short line of a name that a stranger chose.
func plainName(name string) string {
	return exposure.Name(strings.Map(func(r rune) rune {
		if display.Unsafe(r) {
			return ' '
		}
		return r
	}, name))
}

func checkRank(p desk.Party) error {
	switch {
	case !slices.Contains([]desk.Rank{desk.Admin, desk.AdminInGroup, desk.Public}, p.Rank):
		return chatError("this sender is not served")
	case p.Rank == desk.Admin && p.Group:
		return chatError("the full assistant is for the admin's private chat alone")
	}
	return nil
}

// chatOrder finds a party's caller and conversation. A chat is like a terminal: it has one conversation, and its work outlives a message.
func (d chatDesk) chatOrder(p desk.Party) (order, error) {
	if err := checkRank(p); err != nil {
		return order{}, err
	}
	if _, err := d.Folder(p.Chat); err != nil {
		return order{}, err
	}
	p.Label = cmp.Or(plainName(p.Label), p.Chat)
	session, err := d.conversationOf(p)
	if err != nil {
		return order{}, err
	}
	if p.Session = session.ID; p.Rank == desk.Admin {
		p.Project = cmp.Or(session.Project, p.Project)
	}
	if session.Chat == p.Chat && session.Label != p.Label {
		logError(d.history.SetLabel(session.ID, p.Label))
	}
	c, gone, err := d.callerFor(p)
	switch {
	case err != nil:
		return order{}, err
	case gone != "" && p.Rank == desk.Admin:
		return order{}, feature.Usagef("%s is no longer a project; /project chooses another", gone)
	}
	request := api.Submit{Place: placeOf(c), Session: p.Session, CanAsk: p.Rank == desk.Admin, Regardless: true}
	c.Named = p.Session != ""
	return order{Submit: request, caller: c, attached: true, party: &p}, nil
}

// conversationOf returns the party's conversation, or none if that is gone or was held with other rights: then a new one begins.
func (d chatDesk) conversationOf(p desk.Party) (history.Session, error) {
	if p.Session == "" {
		return history.Session{}, nil
	}
	session, err := d.history.Find(p.Session)
	if _, gone := errors.AsType[*history.NotFoundError](err); gone || err == nil && mayEnter(&p, session) != nil {
		return history.Session{}, nil
	}
	return session, err
}

// mayEnter keeps the owner's data out of a conversation that others read, and others out of every conversation but their chat's.
// p is nil for the owner at this machine.
func mayEnter(p *desk.Party, session history.Session) error {
	switch sealed := originOf(session).Lesser(); {
	case session.ID == "":
	case sealed && !isLesser(p):
		return feature.Usagef("conversation %s belongs to the chat %s, where others read along, so nothing of yours may enter it; "+
			"write in that chat, or begin your own with /new", session.ID, history.ChatName(session.Label))
	case isLesser(p) && (!sealed || session.Chat != p.Chat):
		return chatError("that conversation is not this chat's")
	}
	return nil
}

func (d chatDesk) Caller(p desk.Party) (*feature.Caller, error) {
	c, _, err := d.callerFor(p)
	return c, err
}

// callerFor stands in oa's workspace when the party's project is gone, and then names that.
func (d chatDesk) callerFor(p desk.Party) (c *feature.Caller, gone string, err error) {
	if err := checkRank(p); err != nil {
		return nil, "", err
	}
	seat, err := d.seat()
	if err != nil {
		return nil, "", err
	}
	root := seat.Project
	if p.Rank == desk.Admin {
		root = cmp.Or(p.Project, root)
	}
	if !isFolder(root) {
		// oa's home is no project, so its workspace stands in.
		gone, root = root, d.home.Dir
	}
	if c, err = d.clientless(root, seat); err != nil {
		return nil, "", err
	}
	c.Session, c.Chat, c.Stranger = p.Session, cmp.Or(p.Chat, "bridge"), p.Rank == desk.Public
	if root != d.home.Dir && c.Project.Root != root {
		// It has become a part of a wider project, which nobody chose for this chat.
		gone = root
	} else if gone == c.Project.Root {
		// The workspace is made on its first use, which this was.
		gone = ""
	}
	if isLesser(&p) {
		folder, err := d.Folder(p.Chat)
		if err != nil {
			return nil, "", err
		}
		c.Confine(folder)
	}
	return c, gone, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (d chatDesk) Folder(chat string) (string, error) {
	const longest = 100
	if chat == "" || len(chat) > longest || strings.Trim(chat, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return "", fmt.Errorf("%q cannot name a chat: use up to %d of a to z and digits", chat, longest)
	}
	folder := chatFolder(d.daemon, chat)
	return folder, os.MkdirAll(folder, 0o700)
}

func chatFolder(d *daemon, chat string) string {
	return filepath.Join(d.home.Dir, "telegram", "files", chat)
}

// widenForChat gives a conversation's rights what comes with its chat: the files that were received there.
func (d *daemon) widenForChat(rights *policy.Rights, g grant) {
	switch {
	case isLesser(g.party):
		rights.Shared, rights.Received = nil, rights.Project
	case g.party != nil:
		rights.Shared = append(rights.Shared, chatFolder(d, g.party.Chat))
	}
}

// A chatActGate is for the acts of a slash command that the admin sent. They ask nothing, and what is taken from that origin stays refused.
type chatActGate struct{ *gate }

func (g chatActGate) Check(spec tool.Spec, access tool.Access) policy.Decision {
	rights := *g.current(spec)
	rights.Origin = policy.TelegramAdminDM
	if decision := rights.Check(spec, access); decision.Verdict == policy.Deny {
		return decision
	}
	return g.gate.Check(spec, access)
}
