package outline

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// An account explains the words of a query by one name of one control.
type account struct {
	*query
	control *Node
	name    calling
	setting *setting
	cost    int
	// inName says of each word of the query whether the name has it, and said the reverse.
	inName, said []bool
	// reworded is set if the name fits only by synonyms.
	reworded bool
	// sources has the clue of each word of the query that the setting explains.
	sources map[int]clue
}

func newAccount(q *query, n *Node, name calling) *account {
	a := &account{query: q, control: n, name: name, inName: make([]bool, len(q.words)), said: make([]bool, len(name.words)), reworded: true}
	synonymous := func(want, have []aim.Term) bool { return aim.Synonymous(joined(want), joined(have)) }
	// "Sign in" and "Log in" go as wholes, before their common word is taken.
	a.pair(2, 2, looseCost, func(want, have []aim.Term) bool { return joined(want) != joined(have) && synonymous(want, have) })
	a.pair(1, 1, 0, func(want, have []aim.Term) bool { return want[0].Stem == have[0].Stem })
	a.pair(1, 2, 0, func(want, have []aim.Term) bool {
		return !numeric(have[0]) && want[0].Stem == have[0].Text+have[1].Stem
	})
	a.pair(2, 1, 0, func(want, have []aim.Term) bool {
		return !numeric(want[0]) && want[0].Text+want[1].Stem == have[0].Stem
	})
	a.pair(1, 1, looseCost, func(want, have []aim.Term) bool {
		return n.takesInput() && abbreviates(have[0], want[0]) || !want[0].Capital && want[0].SlipFor(have[0]) && !q.shows(want[0])
	})
	spelt := !a.reworded
	for _, size := range [][2]int{{2, 1}, {1, 2}, {1, 1}} {
		a.pair(size[0], size[1], looseCost, synonymous)
	}
	a.reworded = !spelt
	return a
}

func joined(terms []aim.Term) string {
	if len(terms) == 1 {
		return terms[0].Stem
	}
	return terms[0].Stem + terms[1].Stem
}

// pair marks runs of so many words of the query and of the name that are the same.
func (a *account) pair(wanted, had, cost int, same func(want, have []aim.Term) bool) {
	for i := 0; i+wanted <= len(a.words); i++ {
		for j := 0; j+had <= len(a.said) && !slices.Contains(a.inName[i:i+wanted], true); j++ {
			if !slices.Contains(a.said[j:j+had], true) && same(a.words[i:i+wanted], a.name.words[j:j+had]) {
				a.inName[i], a.inName[i+wanted-1], a.said[j], a.said[j+had-1] = true, true, true, true
				a.cost, a.reworded = a.cost+cost, a.reworded && minor(a.words[i])
			}
		}
	}
}

// named reports whether the head of the query has a telling word of the name, or the kind of a control that has none.
func (a *account) named() bool {
	for i, w := range a.words[:a.head] {
		if len(a.said) == 0 && slices.Contains(a.kinds[i].is, a.control.aimRole()) {
			a.cost += partCost
			return true
		}
		slight := minor(w) || numeric(w) || len(w.Text) == 1 || modifiers.has(w) && a.control.isChoice()
		if a.inName[i] && (!slight || !slices.Contains(a.said[:a.name.lead], false) || numeric(w) && a.control.isChoice()) {
			return true
		}
	}
	return false
}

// unsaid returns the telling words of the name proper that the query leaves out. A count or a price is not telling.
func (a *account) unsaid() (words []aim.Term) {
	for j, w := range a.name.words[:a.name.lead] {
		if !a.said[j] && !minor(w) && !numeric(w) {
			words = append(words, w)
		}
	}
	return words
}

func (a *account) commands() bool { return !a.control.takesInput() && !a.control.isChoice() }

// explainRest accounts for the words that are not in the name.
func (a *account) explainRest() bool {
	a.sources = map[int]clue{}
	a.findClues()
	unknown := 0
	for i, w := range a.words {
		_, placed := a.sources[i]
		kind, isKind := a.kinds[i]
		role := a.control.aimRole()
		switch {
		case a.inName[i] || placed || a.idle(i):
		case slices.Contains(kind.is, role):
		case slices.Contains(kind.like, role) || isKind && a.control.Role == Clickable && !slices.Contains(kind.is, aim.Field):
			a.cost += looseCost
		case a.opens(i):
			a.cost += verbCost
		case (recordNouns.has(w) || classNouns.has(w) && i > a.head) && a.besidePlace(i):
			a.cost += classCost
		case classNouns.has(w) && a.takesClass(i):
			a.cost += classCost
		case !isKind && unknown == 0 && a.takesUnknown(i):
			unknown++
			a.cost += unknownCost
		default:
			return false
		}
	}
	return len(a.said) > 0 || len(a.sources) > 0
}

// idle is true of grammar. "In" is none at the end of "sign in", nor "to" at the start of "to date".
func (a *account) idle(i int) bool {
	w := a.words[i]
	if !linkWords.has(w) {
		// "Plan A" and "row A 12" have no article.
		return idleWords.has(w) && !(w.Text == "a" && i > 0 && (w.Capital || i == len(a.words)-1))
	}
	_, beforeKind := a.kinds[i+1]
	return i < len(a.words)-1 && !(beforeKind && i == len(a.words)-2) && (i > 0 || w.Text != "to" && w.Text != "from")
}

// opens is true of a verb such as "click" at the start. Written as a name is, "Open" before a button's name is another button.
func (a *account) opens(i int) bool {
	return approaches.has(a.words[i]) && !slices.ContainsFunc(a.words[:i], func(w aim.Term) bool { return !minor(w) }) && (len(a.unsaid()) == 0 || !a.isCommand(a.words[i]))
}

// besidePlace reports whether a word goes with one that the setting explains: "the Oslo post", "order 12", "the row of Alice".
func (a *account) besidePlace(i int) bool {
	for _, step := range []int{-1, 1} {
		j := i + step
		for j > 0 && j < len(a.words)-1 && step > 0 && minor(a.words[j]) {
			j += step
		}
		if _, ok := a.sources[j]; ok {
			return true
		}
	}
	return i > a.head && a.control.Closest((*Node).isDialog) != nil && wordClass(" dialog modal popup ").has(a.words[i])
}

// takesClass reports whether a noun such as "filter" can be the sort of thing that the control is, and not another object or control.
func (a *account) takesClass(i int) bool {
	if !a.commands() {
		return a.control.isChoice() || len(a.unsaid()) == 0 && i > 0
	}
	return len(a.unsaid()) == 0 && !undoings.has(a.name.words[0]) && (a.setting.record == nil || !a.isCommand(a.words[i]))
}

// takesUnknown reports whether a word that is nowhere on the page can be a common noun that follows a name said in full.
// That is so after a value, and after an answer. After any other command it may be another object.
func (a *account) takesUnknown(i int) bool {
	w := a.words[i]
	if i == 0 || i >= a.head || !a.inName[i-1] || w.Capital || numeric(w) || negations.has(w) || modifiers.has(w) || undoings.has(w) || a.shows(w) {
		return false
	}
	return a.control.isChoice() && len(a.unsaid()) == 0 && !undoings.has(a.name.words[0]) && !deeds.has(a.name.words[0]) || len(a.sources) == 0 && a.answers()
}

// answers is true of "Accept" or "Decline all" in a banner or a dialog.
func (a *account) answers() bool {
	unsaid := a.unsaid()
	if len(a.said) == 0 || !a.said[0] || !answers.has(a.name.words[0]) || len(unsaid) > 1 || len(unsaid) == 1 && unsaid[0].Stem != "all" || len(a.sources) > 1 {
		return false
	}
	for i := range a.sources {
		// "Accept essential" is not "Accept all" beside "Essential only".
		if slices.ContainsFunc(a.things, func(t thing) bool {
			words := wordsOf(t.Name)
			return t.node.Role == Button && slices.Contains(words, "only") && slices.Contains(words, a.words[i].Text) && a.words[i].Text == a.words[i].Stem
		}) {
			return false
		}
	}
	return a.setting.record == nil && a.control.Closest(func(each *Node) bool {
		return each.isDialog() || each.style != nil && (each.style.position == "fixed" || each.style.position == "sticky")
	}) != nil
}

// findClues gives each word that is left the clue that explains it best.
func (a *account) findClues() {
	var open []int
	for i := range a.words {
		if !a.inName[i] && !a.idle(i) && !slices.Contains(a.kinds[i].is, a.control.aimRole()) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		return
	}
	costs := map[int]int{}
	for _, c := range slices.Concat(a.setting.clues, a.tableClues(open)) {
		terms := readTerms(c.text)
		held := slices.DeleteFunc(slices.Clone(open), func(i int) bool { return !a.tells(c, terms, i) })
		cost := int(c.grade)
		if len(slices.DeleteFunc(terms, minor)) > len(held) {
			cost += partCost
		}
		for _, i := range held {
			if old, ok := costs[i]; (!ok || cost < old) && !a.splitsName(i, held, open) {
				costs[i], a.sources[i] = cost, c
			}
		}
	}
	for _, cost := range costs {
		a.cost += cost
	}
}

// tableClues offers the headers of the other columns where a word follows to be their value: "invoice 1042".
func (a *account) tableClues(open []int) (clues []clue) {
	if len(open) > 1 {
		for _, header := range a.control.headerCells() {
			if !a.control.unlabelled() || header.Box.Min.X < a.control.Box.Min.X && header.index() <= 1 {
				clues = append(clues, clue{header.Content(), prose, header})
			}
		}
	}
	return clues
}

// tells reports whether a clue has the ith word. Prose mentions much that a control does not do.
func (a *account) tells(c clue, terms []aim.Term, i int) bool {
	w := a.words[i]
	if c.grade > detail && i < a.head && (undoings.has(w) || negations.has(w) || modifiers.has(w) || i == 0 && deeds.has(w)) {
		return false
	}
	return slices.ContainsFunc(terms, func(t aim.Term) bool {
		return t.Stem == w.Stem || derived(t.Stem, w.Stem) || !w.Capital && len(t.Stem) > 2 && !numeric(w) && aim.Synonymous(t.Stem, w.Stem)
	}) && (c.grade <= detail || !a.claimed(w))
}

// splitsName reports whether a clue has only half of a proper name: "Alice Smith" is not "Alice Jones", whoever else is Smith.
func (a *account) splitsName(i int, held, open []int) bool {
	return slices.ContainsFunc([]int{i - 1, i + 1}, func(j int) bool {
		if !slices.Contains(open, j) || slices.Contains(held, j) {
			return false
		}
		first, second := a.words[min(i, j)], a.words[max(i, j)]
		return min(i, j) > 0 && first.Capital && second.Capital && first.After == " " && first.Text == first.Stem && !a.wholeClue(j) && !a.wholeClue(i) &&
			!recordNouns.has(first) && !recordNouns.has(second)
	})
}

func (a *account) wholeClue(i int) bool {
	return slices.ContainsFunc(a.setting.clues, func(c clue) bool { return strings.EqualFold(c.text, a.words[i].Text) })
}

// claimed reports whether a word is in the title of another row or card, which is then the one that is meant.
func (a *account) claimed(w aim.Term) bool {
	if a.setting.record == nil || recordNouns.has(w) || a.control.takesInput() && !a.control.unlabelled() {
		return false
	}
	return slices.ContainsFunc(a.setting.record.twins(), func(twin *Node) bool {
		first := true
		return twin.has(func(each *Node) bool {
			if !worded(each) || each.Closest(func(c *Node) bool { return c.Tag == "th" && c.Parent.Parent.Tag == "thead" }) != nil {
				return false
			}
			titles := (first || each.inHeading()) && twin.has(func(c *Node) bool { return c.Tag != "th" && c.isCell() }) == twin.isRow()
			first = false
			return titles && slices.ContainsFunc(readTerms(each.Text), func(t aim.Term) bool { return t.Stem == w.Stem })
		})
	})
}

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
	// A headline is quoted, and has no verb of its own.
	if a.control.Role == Link && a.name.lead > 6 {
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
	return a.setting.record != nil && w.Capital && slices.ContainsFunc(a.setting.clues, func(c clue) bool {
		return c.grade == title && slices.ContainsFunc(readTerms(c.text), func(t aim.Term) bool { return t.Stem == w.Stem })
	})
}
