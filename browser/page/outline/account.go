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

// headline is true of a long link or a question that unfolds, which is quoted in part and whose verbs do nothing.
func (a *account) headline() bool {
	return a.control.Role == Link && a.name.lead > 6 || a.control.Tag == "summary" && a.name.lead > 4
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
		case a.besidePlace(i) && (recordNouns.has(w) || classNouns.has(w) && i > a.head || a.namesColumn(w)):
			a.cost += classCost
		case classNouns.has(w) && a.takesClass(i), recordNouns.has(w) && a.headline():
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
		return idleWords.has(w) && (w.Text != "a" || i == 0 || !w.Capital && i < len(a.words)-1)
	}
	_, beforeKind := a.kinds[i+1]
	return i < len(a.words)-1 && (!beforeKind || i < len(a.words)-2) && (i > 0 || w.Text != "to" && w.Text != "from")
}

// opens is true of a verb such as "click" at the start. Before part of a name, it must not be a button of its own: "Open".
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
	for _, c := range a.setting.clues {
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

// namesColumn reports whether a word is in a header of the control's table, as in "invoice 1042".
func (a *account) namesColumn(w aim.Term) bool {
	return slices.ContainsFunc(a.control.headerCells(), func(h *Node) bool { return (h.Tag != "td" || a.control.unlabelled()) && mentions(h.Content(), w) })
}

func mentions(text string, w aim.Term) bool {
	return slices.ContainsFunc(readTerms(text), func(t aim.Term) bool { return t.Stem == w.Stem })
}

// tells reports whether a clue has the ith word. Prose mentions much that a control does not do.
func (a *account) tells(c clue, terms []aim.Term, i int) bool {
	w := a.words[i]
	if c.grade > detail && i < a.head && (undoings.has(w) || negations.has(w) || modifiers.has(w) || i == 0 && deeds.has(w)) {
		return false
	}
	return slices.ContainsFunc(terms, func(t aim.Term) bool {
		return t.Stem == w.Stem || derived(t.Stem, w.Stem) || !w.Capital && len(t.Stem) > 2 && !numeric(w) && synonymous([]aim.Term{t}, []aim.Term{w})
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
		for i, text := range twin.Where(worded) {
			if (i == 0 || text.inHeading()) && !text.headsControls() && mentions(text.Text, w) {
				return true
			}
		}
		return false
	})
}
