package policy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
)

// A Charter is what some work could do at one moment, kept for work that it leaves for later. It is stored as JSON.
type Charter struct {
	// Origins are those that had a say in it, its starter first.
	Origins []Origin `json:"origins"`
	Mode    Mode     `json:"mode"`
	// Allow, Granted, Ask and Deny are those of the files. They count only while the files still allow as much.
	Allow   []string `json:"allow,omitempty"`
	Granted []string `json:"granted,omitempty"`
	Ask     []string `json:"ask,omitempty"`
	Deny    []string `json:"deny,omitempty"`
	// Given holds the rules of --allow, which no file has.
	Given           []string               `json:"given,omitempty"`
	Shared          []string               `json:"shared,omitempty"`
	Hidden          []string               `json:"hidden,omitempty"`
	Blocked         map[string]config.List `json:"blocked,omitempty"`
	Allowlist       map[string]config.List `json:"allowlist,omitempty"`
	CommandsUnasked bool                   `json:"commandsUnasked,omitempty"`
	Exposure        exposure.Record        `json:"exposure,omitzero"`
}

// Charter returns what r and all its starters allow. r must not hold grants that end with a task.
func (r *Rights) Charter() Charter {
	c := Charter{
		Mode: cmp.Or(r.Mode, ModeAuto), Shared: r.Shared, Hidden: r.Hidden, CommandsUnasked: r.CommandsUnasked, Exposure: r.Exposure.Summary(),
		Allow: textsOf(r.Rules.Allow), Granted: textsOf(r.Rules.Granted), Ask: textsOf(r.Rules.Ask), Deny: textsOf(r.Rules.Deny),
		Blocked: r.Tools.Blocked, Allowlist: r.Tools.Allowlist,
	}
	if r.Plan {
		c.Mode = ModeReadonly
	}
	if r.Origin != Schedule && r.Origin != Delegate {
		c.Origins = []Origin{r.Origin}
	}
	if r.Parent != nil {
		return c.Within(r.Parent.Charter())
	}
	return c
}

// Within returns c with no right that limit lacks.
func (c Charter) Within(limit Charter) Charter {
	c.Mode, _ = narrowMode(c.Mode, limit.Mode)
	c.Origins, c.Ask, c.Deny, c.Hidden = union(c.Origins, limit.Origins), union(c.Ask, limit.Ask), union(c.Deny, limit.Deny), union(c.Hidden, limit.Hidden)
	c.Allow, c.Granted, c.Given = common(c.Allow, limit.Allow), common(c.Granted, limit.Granted), common(c.Given, limit.Given)
	c.Shared, c.CommandsUnasked = commonFolders(c.Shared, limit.Shared), c.CommandsUnasked && limit.CommandsUnasked
	c.Blocked = addBlocked(c.Blocked, limit.Blocked)
	c.Allowlist, _ = narrowAllowlist(c.Allowlist, limit.Allowlist)
	switch {
	case c.Exposure.Source == "":
		c.Exposure = limit.Exposure
	case limit.Exposure.Source != "":
		c.Exposure.Hosts = common(c.Exposure.Hosts, limit.Exposure.Hosts)
	}
	return c
}

// Covers names a right that other has and c lacks, or returns nil if there is none. Rules are compared as they are written.
func (c Charter) Covers(other Charter) error {
	if _, narrower := narrowMode(c.Mode, other.Mode); !narrower {
		return fmt.Errorf("its approval mode is %s, not %s", other.Mode, c.Mode)
	}
	if c.Exposure.Source != "" && (other.Exposure.Source == "" || len(beyond(other.Exposure.Hosts, c.Exposure.Hosts)) > 0) {
		return errors.New("it is not held back as this work is, which has read untrusted text")
	}
	limited := slices.DeleteFunc(beyond(c.Origins, other.Origins), func(o Origin) bool { return o == Terminal })
	if len(limited) > 0 || other.CommandsUnasked && !c.CommandsUnasked && slices.Contains(c.Origins, TelegramAdminDM) {
		return fmt.Errorf("it is not held back as work from %s is", cmp.Or(append(limited, TelegramAdminDM)...))
	}
	held := slices.Concat(c.Granted, c.Given)
	if rules := append(beyond(slices.Concat(other.Granted, other.Given), held), beyond(other.Allow, slices.Concat(held, c.Allow))...); len(rules) > 0 {
		return errors.New("it is allowed " + strings.Join(rules, ", "))
	}
	if rules := append(beyond(c.Deny, other.Deny), beyond(c.Ask, slices.Concat(other.Ask, other.Deny))...); len(rules) > 0 {
		return errors.New("it is not bound by the rule " + rules[0])
	}
	if folders := beyond(other.Shared, commonFolders(other.Shared, c.Shared)); len(folders) > 0 {
		return errors.New("it may use the folder " + folders[0])
	}
	if name := c.lacksToolOf(other); name != "" {
		return errors.New("it may use " + name)
	}
	return nil
}

// lacksToolOf tries every tool that a policy of either names, and one that stands for all the rest.
func (c Charter) lacksToolOf(other Charter) string {
	names := []string{"other tools"}
	for _, charter := range []Charter{c, other} {
		for name := range charter.Blocked {
			names = append(names, name)
		}
		for _, listed := range charter.Allowlist {
			names = append(names, listed...)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		if name != "*" && other.mayUse(name) && !c.mayUse(name) {
			return name
		}
	}
	return ""
}

func (c Charter) mayUse(name string) bool {
	refused := func(o Origin) bool { return ToolPolicies{c.Blocked, c.Allowlist}.refusal(o, name) != "" }
	return !refused(Schedule) && !slices.ContainsFunc(c.Origins, refused)
}

// Holds reports whether a rule, as it is written, is among those that c allows.
func (c Charter) Holds(rule Rule) bool {
	return slices.Contains(slices.Concat(c.Allow, c.Granted, c.Given), rule.text)
}

// Bind returns the rights of a job's run. now is what the files and settings allow at present, and answered holds the "always"
// answers to that job's own questions. A call has to pass both now and c, for each origin. The rules of Given are left to WithGrants.
func (c Charter) Bind(now Rights, answered []Rule) *Rights {
	now.Shared, now.Hidden, now.Owner = commonFolders(now.Shared, c.Shared), union(now.Hidden, c.Hidden), false
	then := now
	then.Mode, then.CommandsUnasked, then.Tools = c.Mode, c.CommandsUnasked, ToolPolicies{c.Blocked, c.Allowlist}
	then.Rules = Rules{}
	parse := func(texts []string) []Rule {
		rules, err := ParseRules(texts, nil)
		then.Rules.Broken = cmp.Or(then.Rules.Broken, err)
		for i := range rules {
			rules[i].source = "as when the job was made"
		}
		return rules
	}
	// A rule that the files still have is taken from there, with its line.
	then.Rules.Ask, then.Rules.Deny = slices.Concat(now.Rules.Ask, without(parse(c.Ask), now.Rules.Ask)), parse(c.Deny)
	then.Rules.Allow, then.Rules.Granted = parse(c.Allow), append(parse(c.Granted), answered...)

	var chain *Rights
	for _, origin := range slices.Backward(append([]Origin{Schedule}, c.Origins...)) {
		for _, rights := range []Rights{then, now} {
			rights.Origin, rights.Parent = origin, chain
			chain = &rights
		}
	}
	return chain
}

// Words says in short what sets c apart.
func (c Charter) Words() string {
	var origins []string
	for _, origin := range c.Origins {
		origins = append(origins, string(origin))
	}
	words := []string{"approval " + string(c.Mode), "as from " + strings.Join(origins, " and ")}
	if len(c.Given) > 0 {
		words = append(words, "allowed "+strings.Join(c.Given, ", "))
	}
	if c.Exposure.Source != "" {
		words = append(words, "after untrusted text ("+c.Exposure.Source+")")
	}
	return strings.Join(words, "; ")
}

func textsOf(rules []Rule) (texts []string) {
	for _, rule := range rules {
		texts = appendNew(texts, rule.text)
	}
	return texts
}

// beyond returns the items of list that others lacks.
func beyond[T comparable](list, others []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return slices.Contains(others, item) })
}

func union[T comparable](a, b []T) []T { return slices.Concat(a, beyond(b, a)) }

func common(a, b []string) []string { return beyond(a, beyond(a, b)) }

// commonFolders returns the folders of either list that lie in one of the other.
func commonFolders(a, b []string) []string {
	inside := func(folders, others []string) []string {
		return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
			return !slices.ContainsFunc(others, func(other string) bool { return tool.Within(other, folder) })
		})
	}
	return union(inside(a, b), inside(b, a))
}
