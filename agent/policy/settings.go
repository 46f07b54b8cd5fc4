package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
)

// The gate's settings.
var (
	Approval = config.Enum("approval", ModeAuto, "Whether writes and commands run, ask first or are refused.",
		ModeAuto, ModeAsk, ModeReadonly).Narrowing(narrowMode)
	BlockedTools = config.JSON("toolPolicies.blockedTools", map[string]config.List(nil),
		`Tools, each with the origins that may not use it, or "*".`).
		Check(checkBlocked).Merging(addBlocked).Narrowing(narrowBlocked)
	ContextAllowlist = config.JSON("toolPolicies.contextAllowlist", map[string]config.List(nil),
		"Origins, each with the only tools that it may use.").
		Check(checkAllowlist).Narrowing(narrowAllowlist)
)

// Settings lists the gate's settings, for the schema.
func Settings() []config.Setting {
	return []config.Setting{Approval, BlockedTools, ContextAllowlist, project.SharedFolders}
}

// ToolPolicies takes tools away from origins. It never gives more than the rights table does.
type ToolPolicies struct {
	// Blocked maps a tool to origins or "*". Allowlist maps an origin to its only tools.
	Blocked, Allowlist map[string]config.List
}

// ToolPoliciesOf reads the two toolPolicies keys.
func ToolPoliciesOf(v *config.Values) ToolPolicies {
	return ToolPolicies{BlockedTools.Get(v), ContextAllowlist.Get(v)}
}

// refusal returns why origin may not use a tool, or "".
func (p ToolPolicies) refusal(origin Origin, name string) string {
	if blocked := p.Blocked[name]; slices.Contains(blocked, "*") || slices.Contains(blocked, string(origin)) {
		return fmt.Sprintf("%s is blocked for %s by the setting %s", name, origin, BlockedTools.Name())
	}
	// These three only end a turn or lead to other tools, each of which is judged itself.
	if name == "task_complete" || name == "explore_tools" || name == "use_tool" {
		return ""
	}
	listed, limited := p.Allowlist[string(origin)]
	if (limited || origin == MCP) && !slices.Contains(listed, name) && !slices.Contains(listed, "*") {
		return fmt.Sprintf("%s is not listed for %s in the setting %s", name, origin, ContextAllowlist.Name())
	}
	return ""
}

func narrowMode(current, proposed Mode) (Mode, bool) {
	order := []Mode{ModeAuto, ModeAsk, ModeReadonly}
	if slices.Index(order, proposed) < slices.Index(order, current) {
		return current, false
	}
	return proposed, true
}

func checkBlocked(blocked map[string]config.List) error {
	for _, origins := range blocked {
		for _, origin := range origins {
			if _, err := ParseOrigin(origin); err != nil && origin != "*" {
				return err
			}
		}
	}
	return nil
}

func addBlocked(below, above map[string]config.List) map[string]config.List {
	sum := map[string]config.List{}
	maps.Copy(sum, below)
	for name, origins := range above {
		sum[name] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(sum[name], origins))))
	}
	return sum
}

func narrowBlocked(current, proposed map[string]config.List) (map[string]config.List, bool) {
	return addBlocked(current, proposed), true
}

func checkAllowlist(allowlist map[string]config.List) error {
	for origin := range allowlist {
		if _, err := ParseOrigin(origin); err != nil {
			return err
		}
	}
	return nil
}

// narrowAllowlist keeps the tools that both lists have. An origin with no list has all tools, except mcp, which has none.
func narrowAllowlist(current, proposed map[string]config.List) (map[string]config.List, bool) {
	narrowed, whole := map[string]config.List{}, true
	maps.Copy(narrowed, current)
	for origin, tools := range proposed {
		have, limited := current[origin]
		switch {
		case !limited && origin != string(MCP), slices.Contains(have, "*"):
			narrowed[origin] = tools
		case slices.Contains(tools, "*"):
			whole = false
		default:
			narrowed[origin] = slices.DeleteFunc(slices.Clone(tools), func(name string) bool { return !slices.Contains(have, name) })
			whole = whole && len(narrowed[origin]) == len(tools)
		}
	}
	return narrowed, whole
}
