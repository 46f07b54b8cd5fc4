package aim

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

const (
	longestDescribed = 80
	mostAnchors      = 6
	// A name that a window shows more often is that of a column's buttons, and marks no place.
	mostRepeats = 2
)

// Describe returns a short phrase for which Find is sure of that element, with no Embedder. It tries the name, the role,
// the group, the window and a neighbour, and counts only when those fail. It never uses what a field holds.
// An element with an Obstacle is described as it will be without. With no such element it returns "".
func Describe(elements []Element, index int) string {
	if index < 0 || index >= len(elements) {
		return ""
	}
	now, later := slices.Clone(elements), slices.Clone(elements)
	now[index].Obstacle = ""
	// The phrase should hold when the others have been enabled or uncovered, too.
	for i := range later {
		if i == index || !hidden(&later[i]) {
			later[i].Obstacle = ""
		}
	}
	present, future := newScene(now), newScene(later)
	for _, scenes := range [][]*scene{{present, future}, {present}} {
		for phrase := range present.descriptions(index) {
			if !slices.ContainsFunc(scenes, func(s *scene) bool { return !s.finds(phrase, index) }) {
				return phrase
			}
		}
	}
	return ""
}

func (s *scene) finds(phrase string, index int) bool {
	found := newSearch(s, phrase).judge()
	return found.Verdict == Sure && found.Matches[0].Index == index && found.Matches[0].Exact
}

// descriptions yields phrases that may name the element, the most robust first.
func (s *scene) descriptions(index int) iter.Seq[string] {
	e := &s.elements[index]
	role := string(e.Role)
	if kindOf(split(role)) == nil {
		role = "control"
	}
	var plain, heads []string
	for _, name := range s.names(index) {
		// A field's name alone could come to mean its label.
		if !slices.Contains(captions, e.Role) {
			plain = append(plain, name)
		}
		heads = append(heads, name+" "+role)
	}
	if len(heads) == 0 {
		heads = []string{role}
		if e.Role == Field {
			plain = []string{"text area"}
		}
	}
	return func(yield func(string) bool) {
		scopes := scopesOf(e)
		phrases := slices.Concat(plain, heads, combine(heads, scopes), combine(heads, s.relations(index)))
		for _, phrase := range phrases {
			if !yield(phrase) {
				return
			}
		}
		// Counting within the window keeps other windows out of the count.
		slices.Reverse(scopes)
		for _, head := range []string{heads[0], role} {
			for _, phrase := range append(combine([]string{head}, scopes), head) {
				if counted := s.counted(phrase, index); counted != "" && !yield(counted) {
					return
				}
			}
		}
	}
}

func combine(heads, tails []string) (phrases []string) {
	for _, tail := range tails {
		for _, head := range heads {
			phrases = append(phrases, head+" "+tail)
		}
	}
	return phrases
}

// names returns what the element may be called, ready for a phrase.
func (s *scene) names(index int) (names []string) {
	e := &s.elements[index]
	texts := []string{e.Name, e.Hint}
	if e.Role != Text {
		if label := s.labels.of(index); label != nobody {
			texts = slices.Insert(texts, 1, s.elements[label].Name)
			// Some toolkits name a drop-down after its choice, which will change.
			if e.Role == DropDown {
				texts[0], texts[1] = texts[1], texts[0]
			}
		}
	}
	for _, text := range texts {
		if name := quote(text); name != "" && (text != e.Value || !slices.Contains(captions, e.Role)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// quote tidies a name, and puts it in quotes if part of it could be taken for grammar. It returns "" for one of no use.
func quote(text string) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text[:shortcutAt(text)], `"`, " ")), " ")
	if trimmed := strings.TrimRight(text, ":：….* "); strings.ContainsFunc(trimmed, alphanumeric) {
		text = trimmed
	}
	words := splitPhrase(text)
	if len(words) == 0 || len(text) > longestDescribed {
		return ""
	}
	grammar := slices.ContainsFunc(readings(words), func(r reading) bool { return len(r.name) != len(words) })
	if _, n := ordinalAt(words); grammar || n > 0 || kindOf(words) != nil || fillers.holds(words[len(words)-1:]) || words[0].symbol {
		return `"` + text + `"`
	}
	return text
}

// scopesOf puts the program before the window, whose title tends to change.
func scopesOf(e *Element) (scopes []string) {
	for _, name := range append(slices.Clone(e.Groups), e.App) {
		if name = quote(name); name != "" {
			scopes = append(scopes, "in "+name)
		}
	}
	if name := quote(e.Window); name != "" {
		scopes = append(scopes, "in the "+name+" window")
	}
	return scopes
}

// relations ties the element to its nearest neighbours with rare names, those in its row first.
func (s *scene) relations(index int) (clauses []string) {
	e := &s.elements[index]
	count := map[string]int{}
	for _, c := range s.captions {
		if each := &s.elements[c.element]; c.source == fromName && sameWindow(e, each) && !hidden(each) && !slices.Contains(captions, each.Role) {
			count[c.key]++
		}
	}
	var near []candidate
	for _, c := range s.captions {
		other := &s.elements[c.element]
		if c.source != fromName || c.element == index || count[c.key] > mostRepeats || hidden(other) || !sameWindow(e, other) || other.Name == other.Value {
			continue
		}
		x, y := gaps(e.Box, other.Box)
		if distance := max(x, 0) + (count[c.key]-1)*placeUsual; sameRow(e.Box, other.Box) {
			near = append(near, candidate{Match: Match{Index: c.element}, distance: distance})
		} else if x < 0 && count[c.key] <= 1 {
			near = append(near, candidate{Match: Match{Index: c.element}, distance: placeAbove + y})
		}
	}
	slices.SortStableFunc(near, func(a, b candidate) int { return a.distance - b.distance })
	for _, c := range near[:min(len(near), mostAnchors)] {
		other := &s.elements[c.Index]
		name, offset := quote(other.Name), centre(e.Box).Sub(centre(other.Box))
		switch row := c.distance < placeAbove; {
		case name == "":
		case row && offset.X > 0:
			clauses = append(clauses, "next to "+name, "right of "+name)
		case row:
			clauses = append(clauses, "next to "+name, "left of "+name)
		case offset.Y > 0:
			clauses = append(clauses, "below "+name)
		default:
			clauses = append(clauses, "above "+name)
		}
	}
	return clauses
}

// counted puts the element's ordinal before a phrase that fits several.
func (s *scene) counted(phrase string, index int) string {
	search := newSearch(s, "1st "+phrase)
	for _, r := range slices.Backward(search.readings) {
		if r.ordinal.nth != 1 || r.kind == nil {
			continue
		}
		r.ordinal.nth = 0
		pool, _ := search.candidates(&r, false)
		pool = search.keep(search.countable(pool), visible)
		sortForReading(pool)
		if i := slices.IndexFunc(pool, func(c candidate) bool { return c.Index == index }); i >= 0 {
			// The second form is for a screen that shows the first as a name.
			for _, counted := range []string{ordinalWord(i+1) + " " + phrase, fmt.Sprint(phrase, " number ", i+1)} {
				if s.finds(counted, index) {
					return counted
				}
			}
		}
	}
	return ""
}

func ordinalWord(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}
