package outline

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// What it costs to account for a word other than by the control's name. A word of the setting costs its grade.
const (
	// partCost is for a name or a clue that is said only in part, however much is left out: a shorter name is no likelier.
	partCost    = 1
	looseCost   = 1
	verbCost    = 5
	classCost   = 6
	unknownCost = 7
	coveredCost = 100

	longestPhrase = 24
)

// A query is a phrase that is weighed against every control. Each of its words has to be accounted for, by the control's
// name, its kind or its setting, and what it leaves out of the name must not change the meaning. The cheapest account wins.
type query struct {
	surveyor
	things []thing
	words  []aim.Term
	// kinds has the roles of each word that names some.
	kinds map[int]roles
	// head is how many words come before a place. What is only in the place is not the thing.
	head int
	// shown has every stem of the page, and commands those that are a button's or a link's whole name.
	shown, commands map[string]bool
}

type roles struct{ is, like []aim.Role }

func newQuery(phrase string, things []thing) *query {
	q := &query{things: things, kinds: map[int]roles{}}
	terms := readTerms(strings.NewReplacer("(", " ", ")", " ", "[", " ", "]", " ").Replace(phrase))
	for i := 0; i < len(terms); i++ {
		t := terms[i]
		is, like := aim.RolesCalled(t.Stem)
		if i+1 < len(terms) {
			next := terms[i+1]
			if t.Text == "next" && next.Text == "to" && i > 0 {
				continue
			}
			if pair, pairLike := aim.RolesCalled(t.Stem, next.Stem); pair != nil && t.Stem != "password" && t.Stem != "number" {
				is, like, t.Text, t.Stem = pair, pairLike, t.Text+next.Text, t.Stem+next.Stem
				i++
			}
		}
		if is != nil {
			q.kinds[len(q.words)] = roles{is, like}
		}
		q.words = append(q.words, t)
	}
	telling := false
	for q.head = 0; q.head < len(q.words) && (!telling || !linkWords.has(q.words[q.head])); q.head++ {
		_, kind := q.kinds[q.head]
		telling = telling || !kind && !minor(q.words[q.head]) && !approaches.has(q.words[q.head])
	}
	return q
}

// weigh returns the controls that a phrase describes best, if it describes any.
func weigh(phrase string, things []thing) []*Node {
	q := newQuery(phrase, things)
	if len(q.words) == 0 || len(q.words) > longestPhrase {
		return nil
	}
	var best []*Node
	least := 0
	for _, t := range things {
		if t.node.Role == "" {
			continue
		}
		cost, ok := q.cost(t.node)
		if t.Obstacle != "" {
			cost += coveredCost
		}
		switch {
		case !ok:
		case best == nil || cost < least:
			best, least = []*Node{t.node}, cost
		case cost == least && !best[len(best)-1].sameAs(t.node) && !best[0].sameAs(t.node):
			best = append(best, t.node)
		}
	}
	if best == nil {
		return counted(phrase, things)
	}
	return best
}

// counted reads "the second download". Fields are not counted, since "last name" is a name.
func counted(phrase string, things []thing) []*Node {
	word, rest, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(phrase), "the "), " ")
	nth := slices.Index([]string{"last", "first", "second", "third", "fourth", "fifth"}, word)
	if nth < 0 {
		return nil
	}
	all := weigh(rest, things)
	if len(all) < max(nth, 2) || slices.ContainsFunc(all, func(n *Node) bool { return n.holdsValue() || n.lead() != all[0].lead() }) {
		return nil
	}
	return all[(nth+len(all)-1)%len(all):][:1]
}

func (q *query) cost(n *Node) (least int, found bool) {
	var s *setting
	for _, name := range n.callings() {
		a := newAccount(q, n, name)
		if !a.named() {
			continue
		}
		if s == nil {
			s = new(q.settingOf(n))
		}
		if a.setting = s; a.explainRest() && a.keepsMeaning() && (!found || a.cost < least) {
			least, found = a.cost, true
		}
	}
	return least, found
}

// A calling is a name that a control goes by. Its first lead words are the name proper, and the rest describe it.
type calling struct {
	words []aim.Term
	lead  int
}

func (n *Node) callings() (all []calling) {
	add := func(name, lead string) {
		c := calling{words: readTerms(name)}
		if c.lead = len(c.words); lead != "" && strings.HasPrefix(strings.TrimPrefix(name, strike), lead) {
			c.lead = min(c.lead, len(readTerms(lead)))
		}
		for i, t := range c.words[:c.lead] {
			if n.isChoice() && (strings.ContainsAny(t.After, ",:(—–·|") || strings.Contains(t.After, " - ")) {
				c.lead = i + 1
				break
			}
		}
		if c.lead > 0 {
			all = append(all, c)
		}
	}
	add(n.Name, n.lead())
	hint := n.hint
	if n.unlabelled() {
		if headers := n.columnHeaders(); len(headers) > 0 {
			add(headers[0].Content(), "")
		} else if label := n.labelBeside(); label != nil {
			// What the author called it in the code says less than its label.
			hint = n.Name
			add(label.Text, "")
		}
		all = append(all, calling{})
	}
	if hint != n.Name {
		add(hint, "")
	}
	return all
}

// lead returns the first piece of a name that is drawn in several, as a plan's title is over its terms. Any other name is all lead.
func (n *Node) lead() string {
	source := n
	if len(n.labels) > 0 {
		source = n.labels[0]
	}
	texts := source.Where(worded)
	if len(texts) < 2 || n.holdsValue() {
		return n.Name
	}
	if n.isChoice() && !texts[1].Parent.is("a", "b", "strong", "em", "mark", "u") && texts[0].Parent.Tag != "mark" || texts[0].block() != texts[1].block() {
		return tidy(texts[0].Text)
	}
	return n.Name
}

// isChoice is true of a control that is named after a value, where others are named after what they do or hold.
func (n *Node) isChoice() bool {
	return n.Role != Button && n.Toggles() || n.Role == Option || n.Role == "tab" || n.Role == "treeitem"
}

// learn notes the page's words, which is needed only for a word that nothing else explains.
func (q *query) learn() {
	if q.shown != nil {
		return
	}
	q.shown, q.commands = map[string]bool{}, map[string]bool{}
	for _, t := range q.things {
		terms := readTerms(t.Name)
		for _, term := range terms {
			q.shown[term.Stem] = true
		}
		if len(terms) == 1 && (t.node.Role == Button || t.node.Role == Link) {
			q.commands[terms[0].Stem] = true
		}
	}
}

func (q *query) shows(t aim.Term) bool {
	q.learn()
	return q.shown[t.Stem]
}

func (q *query) isCommand(t aim.Term) bool {
	q.learn()
	return q.commands[t.Stem]
}
