package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/internal/feature"
)

func (l *Ledger) commands() []feature.Command {
	return []feature.Command{
		{Name: "cost", Doc: "Show the tokens and the cost of this conversation and of all, by model.", Run: l.report("cost", costLines, priceAdvice)},
		{Name: "stats", Doc: "Show the requests, tool calls and time of this conversation and of all.", Run: l.report("stats", statsLines, expAdvice)},
	}
}

// report makes a command that shows the caller's conversation, then all of them, then a footnote.
func (l *Ledger) report(name string, lines func(account) []string, footnote func(account) string) func(context.Context, *feature.Caller, string) (string, error) {
	return func(_ context.Context, c *feature.Caller, args string) (string, error) {
		if args != "" {
			return "", feature.Usagef("/%s takes no arguments; --session ID before it picks another conversation", name)
		}
		var parts []string
		section := func(title string, a account) {
			parts = append(parts, strings.Join(append([]string{title}, lines(a)...), "\n  "))
		}
		all, err := l.account(c, true)
		if err != nil {
			return "", err
		}
		if len(all.spent) == 0 && all.turns == 0 {
			return "No model has been used yet.", nil
		}
		if c.Session != "" {
			this, err := l.account(c, false)
			if err != nil {
				return "", err
			}
			section("This conversation", this)
		}
		section("All conversations", all)
		return strings.TrimSpace(strings.Join(append(parts, footnote(all)), "\n\n")), nil
	}
}

func costLines(a account) []string {
	lines := []string{"Total: " + total(a.spent).money()}
	slices.SortFunc(a.spent, func(x, y spending) int { return cmp.Or(cmp.Compare(y.cost, x.cost), cmp.Compare(y.last, x.last)) })
	for rest := slices.Clone(a.spent); len(rest) > 0; {
		// One model has several tariffs when its price changed source, or some replies had no counts.
		s := rest[0]
		var same []spending
		var bases []string
		rest = slices.DeleteFunc(rest, func(other spending) bool {
			if other.host != s.host || other.model != s.model {
				return false
			}
			if same = append(same, other); !slices.Contains(bases, other.basis()) {
				bases = append(bases, other.basis())
			}
			return true
		})
		one := total(same)
		lines = append(lines,
			fmt.Sprintf("%s %s: %s (%s)", cmp.Or(s.model, "the server's model"), s.place(), one.money(), strings.Join(bases, "; ")),
			"  "+english.Plural(one.requests, "request", "")+", "+one.tokens())
	}
	return lines
}

func (s spending) place() string {
	if s.host == "" {
		return "on oa's own engine"
	}
	return "at " + s.host
}

func (s spending) basis() string {
	if s.source == "" && !s.counted {
		return "no counts to price"
	}
	return cmp.Or(s.source, "no price is known")
}

func priceAdvice(a account) string {
	at := slices.IndexFunc(a.spent, func(s spending) bool { return s.source == "" && s.counted })
	if at < 0 {
		return ""
	}
	return fmt.Sprintf("Give a price, in dollars per million tokens, in the prices setting:\n"+
		`  [{"provider": %q, "model": %q, "input": 1, "output": 3}]`, a.spent[at].host, a.spent[at].model)
}

func statsLines(a account) []string {
	sum := total(a.spent)
	var calls toolUse
	var tools []string
	slices.SortFunc(a.tools, func(x, y toolUse) int { return cmp.Or(cmp.Compare(y.calls, x.calls), cmp.Compare(x.name, y.name)) })
	for i, use := range a.tools {
		calls.calls, calls.failed = calls.calls+use.calls, calls.failed+use.failed
		if i < maxToolsShown {
			tools = append(tools, "            "+use.name+" "+use.count())
		}
	}
	exp := "unknown"
	if times, ok := a.exp(); ok {
		exp = fmt.Sprintf("%.1fx (%s for an expert)", times, duration(a.expertTime()))
	}
	return slices.Concat([]string{
		"Turns       " + number(a.turns),
		"Rounds      " + number(a.rounds),
		"Requests    " + number(sum.requests),
		"Tokens      " + sum.tokens(),
		"Cost        " + sum.money(),
		"Working     " + duration(a.working),
		"Exp         " + exp,
		"Tool calls  " + calls.count(),
	}, tools)
}

const maxToolsShown = 8

func expAdvice(account) string { return "Exp is an estimate from a table of seconds per tool." }

func (u toolUse) count() string {
	if u.failed == 0 {
		return number(u.calls)
	}
	return number(u.calls) + " (" + number(u.failed) + " failed)"
}

func (s sum) tokens() string {
	if s.uncounted > 0 && s.uncounted == s.requests {
		return "unknown: the server gives no counts"
	}
	text := number(s.input) + " in"
	if s.cached > 0 {
		text += " (" + number(s.cached) + " cached)"
	}
	text += ", " + number(s.output) + " out"
	if s.estimated > 0 {
		text += "; " + english.Plural(s.estimated, "reply", "replies") + " broken off and estimated"
	}
	if s.uncounted > 0 {
		text += "; unknown for " + english.Plural(s.uncounted, "request", "")
	}
	return text
}

func (s sum) money() string {
	switch {
	case s.unpriced > 0 && s.cost == 0:
		return "unknown"
	case s.unpriced > 0:
		return "unknown; the known part is " + dollars(s.cost)
	}
	return dollars(s.cost)
}

func dollars(amount float64) string {
	switch {
	case amount == 0 || amount >= 1:
		return fmt.Sprintf("$%.2f", amount)
	case amount < 0.0001:
		return "under $0.0001"
	}
	return fmt.Sprintf("$%.4f", amount)
}

func number(n int) string { return humanize.Comma(int64(n)) }

func duration(d time.Duration) string {
	if d < 10*time.Second {
		return d.Round(time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}
