package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/project"
)

// The rules that lift what untrusted text has closed.
const (
	networkRule = "network"
	memoryRule  = "memory"
)

// afterUntrusted asks about the ways by which a stranger's orders could carry something off, or outlast the conversation.
func (c *check) afterUntrusted() {
	if c.Exposure.Source() == "" {
		return
	}
	if c.touchesMemory() && !c.allowsBare(memoryRule, c.spec.Name) {
		c.askOnce("use the memory, which later conversations rely on", c.spec.Name, memoryRule)
	}
	for _, path := range c.access.Writes {
		if c.instructs(path) && !c.allowsBare(memoryRule) && !c.Rules.allow(c.coversPath(path, writes, false)) {
			c.askOnce("change "+c.display(path)+", which later conversations rely on", c.display(path), memoryRule)
		}
	}
	if c.spec.Effect == tool.Settings && !c.access.Looks && !c.allowsBare(c.spec.Name) {
		c.askOnce("change settings or jobs", c.spec.Name, c.spec.Name)
	}
}

func (c *check) touchesMemory() bool {
	return (c.spec.Effect == tool.Memory || c.access.OwnerFacts) && c.Right(tool.Memory) == Yes
}

func (c *check) instructs(path string) bool {
	return project.IsInstructionFile(path) || strings.Contains(strings.ToLower(filepath.ToSlash(path)), "/.oa/memory/")
}

func (r *Rights) allowsBare(names ...string) bool {
	return r.Rules.allow(func(rule Rule) bool { return rule.bare() && slices.Contains(names, rule.tool) })
}

// askOnce puts a question whose plain yes holds for the rest of the conversation.
func (c *check) askOnce(what, part, grant string) {
	c.askForConversation("this conversation has read untrusted text ("+c.Exposure.Source()+"), and the call would "+what, part, grant)
}

func (c *check) askForConversation(reason, part, grant string) {
	c.question(reason, part, grant)
	if rule, err := ParseRule(grant); err == nil {
		c.forConversation = append(c.forConversation, rule)
	}
}
