package aim

import (
	"image"
	"slices"
)

// The scores of the ways in which a name can fit. Each is good enough to be sure of, if nothing fits as well.
const (
	spelt     = 1.0
	inflected = 0.97
	shortened = 0.95
	wrapped   = 0.90
	slipped   = 0.88
	reworded  = 0.84
	partly    = 0.74
	meant     = 0.70
	// leastSure is what remains of the worst fit in the most roundabout reading. Nearest matches score below it.
	leastSure = 0.5
)

// A source is the property of an element that a caption comes from.
type source int

const (
	fromName source = iota
	fromHint
	fromValue
)

// A caption is a text by which an element may be called.
type caption struct {
	name
	text    string
	element int
	source  source
}

// A fit is how well a caption answers to a wanted name.
type fit struct {
	*caption
	score float64
	// part is the box of the words that fit, if those are not all.
	part image.Rectangle
	// loose is set when so much was left out that the role has to bear the rest.
	loose bool
}

// fits returns the captions that answer to the words.
func (s *search) fits(words []word) []fit {
	id := spaced(words)
	if fits, done := s.fitted[id]; done {
		return fits
	}
	w := s.wanted(words)
	var fits []fit
	for i := range s.captions {
		if f := w.fit(&s.captions[i], &s.elements[s.captions[i].element]); f.score > 0 {
			fits = append(fits, f)
		}
	}
	// Among a calculator's keys, a cross closes nothing.
	if synonyms().together(w.key, "dismiss") && s.shows(word{stem: "="}) && len(w.key) > len("×") {
		fits = slices.DeleteFunc(fits, func(f fit) bool { return f.key == "×" || f.key == "x" })
	}
	if !slices.ContainsFunc(fits, func(f fit) bool { return f.score > wrapped }) {
		fits = append(fits, s.acrossLines(w)...)
	}
	if len(fits) == 0 && s.sense != nil {
		fits = s.fitsInMeaning(w.name)
	}
	s.fitted[id] = fits
	return fits
}

func (s *search) wanted(words []word) *wanted {
	want := nameOf(words)
	w := &wanted{name: want, synonyms: synonyms()[want.key], typo: make([]bool, len(want.words))}
	for i, each := range want.words {
		w.typo[i] = !known(each) && !s.shows(each)
		w.rewordable = w.rewordable || synonyms()[each.stem] != nil
	}
	return w
}

// shows reports whether a word is in any caption, which makes it no slip of the hand.
func (s *search) shows(w word) bool {
	shown, done := s.shown[w.stem]
	for i := 0; !done && !shown && i < len(s.captions); i++ {
		shown = holdsStem(s.captions[i].words, w.stem)
	}
	s.shown[w.stem] = shown
	return shown
}

func holdsStem(words []word, stem string) bool {
	for i := range words {
		if words[i].stem == stem {
			return true
		}
	}
	return false
}

// A wanted is a name that is looked for.
type wanted struct {
	name
	synonyms   []int
	rewordable bool
	// typo says of each word whether it may be mistyped.
	typo []bool
}

func (w *wanted) fit(c *caption, e *Element) fit {
	f := fit{caption: c}
	switch {
	case w.spelt == c.spelt:
		f.score = spelt
	case w.key == c.key:
		f.score = inflected
	case w.key == c.coreKey:
		f.score = shortened
	case w.slips(c.core, e.Seen) || e.Seen && len(w.words) != len(c.core) && shape(w.key) == shape(c.coreKey):
		f.score = slipped
	case w.synonyms != nil && synonyms().together(w.key, c.coreKey) || w.rewordable && w.rewords(c.core):
		f.score = reworded
	case c.source == fromValue || len(c.words) <= len(w.words):
	case e.Seen && len(e.Words) > 1 && c.source == fromName:
		f = w.withinLine(c, e)
	default:
		f = w.within(c)
	}
	return f
}

// alike reports whether the ith wanted word is have, but for a slip.
func (w *wanted) alike(i int, have *word, seen bool) bool {
	want := &w.words[i]
	if want.stem == have.stem {
		return true
	}
	return w.typo[i] && (mistyped(want.text, have.text) || mistyped(want.stem, have.stem)) || seen && misread(want.text, have.text) && !known(*have)
}

func (w *wanted) slips(have []word, seen bool) bool {
	if len(have) != len(w.words) {
		return false
	}
	for i := range have {
		if !w.alike(i, &have[i], seen) {
			return false
		}
	}
	return true
}

// rewords reports whether the words are the same but for synonyms. Two in a row count once: "add a new slide" is "New Slide".
func (w *wanted) rewords(have []word) bool {
	same := func(a, b word) bool {
		if a.stem == b.stem {
			return true
		}
		rows := synonyms()[a.stem]
		if rows == nil {
			return false
		}
		others := synonyms()[b.stem]
		return others != nil && rows[0] == others[0]
	}
	want := w.words
	if len(want) > 2 && want[0].stem != want[1].stem && same(want[0], want[1]) {
		want = want[1:]
	}
	if len(have) == len(want)+1 && len(have) > 2 && have[0].stem != have[1].stem && same(have[0], have[1]) {
		have = have[1:]
	}
	return slices.EqualFunc(want, have, same)
}

// within fits the wanted words to some of a caption's, in order.
func (w *wanted) within(c *caption) fit {
	next := 0
	for i := range c.words {
		if next < len(w.words) && w.alike(next, &c.words[i], false) {
			next++
		}
	}
	if next < len(w.words) || !w.telling() {
		return fit{}
	}
	next, left, altered := 0, 0, false
	for i := range c.words {
		switch have := &c.words[i]; {
		case next < len(w.words) && w.alike(next, have, false):
			next++
		case have.aside:
		case qualifiers.has(have.text):
			return fit{}
		case fillers.has(have.text) && i < len(c.words)-1:
		case next < len(w.words) && !reachVerbs.has(have.text), fillers.has(have.text):
			// "New Private Window" is no "New Window", nor "Zoom In" "Zoom".
			altered = true
		default:
			left++
		}
	}
	return fit{caption: c, score: partly, loose: altered || left*2 > len(w.words)}
}

// telling reports whether the words could single out a longer name.
func (w *wanted) telling() bool {
	return slices.ContainsFunc(w.words, func(each word) bool {
		return !each.symbol && !each.light && len(each.text) > 1 && !fillers.has(each.text)
	})
}
