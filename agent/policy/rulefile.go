package policy

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/suggest"
)

// A ruleFile is one permissions.toml.
type ruleFile struct{ allow, ask, deny []Rule }

// parseRuleFile reads three lists of rules and nothing else. Its errors are of type *config.Error.
func parseRuleFile(path string, data []byte, tools []string) (ruleFile, error) {
	// With a no-break space in it, a deny rule would deny nothing.
	text := bytes.ReplaceAll(statefile.Text(data), []byte("\u00a0"), []byte(" "))
	if toml.Unmarshal(text, &struct{}{}) != nil && toml.Unmarshal(statefile.Pasted(text), &struct{}{}) == nil {
		text = statefile.Pasted(text)
	}
	fail := func(line int, format string, args ...any) (ruleFile, error) {
		return ruleFile{}, &config.Error{File: path, Line: line, Message: fmt.Sprintf(format, args...)}
	}
	// The decoder checks the syntax. Only the parser below it knows each rule's line.
	if err := toml.Unmarshal(text, &struct{}{}); err != nil {
		line := 1
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = located.Position()
		}
		return fail(line, "not valid TOML: %v", err)
	}
	lineOf := func(node *unstable.Node) int { return 1 + bytes.Count(text[:node.Raw.Offset], []byte("\n")) }

	var file ruleFile
	lists := map[string]*[]Rule{"allow": &file.allow, "ask": &file.ask, "deny": &file.deny}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		key := expression.Key()
		key.Next()
		name, line := string(key.Node().Data), lineOf(key.Node())
		list := lists[name]
		if list == nil {
			return fail(line, "unknown key %q: the file holds only the lists allow, ask and deny%s", name, suggest.Hint(name, []string{"allow", "ask", "deny"}))
		}
		if expression.Kind != unstable.KeyValue || !key.IsLast() || expression.Value().Kind != unstable.Array {
			return fail(line, `%s must be a list of rules, as in %[1]s = ["shell(git push *)"]`, name)
		}
		for items := expression.Value().Children(); items.Next(); {
			item := items.Node()
			if item.Kind != unstable.String {
				return fail(line, "each rule of %s must be text in quotes", name)
			}
			if raw := text[item.Raw.Offset:][:item.Raw.Length]; bytes.ContainsAny(item.Data, "\b\f\n\r\t") && bytes.Contains(raw, []byte(`\`)) && !bytes.HasPrefix(item.Data, []byte("shell(")) {
				return fail(lineOf(item), `in "double quotes" \t and \n mean a tab and a line break; write the path with /`)
			}
			rule, err := parseRuleFor(string(item.Data), tools)
			if err != nil {
				return fail(lineOf(item), "%v", err)
			}
			rule.source = fmt.Sprintf("%s:%d", path, lineOf(item))
			*list = append(*list, rule)
		}
	}
	return file, nil
}

// parseRuleFor also checks the tool's name, since a misspelt deny rule would deny
// nothing. A bare name that is near to none may be a tool of an extension that is off.
func parseRuleFor(text string, tools []string) (Rule, error) {
	rule, err := ParseRule(text)
	if err != nil || len(tools) == 0 || rule.family != single || rule.tool == networkRule || rule.tool == memoryRule || slices.Contains(tools, rule.tool) {
		return rule, err
	}
	names := append(slices.Clone(tools), "unsandboxed", desktopRule, networkRule, memoryRule)
	if _, distance := suggest.Nearest(rule.tool, names); distance <= 2 || !rule.bare() {
		return Rule{}, fmt.Errorf("bad rule %q: `oa tool` lists no tool %q%s", text, rule.tool, suggest.Hint(rule.tool, names))
	}
	return rule, nil
}

// ParseRules reads the values of --allow. tools, if given, are the names that exist. Its errors are of type *config.Error.
func ParseRules(texts, tools []string) ([]Rule, error) {
	rules := make([]Rule, len(texts))
	for i, text := range texts {
		var err error
		if rules[i], err = parseRuleFor(text, tools); err != nil {
			return nil, &config.Error{File: "--allow", Message: err.Error()}
		}
	}
	return rules, nil
}
