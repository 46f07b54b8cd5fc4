package outline

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// keepsMeaning reports whether the control does what the query says, given what that leaves out of its name or adds to it.
func (a *account) keepsMeaning() bool {
	if len(a.said) == 0 {
		return true
	}
	unsaid := a.unsaid()
	if len(unsaid) > 0 {
		a.cost += partCost
	}
	if !slices.Contains(a.said[:a.name.lead], true) {
		a.cost += partCost
	}
	if a.reworded && len(unsaid) > 0 && len(a.sources) == 0 || a.negated() {
		return false
	}
	if a.headline() {
		return true
	}
	if slices.ContainsFunc(unsaid, func(w aim.Term) bool {
		return undoings.has(w) && !a.control.holdsValue() || w.Stem == "off" || w.Stem == "out"
	}) {
		return false
	}
	return !a.commands() || a.answers() || a.sameCommand(unsaid)
}

// negated reports whether an unsaid negation bears on what was said.
func (a *account) negated() bool {
	for j, w := range a.name.words {
		if !a.said[j] && (negations.has(w) || strings.HasPrefix(w.Text, "un") && undoings.has(w)) && (slices.Contains(a.said[j:], true) || j < a.name.lead && a.commands()) {
			return true
		}
	}
	return false
}

func (a *account) sameCommand(unsaid []aim.Term) bool {
	verb, end := a.name.words[0], a.name.lead-1
	if !a.said[0] && len(unsaid) > 1 && unsaid[1].Stem == "up" {
		// It belongs to the verb of "Set up" or "Sign up for", and goes unsaid with that.
		unsaid = unsaid[2:]
	}
	if slices.ContainsFunc(unsaid, modifiers.has) || !a.said[end] && wordClass(" in on as ").has(a.name.words[end]) {
		return false
	}
	// What the query adds with no link word is the command's object. It may be the control's own row, or what the name leaves open.
	own := false
	for i, c := range a.sources {
		inRecord := a.setting.record != nil && c.node != nil && a.setting.record.Contains(c.node)
		own = own || inRecord || c.grade == title && i > a.head
		switch object := i < a.head && slices.Contains(a.inName[:i], true); {
		case !object:
		case numeric(a.words[i]) && a.inName[i-1] && a.leavesNumber():
			return false
		case inRecord && c.grade <= detail || a.setting.record != nil && len(a.sources) > 1:
		case verb.Stem == "cancel", len(unsaid) > 0 && !inRecord:
			// Beside "Cancel your subscription?", Cancel is what keeps it.
			return false
		case undoings.has(verb) && c.grade > detail && a.control.Closest((*Node).isDialog) == nil && !inRecord && verb.Stem != "close":
			return false
		}
	}
	if !a.said[0] && deeds.has(verb) {
		// The cart is not "Add to cart", and the kettle not "Buy kettle". The cart button of the kettle is.
		return own
	}
	if a.said[0] && (dismissals.has(verb) || erasures.has(verb)) && !own && !slices.Contains(a.said[1:], true) {
		// "Cancel" is not "Cancel subscription". "Close" is "Close dialog", and "Remove" in the kettle's row is "Remove kettle".
		return !slices.ContainsFunc(unsaid, func(w aim.Term) bool { return !a.restates(w) })
	}
	return true
}

func (a *account) leavesNumber() bool {
	for j, w := range a.name.words {
		if !a.said[j] && numeric(w) && !w.Aside {
			return true
		}
	}
	return false
}

// restates reports whether a word of a command's name says only where the command stands.
func (a *account) restates(w aim.Term) bool {
	if a.name.words[0].Stem == "cancel" {
		return false
	}
	if wordClass(" dialog modal popup banner panel menu window notice notification ").has(w) || erasures.has(a.name.words[0]) && recordNouns.has(w) {
		return true
	}
	return a.setting.record != nil && w.Capital && slices.ContainsFunc(a.setting.clues, func(c clue) bool { return c.grade == title && mentions(c.text, w) })
}
