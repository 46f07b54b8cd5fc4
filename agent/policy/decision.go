package policy

import (
	"slices"
	"strings"
)

// A Verdict is the gate's answer. The zero value refuses.
type Verdict int

// The verdicts, strictest first.
const (
	Deny Verdict = iota
	Ask
	Allow
)

func (v Verdict) String() string { return [...]string{"deny", "ask", "allow"}[v] }

// A Decision is a Verdict with what the model and the user need to know of it.
type Decision struct {
	Verdict Verdict
	// Reason says why the call is refused or asks, with no full stop.
	Reason string
	// Uncovered lists the commands and paths that the question is about.
	Uncovered []string
	// Grants are the narrowest rules that would let this call run unasked: what
	// the answer "always" saves. Without them, the only yes is for this once.
	Grants []Rule
	// LeavesSandbox is set on a question about a command that would run outside the sandbox.
	LeavesSandbox bool
	// ForTask and ForConversation are the rules that a plain yes leaves in force for that long.
	ForTask, ForConversation []Rule

	// flags are Grants or, failing those, wider rules that the user may choose to give.
	flags []Rule
}

// Flags returns the arguments that let the call run where nobody can be asked,
// quoted for a shell: --allow 'shell(make build)'. It is "" when no rule can.
func (d Decision) Flags() string {
	words := make([]string, len(d.flags))
	for i, rule := range d.flags {
		words[i] = "--allow " + singleQuote(rule.String())
	}
	return strings.Join(words, " ")
}

// MayApprove reports whether a yes from this origin counts. Anyone in earshot can
// speak, so without voice.approve a voice neither grants for good nor opens the sandbox.
func (d Decision) MayApprove(by Origin, always, voiceApproves bool) bool {
	if d.Verdict != Ask || always && len(d.Grants) == 0 {
		return false
	}
	if by == Voice {
		return voiceApproves || !always && !d.LeavesSandbox
	}
	return by.InPerson()
}

// A judgement gathers the objections to one call. The first refusal is final.
type judgement struct {
	refusal   string
	reasons   []string
	uncovered []string
	grants    []Rule

	forTask, forConversation []Rule
}

func (j *judgement) deny(reason string) {
	if j.refusal == "" {
		j.refusal = reason
	}
}

// ask records a question about part, and the text of a rule that would settle it, if there is one.
func (j *judgement) ask(reason, part, grant string) {
	j.reasons, j.uncovered = appendNew(j.reasons, reason), appendNew(j.uncovered, part)
	rule, err := ParseRule(grant)
	if err == nil && !slices.ContainsFunc(j.grants, rule.equal) {
		j.grants = append(j.grants, rule)
	}
}

func (j *judgement) allows() bool { return j.refusal == "" && len(j.reasons) == 0 }

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
