package outline

import (
	"context"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// A Finding is what a phrase came to.
type Finding struct {
	// Equals are those that fit best. The phrase is clear if there is just one.
	Equals []*Node
	// Near are the most alike, if none fits.
	Near []*Node
	// Why says what is amiss, if more can be said: "there are only 2".
	Why string
	// Loose is set if the phrase describes them and is not their name, so that something yet to load may fit better.
	Loose bool
}

// Find returns what a phrase means. Controls that suit the action come first, if suits is not nil: text is typed into the
// field called Search, and not into the button.
func (p *Page) Find(ctx context.Context, phrase string, suits func(*Node) bool) Finding {
	found := p.find(ctx, phrase, suits)
	found.Equals = showing(phrase, found.Equals)
	return found
}

// showing settles a tie for the control that shows the phrase as a text of its own, if no other has those words in its name.
func showing(phrase string, equals []*Node) []*Node {
	words := wordsOf(phrase)
	quoting := slices.DeleteFunc(slices.Clone(equals), func(n *Node) bool { return !containsWords(wordsOf(n.Name), words) })
	if len(words) > 1 && len(quoting) == 1 && quoting[0].has(func(n *Node) bool { return worded(n) && slices.Equal(wordsOf(n.Text), words) }) {
		return quoting
	}
	return equals
}

func (p *Page) find(ctx context.Context, phrase string, suits func(*Node) bool) Finding {
	all := p.scene()
	if suits != nil {
		some := slices.DeleteFunc(slices.Clone(all), func(t thing) bool { return t.node.Role != "" && !suits(t.node) })
		found := byName(ctx, phrase, some)
		if found.Equals = slices.DeleteFunc(found.Equals, func(n *Node) bool { return !suits(n) }); len(found.Equals) == 0 {
			found = Finding{Equals: weigh(phrase, some), Loose: true}
		}
		if len(found.Equals) > 0 {
			return found
		}
	}
	found := byName(ctx, phrase, all)
	if slices.ContainsFunc(found.Equals, func(n *Node) bool { return n.Control().Role != "" }) {
		return found
	}
	// Bare text stands if the phrase is no more than that text, unless it heads the one control that the phrase names too.
	described := weigh(phrase, all)
	quoted := slices.ContainsFunc(found.Equals, func(n *Node) bool { return n.quotedBy(phrase) })
	switch {
	case len(described) > 0 && !quoted, len(described) == 1 && slices.ContainsFunc(found.Equals, described[0].headedBy):
		return Finding{Equals: described, Loose: true}
	case !quoted && len(found.Equals) > 0 && (slices.ContainsFunc(found.Equals, (*Node).headsControls) || addsCommand(phrase, found.Equals[0])):
		return Finding{Near: found.Equals, Why: "no control has such words, only plain text"}
	}
	return found
}

// addsCommand reports whether a phrase begins with something to do that the text does not say: "edit Bob" is not the text "Bob".
func addsCommand(phrase string, text *Node) bool {
	words := slices.DeleteFunc(readTerms(phrase), minor)
	return len(words) > 0 && (deeds.has(words[0]) || undoings.has(words[0])) && !mentions(text.Text, words[0])
}

// FindText is Find for reading, where a heading means its section and no control.
func (p *Page) FindText(ctx context.Context, phrase string) Finding {
	if found := byName(ctx, phrase, p.scene()); len(found.Equals) > 0 {
		return found
	}
	return p.Find(ctx, phrase, nil)
}

// quotedBy reports whether a phrase has nothing but words of n, and those for a text's kind or number.
func (n *Node) quotedBy(phrase string) bool {
	const textWords wordClass = " text label heading header title column caption cell image picture photo logo icon item row first second third last "
	own := readTerms(n.Text + " " + n.Parent.Content() + " " + n.Attr("alt") + " " + n.Attr("title"))
	if n.isText() && n.Parent.size() > 8 {
		own = readTerms(n.Text)
	}
	return !slices.ContainsFunc(readTerms(phrase), func(w aim.Term) bool {
		return !minor(w) && !textWords.has(w) && !approaches.has(w) && !slices.ContainsFunc(own, func(t aim.Term) bool { return t.Stem == w.Stem })
	})
}

// headedBy reports whether a text is n's label, or a heading over it that n's name begins with.
func (n *Node) headedBy(text *Node) bool {
	if n.unlabelled() && n.labelBeside() == text {
		return true
	}
	heads := func(c clue) bool { return c.node.Holds(text) }
	return (text.inHeading() || text.headsControls()) && slices.ContainsFunc(new(surveyor).settingOf(n).clues, heads) &&
		(n.takesInput() || strings.HasPrefix(strings.ToLower(n.Name), strings.ToLower(tidy(text.Text))))
}

// headsControls is true of the text of a column's header, a legend or a label.
func (n *Node) headsControls() bool {
	return n.Closest(func(each *Node) bool {
		return each.is("legend", "label", "thead") || each.aria() == "columnheader" || each.Tag == "th" && len(each.columnHeaders()) == 0
	}) != nil
}

// FindAmong is Find for the wanted controls alone.
func (p *Page) FindAmong(ctx context.Context, phrase string, wanted func(*Node) bool) Finding {
	return search(ctx, phrase, slices.DeleteFunc(p.scene(), func(t thing) bool { return !wanted(t.node) }))
}

// byName takes a phrase for a whole name, perhaps with a number or a place. It trusts the document's structure before
// its looks: a card's button belongs to the card's title wherever that is drawn.
func byName(ctx context.Context, phrase string, things []thing) Finding {
	if named := literally(phrase, things); len(named) == 1 {
		return Finding{Equals: named}
	}
	whole := search(ctx, phrase, things)
	for _, s := range splits(phrase) {
		if len(whole.Equals) > 0 && containsWords(wordsOf(whole.Equals[0].Name), wordsOf(s.place)) && containsWords(wordsOf(whole.Equals[0].Name), wordsOf(s.head)[:1]) {
			return whole
		}
		switch scoped, placed := s.find(ctx, things); {
		case len(scoped) == 1:
			return Finding{Equals: scoped}
		case len(scoped) > 1 && len(whole.Equals) == 1 && slices.Contains(scoped, whole.Equals[0]) && s.places == 1:
			return whole
		case len(scoped) > 1:
			return Finding{Equals: scoped}
		case placed:
			return Finding{Near: search(ctx, s.head, things).Equals, Why: "there is none with " + Quote(s.place)}
		}
	}
	return whole
}

// literally returns the usable controls whose name is the phrase, letter for letter.
func literally(phrase string, things []thing) (named []*Node) {
	for _, t := range things {
		if t.node.Role != "" && t.Obstacle == "" && strings.EqualFold(t.Name, phrase) {
			named = append(named, t.node)
		}
	}
	return named
}

func search(ctx context.Context, phrase string, things []thing) (found Finding) {
	elements := make([]aim.Element, len(things))
	for i, t := range things {
		elements[i] = t.Element
	}
	result := aim.Find(ctx, phrase, elements, nil)
	for i, m := range result.Matches {
		switch n := things[m.Index].node; {
		case result.Verdict == aim.Absent:
			if m.Score > 0 && !slices.Contains(found.Near, n) {
				found.Near = append(found.Near, n)
			}
		case i < result.Equals && !slices.ContainsFunc(found.Equals, n.sameAs):
			found.Equals = append(found.Equals, n)
		}
	}
	found.Why = result.Why
	return found
}

// sameAs is true of links that lead to one page, such as a product's picture and its title.
func (n *Node) sameAs(other *Node) bool {
	href := n.Attr("href")
	return n == other || n.Role == Link && other.Role == Link && n.Doc == other.Doc && href == other.Attr("href") &&
		n.Doc.Resolve(href) != "" && !strings.HasPrefix(href, "#") && !n.Has("onclick") && !other.Has("onclick") && n.Attr("target") == other.Attr("target")
}

// containsWords reports whether part comes in whole, in a row.
func containsWords(whole, part []string) bool {
	for i := 0; len(part) > 0 && i+len(part) <= len(whole); i++ {
		if slices.Equal(whole[i:i+len(part)], part) {
			return true
		}
	}
	return false
}

// NamesKind reports whether a phrase has no words but "the" and the nouns, so that it names a kind of thing and no one of them.
func NamesKind(phrase, nouns string) bool {
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(phrase)), func(w string) bool { return w != "the" && !slices.Contains(strings.Fields(nouns), w) })
}
