package policy

import (
	"slices"

	"github.com/oa/oa/agent/tool"
)

// desktopRule stands for every tool that clicks or types.
const desktopRule = "desktop"

// program judges input to a program on the desktop. No sandbox stands between the two.
func (c *check) program(name string) {
	// A program that is denied to one tool is denied to all, or a model would simply take the next.
	restricts := func(rule Rule) bool { return rule.program == name }
	if i := slices.IndexFunc(c.Rules.Deny, restricts); i >= 0 {
		c.deny(c.Rules.Deny[i].denies("input to " + name))
		return
	}
	if c.access.Terminal {
		c.question(name+" is a terminal, where input can run any command outside the sandbox, so it asks every time", name, "")
		return
	}
	covers := func(rule Rule) bool {
		return (rule.tool == desktopRule || rule.tool == c.spec.Name) && (rule.bare() || rule.program == name)
	}
	grant := desktopRule + "(" + name + ")"
	if i := slices.IndexFunc(c.Rules.Ask, restricts); i >= 0 && !slices.ContainsFunc(c.Rules.Granted, covers) {
		c.question(c.Rules.Ask[i].asks(), name, grant)
		return
	}
	if c.Rules.allow(covers) {
		return
	}
	if c.Right(tool.Input) == OncePerTask {
		c.question("it would control "+name+", and a yes lets it use the desktop for the rest of this task", name, grant)
		c.forTask = append(c.forTask, Rule{text: desktopRule, tool: desktopRule, family: programs})
		return
	}
	c.question("it would control "+name+", and a yes lets it do so for the rest of this conversation", name, grant)
	c.forConversation = append(c.forConversation, Rule{text: grant, tool: desktopRule, family: programs, program: name})
}
