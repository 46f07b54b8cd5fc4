package outline

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A Counter hands out references. Tabs share one, so that a reference never comes to mean something else.
type Counter struct{ last int }

// Refs are the references of one tab.
type Refs struct {
	counter *Counter
	byNode  map[ID]int
	entries map[int]*entry
	// secrets are the fields that have been password fields, which a "show" button makes plain.
	secrets map[ID]bool
	// captured is when the latest page was read.
	captured time.Time
}

type entry struct {
	id ID
	// was is what it was called, and signature what tells it from its like.
	was, signature string
	gone           bool
}

// mostGone bounds how many references are remembered after their elements have gone.
const mostGone = 5000

// NewRefs returns those of a new tab.
func NewRefs(counter *Counter) *Refs {
	return &Refs{counter: counter, byNode: map[ID]int{}, entries: map[int]*entry{}, secrets: map[ID]bool{}}
}

// ParseRef reads a reference as models write it: e12, [e12], ref=e12, @e12, or all that the outline has in the brackets.
func ParseRef(target string) (ref int, ok bool) {
	text := strings.ToLower(strings.TrimSpace(target))
	bracketed := strings.HasPrefix(text, "[")
	text = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text, "[@"), "ref"), "=: ")
	word, rest, _ := strings.Cut(strings.Replace(text, "]", " ", 1), " ")
	digits, ok := strings.CutPrefix(word, "e")
	ref, err := strconv.Atoi(digits)
	// "E2 visa" is a name.
	return ref, ok && err == nil && ref > 0 && (rest == "" || bracketed || strings.Contains(rest, `"`) || aimRoles[rest] != "")
}

// Ref returns n's reference, and gives it one if need be.
func (p *Page) Ref(n *Node) string {
	r := p.refs
	ref, ok := r.byNode[n.ID]
	if !ok {
		r.counter.last++
		ref = r.counter.last
		r.byNode[n.ID], r.entries[ref] = ref, &entry{id: n.ID, was: n.caption(), signature: n.signature()}
	}
	return "e" + strconv.Itoa(ref)
}

// ByRef returns the node with that reference. If there is none, was says what it used to be, if that is known.
func (p *Page) ByRef(ref int) (n *Node, was string) {
	if e := p.refs.entries[ref]; e != nil {
		return p.nodes[e.id], e.was
	}
	return nil, ""
}

// Has reports whether the reference was given in this tab.
func (r *Refs) Has(ref int) bool { return r.entries[ref] != nil }

func (r *Refs) secret(n *Node) bool {
	if n.Tag == "input" && (n.Type() == "password" || strings.HasSuffix(n.Attr("autocomplete"), "-password") || n.style != nil && n.style.masked) {
		r.secrets[n.ID] = true
	}
	return r.secrets[n.ID]
}

// carry keeps a reference alive when a script has just replaced its element by one that differs in nothing and is like no other.
func (r *Refs) carry(p *Page) {
	orphans, gone := map[string][]int{}, 0
	for ref, e := range r.entries {
		switch n := p.nodes[e.id]; {
		case n != nil:
			e.gone = false
			if n.Shown {
				e.was, e.signature = n.caption(), n.signature()
			}
		case e.gone:
			gone++
		default:
			e.gone, orphans[e.signature] = true, append(orphans[e.signature], ref)
		}
	}
	if gone > mostGone {
		r.forget(orphans)
	}
	if len(orphans) == 0 {
		return
	}
	heirs := map[string][]*Node{}
	for _, n := range p.Top.Root.Where(func(n *Node) bool { return n.Role != "" && n.Shown && r.byNode[n.ID] == 0 }) {
		signature := n.signature()
		heirs[signature] = append(heirs[signature], n)
	}
	for signature, refs := range orphans {
		if heir := heirs[signature]; len(refs) == 1 && len(heir) == 1 {
			e := r.entries[refs[0]]
			delete(r.byNode, e.id)
			e.id, e.gone, r.byNode[heir[0].ID] = heir[0].ID, false, refs[0]
		}
	}
}

func (r *Refs) forget(recent map[string][]int) {
	for ref, e := range r.entries {
		if e.gone && recent[e.signature] == nil {
			delete(r.byNode, e.id)
			delete(r.entries, ref)
		}
	}
}

func (n *Node) signature() string {
	return strings.Join([]string{string(n.ID.Load), n.Role, strings.ReplaceAll(n.Name, strike, ""), n.Attr("href"), n.context()}, "\x00")
}

// context returns the first words of the smallest box round n that has others than n's own: its row, or its card.
// Where that box is a whole list or page, it returns the words just before n.
func (n *Node) context() string {
	const rowTexts = 8
	for above := n.Parent; above != nil && above.last-above.first < reach; above = above.Parent {
		var texts []string
		before := 0
		for each := range above.All() {
			if each.describes(n) {
				if texts = append(texts, each.Text); each.first < n.first {
					before = len(texts)
				}
			}
		}
		if len(texts) > rowTexts && !above.isRow() {
			texts = texts[max(before-1, 0):][:1]
		}
		if len(texts) > 0 {
			return Clip(tidy(Clip(strings.Join(texts[:min(len(texts), 2)], " "), longestName)), 60)
		}
	}
	return ""
}

// describes reports whether n is a text that says what a control near it is for, and not what another button does.
func (n *Node) describes(control *Node) bool {
	if !n.Shown || !n.isText() || control.Contains(n) || !strings.ContainsFunc(n.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
		return false
	}
	owner := n.Control()
	return owner == n || owner.Role != Button && owner.Role != Clickable && owner != control && !owner.holdsValue()
}
