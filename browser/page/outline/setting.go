package outline

import (
	"cmp"
	"slices"
	"strings"
)

// A grade is how plainly a text says what a control is for. The lower says more.
type grade int

const (
	// A title is a legend, a group's label, a column's header, or the heading or first text of a row or card.
	title grade = iota + 1
	// A detail is another short text of the row or card.
	detail
	// An outer text heads a section that holds other rows or cards too.
	outer
	prose
)

type clue struct {
	text  string
	grade grade
	// node is nil for a name that is not drawn.
	node *Node
}

// A setting is what the document's structure says of a control.
type setting struct {
	// clues has the nearest first.
	clues []clue
	// record is the row or card that it is in, if that is one of a series.
	record *Node
	// rank is the level of the outermost heading so far, and labelled is set once a group's label has been met.
	rank     int
	labelled bool
}

// unheaded is a rank below that of any heading.
const unheaded = 7

// A surveyor works out settings. It remembers each box's headings, so that a long list is not read again for every row.
type surveyor struct{ headings map[*Node][]*Node }

// settingOf climbs from the control. It takes every text until it leaves the control's own row, card or section, and then only headings.
func (v *surveyor) settingOf(n *Node) setting {
	s := setting{rank: unheaded}
	for _, header := range n.columnHeaders() {
		s.add(header.Content(), title, header)
	}
	inside, texts := true, 0
	for own := n; own.Parent != nil; own = own.Parent {
		box := own.Parent
		if s.record == nil && own != n && own.isRecord(n) {
			inside, s.record = false, own
		}
		heading, siblings := v.section(own)
		s.addLabel(n, own)
		// A page or a form is about the control only if nothing nearer has been.
		whole := box.is("body", "main", "form", "fieldset")
		if inside = inside && (!whole || texts == 0) && ownedBy(n, siblings); inside {
			texts += s.addTexts(n, own, siblings)
		}
		s.addHeadings(n, own, heading)
		if box.isDialog() || box.style != nil && box.style.position == "fixed" {
			// What floats over the page is no part of the section that it was written in.
			break
		}
		inside = inside && !whole && heading == nil
	}
	s.promoteFirst()
	return s
}

// addLabel takes the nearest label of a group that n is in.
func (s *setting) addLabel(n, own *Node) {
	if s.labelled || s.record != nil && !n.takesInput() && n.Role != Option {
		return
	}
	if label := own.groupLabel(n); label != nil {
		s.labelled = true
		s.add(label.Content(), title, label)
	}
}

// addHeadings takes the heading over own, if it outranks those met so far, and the legend and name of the box round it.
func (s *setting) addHeadings(n, own, heading *Node) {
	g, box := title, own.Parent
	if s.record != nil && !n.takesInput() || s.rank < unheaded {
		g = outer
	}
	if heading != nil && heading.headingLevel() < s.rank {
		s.rank = heading.headingLevel()
		s.add(heading.Content(), g, heading)
	}
	for _, child := range box.Children[:min(len(box.Children), 4)] {
		if child != own && child.is("legend", "caption", "summary", "figcaption") {
			s.labelled = true
			s.add(child.Content(), g, child)
		}
	}
	s.add(box.groupName(), g, nil)
}

func (s *setting) add(text string, g grade, n *Node) {
	if text = tidy(Clip(text, 2*longestName)); text != "" {
		s.clues = append(s.clues, clue{text, g, n})
	}
}

// addTexts takes the words of the siblings but for those that name other controls. A link may be a title, and a lone field says what a button is for.
func (s *setting) addTexts(n, own *Node, siblings []*Node) (count int) {
	var fields []*Node
	for _, sibling := range siblings {
		for each := range sibling.All() {
			switch {
			case sibling == own || !each.Shown:
			case each.holdsValue():
				fields = append(fields, each)
			case each.Tag == "img" && each.Control() == each:
				s.add(each.Attr("alt"), detail, each)
			case worded(each) && each.speaksOf(n):
				s.add(each.Text, each.grade(), each)
				count++
			}
		}
	}
	if len(fields) == 1 && !n.takesInput() {
		s.add(fields[0].Name, detail, fields[0])
	}
	return count
}

func (n *Node) grade() grade {
	switch text := strings.TrimSpace(n.Text); {
	case n.inHeading():
		return title
	case len(text) > longestLabel || strings.Count(text, " ") > 2 && (strings.HasSuffix(text, ".") || strings.Count(text, " ") > 7):
		return prose
	}
	return detail
}

// promoteFirst makes the first text the title of a row or card that has no heading.
func (s *setting) promoteFirst() {
	var first *clue
	for i, c := range s.clues {
		switch {
		case c.node == nil || !c.node.isText():
		case c.grade == title && c.node.inHeading():
			return
		case c.grade == detail && (first == nil || c.node.first < first.node.first):
			first = &s.clues[i]
		}
	}
	if first != nil {
		first.grade = title
	}
}

func (n *Node) inHeading() bool {
	return n.Closest(func(each *Node) bool { return each.headingLevel() > 0 }) != nil
}

// speaksOf reports whether a text may say what the control is for, and not what another does.
func (n *Node) speaksOf(control *Node) bool {
	owner := n.Control()
	// The label of a row's check box is its title, as in a list of tasks.
	if owner == n || owner.Role == Checkbox && !control.takesInput() && owner.Closest(func(each *Node) bool { return each.isRow() || each.Tag == "li" }).Holds(control) {
		return true
	}
	if owner == control || owner.Role != Link || n.inHeading() {
		return owner != control && n.inHeading()
	}
	// A link may be a title, but not of one that comes before it, nor of its neighbours in a menu.
	menu := owner.Parent.Tag == "li" && owner.Parent.Parent == control.Parent.Parent && owner.Parent != control.Parent ||
		owner.Parent == control.Parent && !owner.Parent.is("li", "article") && len(owner.Parent.Where(plain)) == 0
	return control.Role != Link || owner.first < control.first && !menu
}

// ownedBy reports whether the nodes are few enough to be about one thing, and have no second control like n.
func ownedBy(n *Node, nodes []*Node) bool {
	return nodes[len(nodes)-1].last-nodes[0].first < reach && !slices.ContainsFunc(nodes, func(sibling *Node) bool {
		return sibling.has(func(each *Node) bool {
			return each != n && each.Shown && each.Role == n.Role && each.Name == n.Name && !sibling.isCell() && !n.sameAs(each)
		})
	})
}

// section returns the heading that n stands under among its siblings, and those of them that no heading, rule or line break parts from it.
func (v *surveyor) section(n *Node) (heading *Node, siblings []*Node) {
	all := n.Parent.Children
	headings, known := v.headings[n.Parent]
	if !known {
		headings = slices.DeleteFunc(slices.Clone(all), func(each *Node) bool { return each.heading() == nil })
		if v.headings == nil {
			v.headings = map[*Node][]*Node{}
		}
		v.headings[n.Parent] = headings
	}
	from, to := 0, len(all)
	next, _ := slices.BinarySearchFunc(headings, n.first, func(each *Node, first int) int { return each.first - first })
	if next > 0 && n.heading() == nil {
		heading, from = headings[next-1].heading(), headings[next-1].index()
		// A card's subtitle does not part it from its title.
		if next == 2 && len(headings) == 2 && headings[0].heading().headingLevel() < heading.headingLevel() {
			from = headings[0].index()
		}
	}
	if next < len(headings) && headings[next] != n && (heading != nil || len(headings) > 1) {
		to = headings[next].index()
	}
	at := n.index()
	parts := func(each *Node) bool { return each.Tag == "hr" || each.Tag == "br" && heading == nil }
	first, last := at, at+1
	for first > from && at-first < reach && !parts(all[first-1]) {
		first--
	}
	for last < to && last-at < reach && !parts(all[last]) {
		last++
	}
	return heading, all[first:last]
}

// heading returns n if it is one, or the one that it is only a frame for.
func (n *Node) heading() *Node {
	if n.size() > reach/10 || n.isRow() || n.is("li", "article", "section", "fieldset", "form", "nav", "aside") {
		return nil
	}
	found := n.Where(func(each *Node) bool { return each.Shown && each.headingLevel() > 0 })
	if len(found) == 0 || found[0] != n && n.Tag != "header" && (len(n.Where(worded)) > len(found[0].Where(worded))+1 || n.twins() != nil || n.has((*Node).takesInput)) {
		return nil
	}
	return found[0]
}

// groupLabel returns the short text that stands before n, or before the run of like choices that n is in.
func (n *Node) groupLabel(control *Node) *Node {
	const longestRun = 60
	at := n.index()
	for _, sibling := range slices.Backward(n.Parent.Children[max(at-longestRun, 0):at]) {
		if sibling.size() > reach {
			return nil
		}
		controls, texts := sibling.Where((*Node).isControl), sibling.Where(plain)
		peers := !control.holdsValue() && !slices.ContainsFunc(controls, func(c *Node) bool { return c.Role != control.Role || c.Name == control.Name && c.Name != "" })
		switch {
		case len(controls) > 0 && (!peers || len(texts) > 0 && !sibling.like(n)):
			return nil
		case len(controls) > 0 || len(texts) == 0:
		case len(texts) > 3 || len(sibling.Content()) > longestLabel || n.isCell() || sibling.like(n) && n.isRecord(control) || control.unlabelled() && n == control:
			return nil
		case !control.takesInput() && control.Role != Option && (strings.Count(sibling.Content(), " ") > 2 || sibling.Box.Max.Y < control.Box.Min.Y-60):
			return nil
		default:
			return sibling
		}
	}
	return nil
}

// like reports whether two elements come from one template.
func (n *Node) like(other *Node) bool {
	firstClass := func(n *Node) string { class, _, _ := strings.Cut(n.Attr("class"), " "); return class }
	return n != other && n.Tag == other.Tag && (n.isRow() || n.is("li", "article", "section", "fieldset", "form") || firstClass(n) == firstClass(other))
}

// twins returns those of n's nearer siblings that are like it and begin as it does.
func (n *Node) twins() (twins []*Node) {
	const nearest = 30
	opening := func(n *Node) *Node {
		for each := range n.All() {
			if worded(each) {
				return each.Closest(func(above *Node) bool { return above == n || !above.inline() })
			}
		}
		return nil
	}
	own := opening(n)
	if own == nil || n.Parent == nil || n.isCell() {
		return nil
	}
	at := n.index()
	for _, sibling := range n.Parent.Children[max(at-nearest, 0):min(at+nearest, len(n.Parent.Children))] {
		if !sibling.like(n) {
			continue
		}
		if other := opening(sibling); other != nil && (!n.is("div", "span") || own.like(other) || own.inHeading() && other.inHeading()) {
			twins = append(twins, sibling)
		}
	}
	return twins
}

// isRecord reports whether n is a row or card, with words of its own for the control.
func (n *Node) isRecord(control *Node) bool {
	if n.size() > reach || !n.has(func(each *Node) bool { return worded(each) && !control.Contains(each) && each.speaksOf(control) }) {
		return false
	}
	if n.isRow() || n.is("li", "article") {
		return true
	}
	// The columns of one line are no series.
	twins := n.twins()
	return len(twins) > 0 && (!beside(twins[0].Box, n.Box) && !beside(n.Box, twins[0].Box) || n.Parent.twins() == nil)
}

// near returns a few words that tell a control from its like: its label or column, and then its row, card or group.
func (n *Node) near() string {
	s := new(surveyor).settingOf(n)
	var words []string
	if n.unlabelled() && len(n.columnHeaders()) == 0 {
		if label := n.labelBeside(); label != nil {
			words = append(words, tidy(label.Text))
		}
	}
	slices.SortStableFunc(s.clues, func(a, b clue) int { return cmp.Compare(a.grade, b.grade) })
	inRow := s.record != nil && s.record.isRow()
	for _, c := range s.clues {
		column := c.node != nil && c.node.isCell() && !n.takesInput()
		if len(words) == 2 || len(words) == 1 && !inRow {
			break
		}
		if !column && c.text != n.Name && !slices.Contains(words, c.text) {
			words = append(words, c.text)
		}
	}
	return Clip(strings.Join(words, " "), 60)
}
