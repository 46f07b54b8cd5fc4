package daemon

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
)

func (d *daemon) settingCommands() []command {
	return []command{
		{"config", "[KEY [VALUE] | unset KEY] [--local]", "Show the settings, or save one.", d.config},
		{"approvals", "[auto | ask | readonly] [--local] | forget RULE", "Set the approval mode; alone, show it with your \"always\" answers.", d.approvals},
	}
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	return text[:end], strings.TrimSpace(text[end:])
}

// cutLocal takes --local from either end of a text whose middle may be JSON.
func cutLocal(text string) (rest string, local bool) {
	padded := " " + text + " "
	rest = strings.TrimSuffix(strings.TrimPrefix(padded, " --local "), " --local ")
	return strings.TrimSpace(rest), rest != padded
}

func (d *daemon) config(_ context.Context, o order, args string) (response, error) {
	c := o.caller
	args, local := cutLocal(args)
	// The words of `oa config` work here too.
	verb, rest := cutWord(args)
	if slices.Contains([]string{"list", "get", "set", "unset"}, verb) {
		var also bool
		args, also = cutLocal(rest)
		local = local || also
	}
	key, value := cutWord(args)
	switch {
	case key == "" && verb != "set" && verb != "unset":
		var rows [][]string
		for _, item := range c.Settings.List() {
			rows = append(rows, []string{item.Key, strings.TrimSpace(fmt.Sprintf("%s  (%s)", item.Value, item.Source))})
		}
		return response{text: table(rows)}, nil
	case key == "", verb == "set" && value == "", (verb == "get" || verb == "unset") && value != "":
		return response{}, feature.Usagef("usage: /config KEY to show a setting, /config KEY VALUE to save it, /config unset KEY to remove it")
	case verb == "unset":
		err := c.Schema.Unset(c.Target(local), key)
		return response{text: "Removed. " + d.inForce(c, key)}, err
	case value == "":
		item, err := c.Settings.Lookup(key)
		return response{text: fmt.Sprintf("%s\n%s\nType: %s. Default: %q.", d.inForce(c, key), item.Doc, item.Type, item.Default)}, err
	}
	if err := models.Save(c, c.Target(local), key, unquote(value)); err != nil {
		return response{}, err
	}
	if d.forgetOverrides(o, key); key == policy.Approval.Name() {
		d.tellGate(o)
	}
	return response{text: c.Report(key, local, "Saved. "+d.inForce(c, key))}, nil
}

func unquote(value string) string {
	if n := len(value); n >= 2 && value[0] == value[n-1] && strings.ContainsRune(`"'`, rune(value[0])) {
		return value[1 : n-1]
	}
	return value
}

func (*daemon) inForce(c *feature.Caller, key string) string {
	now, err := c.Current()
	if err != nil {
		return ""
	}
	item, err := now.Lookup(key)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s is %q (%s).", item.Key, item.Value, item.Source)
}

func table(rows [][]string) string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(out, strings.Join(row, "\t"))
	}
	_ = out.Flush()
	return strings.TrimRight(text.String(), "\n")
}

// tellGate gives a running turn the mode that its owner has just chosen in its own conversation, even a wider one.
func (d *daemon) tellGate(o order) {
	c := o.caller
	if now, err := c.Current(); err == nil && o.Session != "" {
		d.gates.tell(c.Session, c.Project.Root, policy.Approval.Get(now))
	}
}

func (d *daemon) approvals(_ context.Context, o order, text string) (response, error) {
	c := o.caller
	grants := policy.GrantsFor(d.home, c.Project.Root)
	saved, err := grants.List()
	if err != nil {
		return response{}, err
	}
	if rule, ok := strings.CutPrefix(text, "forget "); ok {
		at := slices.IndexFunc(saved, func(r policy.Rule) bool { return r.String() == strings.TrimSpace(rule) })
		if at < 0 {
			return response{}, feature.Usagef("%s is not among your \"always\" answers here; `oa /approvals` lists them", rule)
		}
		return response{text: "oa will ask again."}, grants.Remove(saved[at])
	}
	args, err := feature.ParseArgs(text)
	if err != nil {
		return response{}, err
	}
	if mode := strings.Join(args.Words, " "); mode != "" {
		if err := c.Schema.Set(c.Target(args.Local), policy.Approval.Name(), mode); err != nil {
			return response{}, err
		}
		d.forgetOverrides(o, policy.Approval.Name())
		d.tellGate(o)
		if args.Local {
			mode += " in this project"
		}
		return response{text: c.Report(policy.Approval.Name(), args.Local, "The approval mode is now "+mode+".")}, nil
	}
	lines := []string{fmt.Sprintf("The approval mode is %s (%s).", policy.Approval.Get(c.Settings), policy.Approval.Source(c.Settings))}
	for _, rule := range saved {
		lines = append(lines, "Always allowed here: "+rule.String())
	}
	return response{text: strings.Join(lines, "\n")}, nil
}
