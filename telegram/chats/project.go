package chats

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

// project is /project. A conversation stays in its project, so the chat begins a new one.
func (e *engine) project(j *job) {
	ch, name := j.chat, strings.Trim(j.Command.Args, `"'“”`)
	roots := e.Desk.Projects()
	var current string
	if caller, err := e.Desk.Caller(ch.party(j.Rank, ch.current())); err == nil {
		current = caller.Project.Root
	}
	switch matches := matchProjects(roots, name); {
	case len(roots) == 0:
		e.reply(j, j.letter("No project is trusted yet. Run `oa trust` in one, on the computer."))
	case len(matches) == 0:
		var names []string
		for _, root := range roots {
			names = append(names, filepath.Base(root))
		}
		e.reply(j, j.letter(fmt.Sprintf("⚠️ No trusted project is called %q%s\n/project lists them, and `oa trust` on the computer adds one.",
			name, suggest.Hint(name, names))))
	case name == "" || len(matches) > 1:
		var choices []feature.Choice
		for _, root := range matches {
			choices = append(choices, feature.Choice{Label: filepath.Base(root), Detail: root, Command: "/project " + root, Current: root == current})
		}
		e.offer(j, "Choose a project:", "", choices)
	case matches[0] == current:
		ch.Project = current
		e.reply(j, j.letter("This chat already works in "+current+"."))
	default:
		e.unfollow(ch)
		ch.Project, ch.Session, ch.Offer = matches[0], "", ""
		e.reply(j, j.letter("This chat now works in "+ch.Project+", in a new conversation."))
	}
}

// matchProjects finds a root by its path, else by the end of it, else by a part of its name.
func matchProjects(roots []string, name string) []string {
	part := strings.ToLower(filepath.ToSlash(strings.TrimPrefix(name, "~")))
	for _, fits := range []func(root string) bool{
		func(root string) bool { return name == "" || root == filepath.Clean(name) },
		func(root string) bool {
			return strings.HasSuffix(strings.ToLower(filepath.ToSlash(root)), "/"+strings.Trim(part, "/"))
		},
		func(root string) bool { return strings.Contains(strings.ToLower(filepath.Base(root)), part) },
	} {
		if matches := slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return !fits(root) }); len(matches) > 0 {
			return matches
		}
	}
	return nil
}
