package policy

import (
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
)

func (c *check) command() {
	if c.Right(tool.Command) == Confined && (c.access.Unsandboxed || !tool.Within(c.Confine, c.dir)) {
		c.deny("a request from " + string(c.Origin) + " may run commands only in the sandbox, below " + c.Confine)
		return
	}
	reason := c.whyCommandAsks()
	if c.access.Command == "" {
		c.commandWithoutText(reason)
		return
	}
	// The sandbox holds an ordinary command, so it is not even parsed.
	if reason == "" && c.Sandbox && len(c.Rules.Deny)+len(c.Rules.Ask) == 0 && !strings.Contains(c.access.Command, ">") {
		return
	}
	s := parseScript(c.access.Command)
	for _, p := range s.parts {
		c.restrictedPart(p)
	}
	c.commandFiles(s, reason != "")
	if reason != "" {
		c.coverScript(s, reason)
	}
}

// whyCommandAsks returns why each part of the command needs an allow rule, or "".
func (c *check) whyCommandAsks() string {
	switch {
	case c.access.Unsandboxed:
		return "the command would run outside the sandbox"
	case c.Rules.allow(func(rule Rule) bool { return rule.bare() && (rule.tool == "shell" || rule.tool == c.spec.Name) }):
		return ""
	case !c.Sandbox:
		return "this machine has no sandbox for commands (`oa doctor` names the repair)"
	}
	return c.whyAsks(tool.Command)
}

// commandWithoutText judges a tool that runs something which no pattern can be held against.
func (c *check) commandWithoutText(reason string) {
	if c.access.Unsandboxed {
		c.question(reason, c.spec.Name, "")
	} else if reason != "" {
		c.question(reason, c.spec.Name, c.spec.Name)
	}
}

// restrictedPart applies the deny and ask rules. Those for shell hold outside the sandbox too.
func (c *check) restrictedPart(p *part) {
	catches := func(rule Rule) likelihood {
		switch {
		case rule.bare() && (rule.tool == "shell" || rule.tool == c.spec.Name):
			return surely
		case !rule.bare() && (rule.family == commands || rule.family == unsandboxed && c.access.Unsandboxed):
			return rule.command.catches(p)
		}
		return never
	}
	for _, rule := range c.Rules.Deny {
		switch catches(rule) {
		case surely:
			c.deny(rule.denies("`" + p.text + "`"))
		case maybe:
			c.doubt(rule, p.text)
		}
	}
	for _, rule := range c.Rules.Ask {
		if catches(rule) != never && !c.Rules.settle(rule, c.coversPart(p)) && (!rule.bare() || !slices.ContainsFunc(c.Rules.Granted, rule.equal)) {
			c.question(rule.asks(), p.text, c.commandGrant(p))
		}
	}
}

// doubt asks about a part that a deny rule might apply to. The owner's own act is
// asked nothing, so there the rule has the benefit of the doubt.
func (c *check) doubt(rule Rule, part string) {
	reason := rule.describe() + " might apply, which cannot be told before the command runs; " + spellOut(part)
	if c.asksNothing() {
		c.deny(reason)
	}
	c.askEachTime(reason, part)
}

func spellOut(part string) string { return "write `" + part + "` without variables and substitutions" }

// askEachTime asks a question that no rule can settle in advance.
func (c *check) askEachTime(reason, part string) { c.question(reason, part, "") }

func (c *check) coverScript(s *script, reason string) {
	if !slices.ContainsFunc(s.parts, func(p *part) bool { return !p.transparent }) {
		c.askEachTime(reason, c.access.Command)
		return
	}
	allKnown := true
	for _, p := range s.parts {
		if !p.transparent && !c.onlyLeadsOn(s, p) && !c.Rules.allow(c.coversPart(p)) {
			c.question(reason, p.text, c.commandGrant(p))
			allKnown = allKnown && p.known()
		}
	}
	if allKnown && len(s.expansions) > 0 {
		c.askEachTime(reason, s.expansions[0])
	}
}

// onlyLeadsOn spares the `cd sub &&` and `|| true` that models put round a command.
func (c *check) onlyLeadsOn(s *script, p *part) bool {
	idle := func(p *part) bool {
		if len(p.env) > 0 || !p.known() {
			return false
		}
		if len(p.words) == 2 && p.words[0].text == "cd" && p.words[1].kind == literal && !p.words[1].isFlag() {
			paths, known := c.places(s, p.words[1])
			// Outside the sandbox, a grant is for the command in the folder that was shown.
			return known && !slices.ContainsFunc(paths, func(path string) bool {
				return !c.inside(path) || c.access.Unsandboxed && path != c.dir
			})
		}
		return len(p.words) == 1 && (p.words[0].text == "true" || p.words[0].text == ":")
	}
	return idle(p) && slices.ContainsFunc(s.parts, func(other *part) bool { return !other.transparent && !idle(other) })
}

// coversPart matches allow rules. A rule for a wrapper covers the command inside
// only if it spells that command's name: shell(sudo apt *) does, shell(sudo *) does not.
func (c *check) coversPart(p *part) func(Rule) bool {
	return func(rule Rule) bool {
		if rule.bare() || rule.family != unsandboxed && (rule.family != commands || c.access.Unsandboxed) {
			return false
		}
		at := 0
		for inner := p; inner.outer != nil; inner = inner.outer {
			if at += inner.at; rule.command.literalWords() > at && rule.command.covers(inner.outer) {
				return true
			}
		}
		return rule.command.covers(p)
	}
}

// commandGrant writes the rule for this part and no other. A part that is not known word for word has none.
func (c *check) commandGrant(p *part) string {
	for inner := p; inner.outer != nil; inner = inner.outer {
		if !inner.outer.transparent {
			p = inner.outer
		}
	}
	var texts []string
	for _, w := range slices.Concat(p.env, p.words) {
		if w.kind != literal {
			return ""
		}
		texts = append(texts, w.quoted())
	}
	if c.access.Unsandboxed {
		return "unsandboxed(" + strings.Join(texts, " ") + ")"
	}
	return "shell(" + strings.Join(texts, " ") + ")"
}
