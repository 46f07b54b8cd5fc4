package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// A family is the tools that do the same thing to a path or a command. A rule
// about one of them holds for all, or a model would simply take the next.
type family int

const (
	single family = iota
	reads
	writes
	commands
	unsandboxed
	hosts
	programs
)

func familyOf(name string) family {
	switch name {
	case "file_read", "grep_search", "glob_find", "list_directory", "codebase_map":
		return reads
	case "file_write", "file_edit", "file_patch", "batch_edit":
		return writes
	case "shell", "background_run":
		return commands
	case "unsandboxed":
		return unsandboxed
	case webRule, "web_fetch", "web_crawl", "browser_action", "transcribe_url":
		return hosts
	case desktopRule, "desktop_click", "desktop_type", "desktop_key", "desktop_scroll", "desktop_drag", "desktop_window":
		return programs
	}
	return single
}

// A Rule names calls: a tool, and perhaps a pattern for its path, command, host or program.
type Rule struct {
	text, tool string
	family     family
	path, host string
	program    string
	command    commandPattern
	// source is the file and line that the rule was read from, if any.
	source string
}

// ParseRule reads a rule of permissions.toml or --allow, such as shell(make build *).
func ParseRule(text string) (Rule, error) {
	rule, err := parseRule(strings.TrimSpace(text))
	if err != nil {
		return Rule{}, fmt.Errorf("bad rule %q: %w", text, err)
	}
	return rule, nil
}

func parseRule(text string) (rule Rule, err error) {
	name, rest, hasArgument := strings.Cut(text, "(")
	name = strings.TrimSpace(name)
	argument, closed := strings.CutSuffix(rest, ")")
	argument = strings.TrimSpace(argument)
	rule = Rule{text: text, tool: name, family: familyOf(name)}
	switch {
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) && r != '-' && r != '.' }):
		err = errors.New("write TOOL or TOOL(PATTERN), such as shell(make build *) or file_write(docs/**)")
	case hasArgument && !closed:
		err = errors.New("it lacks its closing bracket")
	case rule.family == unsandboxed && argument == "", rule.family == commands && argument == "unsandboxed":
		err = errors.New("name the command that may leave the sandbox, as in unsandboxed(git push)")
	case !hasArgument:
	case name == networkRule || name == memoryRule:
		err = errors.New("write it without brackets")
	case argument == "":
		err = errors.New("the brackets are empty; leave them out to name every call")
	case rule.family == commands || rule.family == unsandboxed:
		rule.command, err = parseCommandPattern(argument)
	case rule.family == hosts:
		rule.host, err = parseHost(argument)
	case rule.family == programs:
		rule.program = tool.ProgramName(argument)
	default:
		rule.path, err = parsePathPattern(argument)
	}
	return rule, err
}

// String returns the rule as it is written.
func (r Rule) String() string { return r.text }

func (r Rule) equal(other Rule) bool { return r.text == other.text }

func (r Rule) bare() bool {
	return r.path == "" && r.host == "" && r.program == "" && r.command.empty()
}

// exact reports whether the rule names one command or one path.
func (r Rule) exact() bool {
	if r.path != "" {
		return literalPrefix(r.path) == unescape(r.path)
	}
	return !r.bare() && r.command.literalWords() == len(r.command.words) && !r.command.rest
}

// headsFamily is true of the three names that stand for their family even with no argument.
func (r Rule) headsFamily() bool {
	return r.tool == "file_read" || r.tool == "file_write" || r.tool == "shell"
}

// restricts reports whether a bare deny or ask rule is about this call.
func (r Rule) restricts(spec tool.Spec, access tool.Access) bool {
	switch r.tool {
	case spec.Name:
		return true
	case "file_read":
		return len(access.Reads) > 0 || familyOf(spec.Name) == reads
	case "file_write":
		return len(access.Writes) > 0 || spec.Effect == tool.Write
	case "shell":
		return runs(spec, access) || access.Terminal
	case desktopRule:
		return spec.Effect == tool.Input
	case webRule:
		return spec.Effect == tool.Web
	case networkRule:
		return access.Network && !runs(spec, access)
	case memoryRule:
		return spec.Group == tool.MemoryGroup && strings.HasPrefix(spec.Name, "memory_")
	}
	return false
}

func (r Rule) describe() string {
	if r.source == "" {
		return "the rule " + r.text
	}
	return fmt.Sprintf("the rule %s (%s)", r.text, r.source)
}

func (r Rule) denies(what string) string {
	return fmt.Sprintf("%s is denied by %s; do not look for a way round it", what, r.describe())
}

func (r Rule) asks() string { return r.describe() + " asks first" }

// Rules are the rules in force, from all their sources.
type Rules struct {
	Deny, Ask, Allow []Rule
	// Granted holds the owner's "always" answers and --allow flags. Unlike an allow
	// rule, a grant settles an ask rule, if it is exact or is that very rule.
	Granted []Rule
	// Broken is why a file of rules could not be read. While it is set, no tool runs.
	Broken error
	// Notices tell the user what was ignored, and how to make it count.
	Notices []string
}

func (r *Rules) allow(covers func(Rule) bool) bool {
	return slices.ContainsFunc(r.Allow, covers) || slices.ContainsFunc(r.Granted, covers)
}

func (r *Rules) settle(asking Rule, covers func(Rule) bool) bool {
	return slices.ContainsFunc(r.Granted, func(grant Rule) bool {
		return (grant.exact() || grant.equal(asking)) && covers(grant)
	})
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}
