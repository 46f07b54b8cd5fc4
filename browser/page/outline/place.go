package outline

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// A split is a phrase taken as a thing and its place: "Delete" and "Alice".
type split struct {
	head, place string
	// places is how many texts the place turned out to name.
	places int
}

var (
	// prepositions are tried in order, so the longer come first.
	prepositions = []string{"next to", "belonging to", "in", "inside", "within", "on", "for", "of", "from", "beside", "near", "by", "under"}
	// placeOpeners and placeNouns say what kind of place it is, and are no part of its name.
	placeOpeners = strings.Fields("the a same of for with as containing that has contains called named titled labelled labeled where")
	placeNouns   = strings.Fields("row line card item entry product section form group panel box tile list table frame iframe dialog fieldset area post article result")
)

const mostPlaces = 12

// splits returns the ways to read a phrase so, those with the longest head first.
func splits(phrase string) (all []*split) {
	words := strings.Fields(phrase)
	if len(words) > 30 {
		return nil
	}
	add := func(head, place []string) {
		s := &split{head: strings.Join(head, " "), place: strings.Join(place, " ")}
		if len(wordsOf(s.head)) > 0 && len(wordsOf(s.place)) > 0 {
			all = append(all, s)
		}
	}
	for i := len(words) - 2; i > 0; i-- {
		rest := strings.ToLower(strings.Join(words[i:], " "))
		if p := slices.IndexFunc(prepositions, func(p string) bool { return strings.HasPrefix(rest, p+" ") }); p >= 0 && !slices.Contains(placeNouns, strings.ToLower(words[i-1])) {
			add(words[:i], words[i+1+strings.Count(prepositions[p], " "):])
		}
	}
	for i, word := range words {
		if owner := strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s"); owner != word {
			add(words[i+1:], append(slices.Clone(words[:i]), owner))
		}
	}
	return all
}

// names returns the words of the place with ever less of the grammar round them.
func (s *split) names() [][]string {
	words := wordsOf(strings.NewReplacer("'s ", " ", "’s ", " ").Replace(s.place))
	all := [][]string{words}
	for len(words) > 1 && (slices.Contains(placeOpeners, words[0]) || slices.Contains(placeNouns, words[0])) {
		words = words[1:]
		all = append(all, words)
	}
	if last := len(words) - 1; last > 0 && slices.Contains(placeNouns, words[last]) {
		all = append(all, words[:last])
	}
	// "In the dialog" and "in the second row" name no text.
	return slices.DeleteFunc(all, func(name []string) bool {
		return len(name) == 1 && len(all) > 1 && slices.Contains([]string{"dialog", "frame", "iframe", "row", "first", "second", "third", "last"}, name[0])
	})
}

// anchors returns what the place names: by all of a text if any is so named, and else by a part.
func (s *split) anchors(things []thing) []*Node {
	texts := make([][]string, len(things))
	for i, t := range things {
		if texts[i] = wordsOf(t.Name); len(texts[i]) == 0 {
			texts[i] = wordsOf(t.Value)
		}
	}
	for _, fits := range []func(text, name []string) bool{slices.Equal[[]string], containsWords} {
		for _, name := range s.names() {
			var found []*Node
			for i, t := range things {
				if fits(texts[i], name) && !slices.Contains(found, t.node) && len(found) <= mostPlaces {
					found = append(found, t.node)
				}
			}
			// What another card's prose mentions gives way to a title.
			if titles := slices.DeleteFunc(slices.Clone(found), func(n *Node) bool { return n.isText() && n.grade() == prose }); len(titles) > 0 {
				return titles
			} else if len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

// find looks for the head in ever larger boxes round each text that the place names.
// placed is set if the place is a row or card of its own, so that what lies outside cannot be meant.
func (s *split) find(ctx context.Context, things []thing) (found []*Node, placed bool) {
	anchors := s.anchors(things)
	if len(anchors) > mostPlaces {
		return nil, false
	}
	// An anchor that had to look far, such as a message that repeats the name, gives way to those that have it in their own box.
	var boxes []*Node
	var inBox [][]*Node
	for _, anchor := range anchors {
		box, equals := s.around(ctx, anchor, things)
		if placed = placed || box != nil && equals == nil; equals != nil {
			boxes, inBox = append(boxes, box), append(inBox, equals)
		}
	}
	for i, box := range boxes {
		if slices.ContainsFunc(boxes, func(other *Node) bool { return other != box && box.Contains(other) }) {
			continue
		}
		s.places++
		for _, n := range inBox[i] {
			if !slices.Contains(found, n) {
				found = append(found, n)
			}
		}
	}
	return found, placed && len(search(ctx, s.head, things).Equals) > 0
}

// around returns the smallest box round the anchor that has the head. It has no equals if those belong to other rows.
func (s *split) around(ctx context.Context, anchor *Node, things []thing) (box *Node, equals []*Node) {
	position := func(first int) int {
		i, _ := slices.BinarySearchFunc(things, first, func(t thing, wanted int) int { return t.node.first - wanted })
		return i
	}
	searched := 0
	var textBox *Node
	var texts []*Node
	for box = anchor; box != nil; box = box.Parent {
		inside := things[position(box.first):position(box.last+1)]
		if len(inside) == searched {
			continue
		}
		searched = len(inside)
		equals = search(ctx, s.head, inside).Equals
		if len(equals) == 0 {
			continue
		}
		if equals = slices.DeleteFunc(equals, func(n *Node) bool { return inOtherRecord(n, anchor) }); len(equals) == 0 {
			if texts != nil {
				break
			}
			return box, nil
		}
		if equals[0].Control().Role != "" {
			return box, equals
		}
		// Plain text will do only if no control is so called.
		if texts == nil {
			textBox, texts = box, equals
		}
	}
	return textBox, texts
}

// inOtherRecord reports whether n and the anchor lie in two of a series of rows, cards or sections.
func inOtherRecord(n, anchor *Node) bool {
	if n.Contains(anchor) || anchor.Contains(n) {
		return false
	}
	own := n.Closest(func(each *Node) bool { return each.Parent.Contains(anchor) })
	other := anchor.Closest(func(each *Node) bool { return each.Parent == own.Parent })
	if own.Tag != other.Tag || own.isCell() {
		return false
	}
	if own.isRow() || own.is("li", "article", "section", "fieldset", "form") {
		// A table's heading speaks of all its rows.
		return anchor.Closest(func(each *Node) bool { return each.Tag == "th" && each.Attr("scope") != "row" }) == nil
	}
	titled := len(own.Where(func(each *Node) bool { return shownText(each) && each.Control() == each })) > 0
	return titled && own.like(other) && own.firstTag() == other.firstTag() && own.firstTag() != ""
}

func (n *Node) firstTag() string {
	for _, child := range n.Children {
		if !child.isText() && !child.pseudo {
			return child.Tag
		}
	}
	return ""
}

// Introduced returns the unlabelled control that a plain text or heading comes right before, or nil.
func (p *Page) Introduced(text *Node, suits func(*Node) bool) *Node {
	const furthest = 160
	if !text.isText() || text.Control() != text {
		return nil
	}
	var between []*Node
	for n := range text.Doc.Root.All() {
		switch {
		case n.first <= text.first || !n.Shown:
		case n.Role != "" && suits(n):
			// A placeholder lies over its field. Any other text between is that field's label.
			labelled := len(n.labels) > 0 || n.floats || slices.ContainsFunc(between, func(t *Node) bool { return !t.Box.Overlaps(n.Box.Inset(-4)) })
			if labelled || n.Box.Min.Y > text.Box.Max.Y+furthest {
				return nil
			}
			return n
		case n.isText() && n.Control() == n && strings.ContainsFunc(n.Text, unicode.IsLetter):
			between = append(between, n)
		}
	}
	return nil
}
