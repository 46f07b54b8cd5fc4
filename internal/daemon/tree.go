package daemon

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
)

// treeCommands move between conversations, and between the branches of one.
func (d *daemon) treeCommands() []command {
	return []command{
		{"new", "[TASK]", "Start a new conversation.", d.newConversation},
		{"sessions", "[ID]", "Go to another conversation of this project.", d.pickSession},
		{"retry", "", "Answer the last message again, on a new branch; after a failure, try the failed step again.", d.retry},
		{"edit", "[N [TEXT]]", "Change your Nth message and go on from there, on a new branch; alone, list them.", d.edit},
		{"tree", "[N]", "Show this conversation's branches, or go to one.", d.tree},
	}
}

func (d *daemon) newConversation(ctx context.Context, o order, task string) (response, error) {
	if task != "" {
		r, err := d.startTurn(ctx, o, history.Session{}, agent.Message{Text: task})
		return r.showing(), err
	}
	if o.attached {
		return response{then: api.Show}, nil
	}
	return response{text: `Each oa "task" starts a new conversation, unless you add --continue or --session.`}, nil
}

const minuteFormat = "2006-01-02 15:04"

func (d *daemon) pickSession(_ context.Context, o order, id string) (response, error) {
	if id != "" {
		session, err := d.history.Find(id)
		if err == nil && o.party != nil {
			err = mayEnter(o.party, session)
		}
		if o.attached {
			return response{then: api.Show, show: session.ID}, err
		}
		return response{text: "To open it: oa --session " + session.ID}, err
	}
	list := d.history.WithChats
	if o.party != nil {
		list = d.history.List
	}
	sessions, err := list(o.caller.Project.Root, maxListed)
	if len(sessions) == 0 {
		return response{text: "This project has no conversation yet."}, err
	}
	var r response
	for _, s := range sessions {
		// A narrow picker cuts the end, so the status comes first.
		detail := fmt.Sprintf("%-8s  %s  %s", d.stateOf(s), s.Updated.Local().Format(minuteFormat), s.ID)
		r.offer(detail+"  "+s.Heading(), feature.Choice{Label: s.Heading(), Detail: detail, Command: "/sessions " + s.ID, Current: s.ID == o.Session})
	}
	return r, nil
}

func (d *daemon) retry(ctx context.Context, o order, args string) (response, error) {
	if args != "" {
		return response{}, feature.Usagef("/retry takes no text; /edit changes a message")
	}
	session, messages, err := d.messagesOf(o)
	switch {
	case err != nil:
		return response{}, err
	case session.Status == history.Complete, session.Status == history.Stopped && session.Offer == history.Continue:
		return d.fork(ctx, o, session, len(messages), "")
	case isRunning(session):
		return response{}, agent.ErrBusy
	}
	// After a failure or a crash, starting over would repeat the calls that worked.
	return d.startTurn(ctx, o, session, agent.Message{})
}

func (d *daemon) messagesOf(o order) (history.Session, []history.Entry, error) {
	session, err := d.meantSession(o, anySession)
	if err != nil {
		return session, nil, err
	}
	entries, err := d.history.Transcript(session.ID)
	return session, history.Messages(entries), err
}

func (d *daemon) edit(ctx context.Context, o order, args string) (response, error) {
	session, messages, err := d.messagesOf(o)
	if err != nil {
		return response{}, err
	}
	if args == "" {
		var r response
		for i, message := range messages {
			line := fmt.Sprintf("%d  %s", i+1, history.Title(message.Text))
			r.offer(line, feature.Choice{Label: line, Command: "/edit " + strconv.Itoa(i+1), Current: i+1 == len(messages)})
		}
		return r, nil
	}
	number := strings.Fields(args)[0]
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(messages) {
		return response{}, feature.Usagef("/edit takes a message's number, from 1 to %d, and then its new text; alone, it lists them", len(messages))
	}
	switch text := strings.TrimSpace(args[len(number):]); {
	case text != "":
		return d.fork(ctx, o, session, n, text)
	case o.attached:
		return response{draft: "/edit " + number + " " + messages[n-1].Text}, nil
	}
	return response{text: messages[n-1].Text}, nil
}

const filesStay = "Files stay as they are; /undo takes back a turn's changes."

func (d *daemon) fork(ctx context.Context, o order, session history.Session, n int, text string) (response, error) {
	o.notice = "This is a new branch, and /tree leads back. " + filesStay
	r, err := d.startTurn(ctx, o, session, agent.Message{Text: text, Replaces: n})
	return r.showing(), err
}

func (d *daemon) tree(_ context.Context, o order, args string) (response, error) {
	session, err := d.meantSession(o, anySession)
	if err != nil {
		return response{}, err
	}
	roots, err := d.history.Tree(session.ID)
	if err != nil {
		return response{}, err
	}
	ends := history.Ends(roots)
	if args == "" {
		return describeTree(roots, ends), nil
	}
	n, err := strconv.Atoi(args)
	if err != nil || n < 1 || n > len(ends) {
		return response{}, feature.Usagef("/tree takes a branch's number, from 1 to %d; alone, it shows them", len(ends))
	}
	if err := d.agent.Switch(session.ID, n); err != nil {
		return response{}, err
	}
	d.toolbox.ForgetReads(session.ID)
	return response{text: fmt.Sprintf("You are on branch %d. %s", n, filesStay), then: api.Show, show: session.ID}, nil
}

func describeTree(roots, ends []*history.Node) response {
	rows := drawTree(roots, "")
	var r response
	for _, row := range rows {
		line := row.lines + history.Title(row.Text)
		choice := feature.Choice{Label: line, Command: "/tree " + strconv.Itoa(row.Branch), Current: row.Current}
		if len(row.Next) == 0 {
			choice.Detail = strings.TrimSpace(fmt.Sprintf("[%d] %s", row.Branch, history.Title(row.Answer)))
			line += "  " + choice.Detail
		}
		if row.Current {
			line += "  ← here"
		}
		r.offer(line, choice)
	}
	if len(ends) == 1 {
		return response{text: r.text + "\nThere is one branch. /edit and /retry make more."}
	}
	return r
}

// A treeRow is a message with the lines that lead to it.
type treeRow struct {
	*history.Node
	lines string
}

// drawTree indents only at forks, and shortens a long stretch to its first message and its last.
func drawTree(siblings []*history.Node, indent string) []treeRow {
	var rows []treeRow
	for i, node := range siblings {
		first, rest := indent+"├─ ", indent+"│  "
		if len(siblings) == 1 {
			first, rest = indent, indent
		} else if i == len(siblings)-1 {
			first, rest = indent+"└─ ", indent+"   "
		}
		stretch := []treeRow{{node, first}}
		for len(node.Next) == 1 {
			node = node.Next[0]
			stretch = append(stretch, treeRow{node, rest})
		}
		if between := len(stretch) - 2; between > 2 {
			gap := *stretch[1].Node
			gap.Text = fmt.Sprintf("… %d more", between)
			stretch = slices.Replace(stretch, 1, 1+between, treeRow{&gap, rest})
		}
		rows = slices.Concat(rows, stretch, drawTree(node.Next, rest))
	}
	return rows
}
