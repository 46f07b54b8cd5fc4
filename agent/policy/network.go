package policy

import (
	"slices"

	"github.com/oa/oa/agent/tool"
)

// Offline reports whether commands are to be cut off from the network.
func (r *Rights) Offline() bool {
	_, asks := r.asksForNetwork()
	return slices.ContainsFunc(r.Rules.Deny, isNetworkRule) || asks || r.Exposure.Source() != "" && !r.allowsBare(networkRule) ||
		r.Right(tool.Web) == IfEnabled && !r.WebEnabled || r.Parent != nil && r.Parent.Offline()
}

func isNetworkRule(rule Rule) bool { return rule.tool == networkRule }

// asksForNetwork returns the ask rule, unless it has had its yes.
func (r *Rights) asksForNetwork() (Rule, bool) {
	at := slices.IndexFunc(r.Rules.Ask, isNetworkRule)
	if at < 0 || slices.ContainsFunc(r.Rules.Granted, isNetworkRule) {
		return Rule{}, false
	}
	return r.Rules.Ask[at], true
}

// network judges a call that would run the model's code where it can reach any host.
func (c *check) network() {
	unconfined := runs(c.spec, c.access) && !c.Sandbox
	denied := slices.IndexFunc(c.Rules.Deny, isNetworkRule)
	switch asking, asks := c.asksForNetwork(); {
	case c.access.Unsandboxed && !c.leavesSandboxByPattern():
		// The owner has seen that very command, or is about to.
	case !c.access.Network && !unconfined && !c.access.Unsandboxed:
	case denied >= 0 && unconfined:
		c.deny("this machine has no sandbox to keep a command offline, and " + c.Rules.Deny[denied].denies("the network"))
	case denied >= 0 && !c.access.Unsandboxed:
		// The command runs offline, whatever the answer would be.
	case asks:
		c.askForConversation(asking.asks(), c.spec.Name, networkRule)
	case c.Exposure.Source() != "" && !c.allowsBare(networkRule):
		c.askOnce("give the model's commands and scripts the network", c.spec.Name, networkRule)
	}
}

func (c *check) leavesSandboxByPattern() bool {
	return slices.ContainsFunc(parseScript(c.access.Command).parts, func(p *part) bool {
		covers := c.coversPart(p)
		return c.Rules.allow(covers) && !c.Rules.allow(func(rule Rule) bool { return rule.exact() && covers(rule) })
	})
}

// A SimpleCommand is one run of a program in a script.
type SimpleCommand struct {
	// Program has no folder. It is "", as an argument is, when it is known only as the command runs.
	Program string
	Args    []string
	// Text is the command as it was written.
	Text string
}

// SimpleCommands returns those of a script, also the ones that others run, as timeout and sh -c do.
func SimpleCommands(script string) (found []SimpleCommand) {
	for _, p := range parseScript(script).parts {
		if len(p.words) > 0 {
			command := SimpleCommand{Text: p.text}
			if p.words[0].kind != unknown {
				command.Program = p.words[0].program()
			}
			for _, w := range p.words[1:] {
				command.Args = append(command.Args, w.text)
			}
			found = append(found, command)
		}
	}
	return found
}
