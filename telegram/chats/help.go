package chats

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
)

// ownCommands are the admin's that the terminal does not have.
func ownCommands() []feature.Command {
	return append([]feature.Command{
		{Name: "start", Doc: "Say what this chat can do."},
		{Name: "project", Usage: "[NAME]", Doc: "Work in another trusted project; alone, list them."},
		{Name: "follow", Usage: "[ID | off]", Doc: "Watch and steer a task that runs at the desk."},
	}, media.Commands()...)
}

// Menu returns the admin's menu: the common ones of the Desk's commands and the chat's own.
func Menu(commands []feature.Command) (menu []botapi.Command) {
	all := append(ownCommands(), commands...)
	for _, name := range []string{
		"new", "stop", "status", "follow", "project", "sessions", "get", "screenshot", "model", "plan", "resume", "retry",
		"undo", "diff", "approvals", "memory", "compact", "cost", "style", "task-type", "help",
	} {
		if at := slices.IndexFunc(all, func(c feature.Command) bool { return c.Name == name }); at >= 0 {
			menu = append(menu, botapi.Command{Name: menuName(name), Description: all[at].Doc})
		}
	}
	return menu
}

// PublicMenu returns the menu of everyone else, and of groups.
func PublicMenu() []botapi.Command {
	return []botapi.Command{
		{Name: "new", Description: "Start a new conversation."},
		{Name: "stop", Description: "Stop the answer that is being written."},
		{Name: "help", Description: "Say what I can do."},
	}
}

func welcome(rank desk.Rank, group bool) string {
	switch {
	case rank == desk.Admin:
		return "This is oa, on your computer. Write or speak a task, or send a photo or a file. A message during a task steers it, and /stop ends it.\n\n" +
			"/project chooses where I work, /follow shows a task that runs at the desk, and /help lists every command."
	case group:
		return "I answer questions and can look things up on the web. Mention me, or reply to one of my messages."
	}
	return "I answer questions and can look things up on the web. I remember this chat, and nothing from any other."
}

func unknownCommand(rank desk.Rank) string {
	text := "Here I only know /new, /stop and /help."
	if rank == desk.AdminInGroup {
		text += " The other commands work in our private chat."
	}
	return text
}

// help reports false when the Desk is to describe one of its commands. The list is plain text, in which each can be tapped.
func (e *engine) help(j *job) bool {
	var lines []string
	asked := parseSlash("/" + strings.TrimPrefix(j.Command.Args, "/"))
	switch {
	case j.Rank != desk.Admin:
		lines = append(lines, welcome(j.Rank, j.chat.group()), "")
		for _, c := range PublicMenu() {
			lines = append(lines, "/"+c.Name+" – "+c.Description)
		}
	case asked == nil:
		lines = slices.Concat([]string{"In this chat:"}, listed(ownCommands()), []string{"", "As in the terminal:"}, listed(e.Desk.Commands()),
			[]string{"", "/help NAME shows a command's arguments."})
	default:
		own := ownCommands()
		at := slices.IndexFunc(own, func(c feature.Command) bool { return c.Name == asked.Name })
		if at < 0 {
			j.Command.Args = asked.Name
			return false
		}
		lines = []string{strings.TrimSpace(asked.name() + " " + own[at].Usage), own[at].Doc}
	}
	e.reply(j, j.letter(strings.Join(lines, "\n")))
	return true
}

func listed(commands []feature.Command) (lines []string) {
	for _, c := range commands {
		if c.Name != "exit" {
			lines = append(lines, "/"+menuName(c.Name)+" – "+c.Doc)
		}
	}
	return lines
}
