package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/models/chat"
)

// packsFor returns the groups of tools that a request calls for, beyond those for code.
func packsFor(request string) (groups []tool.Group) {
	if address, _ := task.Visit(request); task.OnDesktop(request) && address == "" {
		groups = append(groups, tool.Desktop)
	}
	if task.OnWeb(request) {
		groups = append(groups, tool.WebGroup)
	}
	if task.OnDocuments(request) {
		groups = append(groups, tool.Documents)
	}
	if task.OnTime(request) {
		groups = append(groups, tool.Time)
	}
	return groups
}

// declared returns the tools that the prefix shows: the core, and where the tier has room the packs that the task calls for.
func (t *turn) declared(size tier) []*tool.Tool {
	if setting := declareTools.Get(t.Settings); setting != auto {
		size.declare = setting
	}
	var core, pack []*tool.Tool
	groups := append(packsFor(cmp.Or(t.task, t.first)), tool.Code)
	for _, candidate := range t.agent.tools.All() {
		switch {
		case !t.Gate.Offers(candidate.Spec):
		case candidate.Group == tool.Core, slices.Contains(t.chatCore(), candidate.Name):
			core = append(core, candidate)
		case size.declare == declareAll && slices.Contains(groups, candidate.Group):
			pack = append(pack, candidate)
		}
	}
	return append(core, pack...)
}

// packNotes lists the tools that a task calls for, where the prefix does not.
func (t *turn) packNotes() string {
	if t.style == guidedStyle {
		return ""
	}
	var notes []string
	for _, group := range packsFor(t.task) {
		var listed []string
		for _, candidate := range t.agent.tools.All() {
			if candidate.Group == group && !t.declares(candidate) && t.Gate.Offers(candidate.Spec) {
				listed = append(listed, describe(candidate))
			}
		}
		if note := assets.Prompt(string(group)+"-tools", "tools", strings.Join(listed, "\n")); listed != nil && !t.conv.Holds(note) {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, "\n\n")
}

func (t *turn) declares(candidate *tool.Tool) bool {
	prefix := t.conv.Prefix()
	return strings.Contains(prefix.System, describe(candidate)) || slices.ContainsFunc(prefix.Tools, func(d chat.Tool) bool { return d.Name == candidate.Name })
}

func describe(t *tool.Tool) string { return t.Signature() + ": " + t.Doc }
