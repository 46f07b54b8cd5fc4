package aim

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A reading is one way to understand a phrase. "Last name" has two: a name, and the last of those called "name".
type reading struct {
	name    []word
	kind    *kind
	state   state
	ordinal ordinal
	clauses []clause
	// acts is set when a verb asks for more than a click, which a mere label cannot give.
	acts bool
	// cost grows with each word that is taken for grammar, so that the most literal reading wins.
	cost float64
}

// An ordinal picks one of several.
type ordinal struct {
	// nth counts from 1, or from -1 for the last.
	nth int
	// side is the edge or corner to count from. Without one, they are counted in reading order.
	side image.Point
	// doubtful is set when the word could as well begin a name that is not there.
	doubtful bool
}

// A clause says where the target is: a relation and its object.
type clause struct {
	relation relation
	object   []word
}

type state int

const (
	anyState state = iota
	focused
	checked
	unchecked
)

const (
	grammarCost = 0.01
	nounCost    = 0.04
	intentCost  = 0.15

	// A longer phrase is taken literally, since its readings would be too many.
	longestPhrase = 40
	mostClauses   = 3
)

const (
	courtesies wordList = "please now then can-you could-you i-want-to i-need-to id-like-to help-me"
	thanks     wordList = "please for-me now thanks"
	articles   wordList = "the a an my this that"
	// After a clickVerb comes a name. After a reachVerb comes a place, which the phrase may describe.
	clickVerbs wordList = `click click-on click-in click-into click-at double-click double-click-on right-click right-click-on left-click left-click-on
		middle-click press press-on tap tap-on hit push point-at point-to hover-over type-in type-into`
	reachVerbs wordList = `select choose pick activate focus focus-on toggle tick untick check uncheck open open-up view show show-me see display expand
		go-to go-into go-back-to switch-to change-to navigate-to jump-to move-to return-to visit launch access browse look-at check-out
		use set-as set-to enter input type fill fill-in locate`
	toggleVerbs wordList = "enable disable turn-on turn-off switch-on switch-off"
	// intentVerbs do something with a thing, which a control of that name will mostly offer.
	intentVerbs wordList = "add insert create change set adjust edit modify manage configure customize play start run find search-for apply get read review"
	// classNouns say what sort of thing a name stands for: "the Downloads folder".
	classNouns wordList = "folder directory file page section category mode view panel pane window app application program tool feature function action setting option"
	// objects may follow a command without changing it: "save the document".
	objects wordList = "file document page form window dialog computer changes item message text selection"
	namers  wordList = "labelled labeled called named titled saying marked that-says which-says that-reads reading with with-text with-the-text with-label with-the-label containing showing"
)

// readings returns every way to understand the words.
func readings(words []word) (all []reading) {
	if len(words) == 0 {
		return nil
	}
	all = []reading{{name: words}}
	if len(words) > longestPhrase {
		return all
	}
	for _, order := range orders(words) {
		for _, start := range openings(order) {
			for _, r := range withClauses(start) {
				all = append(all, heads(r)...)
			}
		}
	}
	return all
}

// splitPhrase also marks what is quoted.
func splitPhrase(phrase string) []word {
	words := split(phrase)
	for at := 0; at < len(phrase); {
		mark, size := utf8.DecodeRuneInString(phrase[at:])
		from := at + size
		closers := closingQuotes(mark)
		if opens := at == 0 || mark != '\'' || phrase[at-1] == ' '; closers != "" && opens {
			if length := strings.IndexAny(phrase[from:], closers); length > 0 {
				for i, w := range words {
					words[i].quoted = w.quoted || w.from >= from && w.from < from+length
				}
				_, size = utf8.DecodeRuneInString(phrase[from+length:])
				from += length + size
			}
		}
		at = from
	}
	return words
}

func closingQuotes(opening rune) string {
	switch opening {
	case '"', '“', '„':
		return `"”“`
	case '\'', '‘':
		return "'’"
	case '`':
		return "`"
	case '«', '「':
		return "»」"
	}
	return ""
}

// orders drops courtesies, and takes out a place that comes first: "in Mousepad, click Save", "File > Save", "Bob's Delete button".
func orders(words []word) []reading {
	all := []reading{{name: words}}
	if plain := words[courtesies.prefix(words):]; len(plain) > thanks.suffix(plain) {
		if plain = plain[:len(plain)-thanks.suffix(plain)]; len(plain) < len(words) {
			words = plain
			all = append(all, reading{name: words, cost: grammarCost})
		}
	}
	for i, w := range words[:len(words)-1] {
		first := words[:i+1]
		relation, n := relationAt(words)
		switch {
		case n > 0 && n <= i && (w.pause || clickVerbs.prefix(words[i+1:]) > 0):
			first = first[n:]
		case i > 0 && !w.quoted && wordList("> → -> »").has(w.text):
			relation, first = inside, first[:i]
		case w.possessive && !w.quoted && n == 0:
			relation, first = belonging, first[clickVerbs.prefix(first[:i]):]
		default:
			continue
		}
		return append(all, reading{name: words[i+1:], clauses: []clause{{relation, first}}, cost: 2 * grammarCost})
	}
	return all
}

// openings takes off a verb and an article, or not.
func openings(r reading) (all []reading) {
	add := func(verb int, cost float64, k *kind) {
		for _, n := range slices.Compact([]int{verb, verb + articles.prefix(r.name[verb:])}) {
			if n < len(r.name) {
				all = append(all, reading{name: r.name[n:], kind: k, clauses: r.clauses, acts: cost > grammarCost, cost: r.cost + cost + float64(n-verb)*grammarCost})
			}
		}
	}
	add(0, 0, nil)
	if n := clickVerbs.prefix(r.name); n > 0 {
		add(n, grammarCost, nil)
		return all
	}
	if n := len(r.name) - 2; n > 0 && wordList("the this my").holds(r.name[n:n+1]) && objects.holds(r.name[n+1:]) {
		all = append(all, reading{name: r.name[:n], kind: &commandKind, clauses: r.clauses, cost: r.cost + intentCost})
	}
	// "Select All" is not "All".
	if len(r.name) == 2 && qualifiers.holds(r.name[1:]) {
		return all
	}
	if n := reachVerbs.prefix(r.name); n > 0 {
		add(n, 2*grammarCost, nil)
		add(1, 3*grammarCost, nil)
	} else if n := toggleVerbs.prefix(r.name); n > 0 {
		add(n, nounCost, &toggleKind)
	} else if n := intentVerbs.prefix(r.name); n > 0 && n < len(r.name) && sentence(r.name, n) {
		add(n, intentCost, nil)
	}
	return all
}

// sentence tells "add an account" from the names "Add Account" and "the add account button".
func sentence(words []word, verb int) bool {
	rest := words[verb:]
	return articles.prefix(rest) > 0 || rest[0].quoted || !words[0].capital && kindOf(words[len(words)-1:]) == nil
}

// withClauses returns r, and every way to take clauses off the end of its name.
func withClauses(r reading) []reading {
	all := []reading{r}
	if len(r.clauses) == mostClauses {
		return all
	}
	for i, tried := len(r.name)-2, 0; i > 0 && tried < 4; i-- {
		relation, n := relationAt(r.name[i:])
		if n == 0 || i+n == len(r.name) {
			continue
		}
		shorter := r
		shorter.name, shorter.cost = r.name[:i], r.cost+grammarCost
		object := r.name[i+n:]
		if side, ok := sideOf(object); ok && (relation == inside || relation == belonging) {
			shorter.ordinal.side = side
		} else {
			shorter.clauses = append([]clause{{relation, object}}, r.clauses...)
			tried++
		}
		all = append(all, withClauses(shorter)...)
	}
	return all
}

// heads takes an ordinal, a state and a role off the name, or not.
func heads(r reading) []reading {
	if r.ordinal.side != (image.Point{}) {
		r.ordinal.nth = 1
	}
	all := []reading{r}
	for _, step := range []func(reading) []reading{withOrdinal, withState, withKind} {
		for _, each := range all {
			all = append(all, step(each)...)
		}
	}
	return all
}

// rest returns r with a shorter name.
func (r reading) rest(name []word) reading {
	r.name, r.cost = name, r.cost+grammarCost
	return r
}

func withOrdinal(r reading) (all []reading) {
	words := r.name
	if n := len(words) - 2; n > 0 && wordList("number #").holds(words[n:n+1]) {
		if nth, err := strconv.Atoi(words[n+1].text); err == nil && nth > 0 {
			numbered := r.rest(words[:n])
			numbered.ordinal.nth, numbered.ordinal.doubtful = nth, true
			all = append(all, numbered)
		}
	}
	o, n := ordinalAt(words)
	if n == 0 || n == len(words) {
		return all
	}
	if o.side == (image.Point{}) {
		o.side = r.ordinal.side
	}
	o.doubtful = (words[0].capital || !words[n].capital && !words[n].quoted) && !strings.HasSuffix(words[n-1].text, "most")
	r = r.rest(words[n:])
	r.ordinal = o
	return append(all, r)
}

func ordinalAt(words []word) (o ordinal, length int) {
	if words[0].quoted {
		return o, 0
	}
	for n := min(2, len(words)); n > 0; n-- {
		if side, ok := sideOf(words[:n]); ok && !words[0].light {
			return ordinal{nth: 1, side: side}, n
		}
	}
	text := words[0].text
	nth := 1 + slices.Index(strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"), text)
	if digits := strings.TrimRight(text, "stndrh"); wordList("st nd rd th").has(text[len(digits):]) {
		if n, err := strconv.Atoi(digits); err == nil {
			nth = n
		}
	}
	switch fromEnd := wordList("last to-last from-last from-the-end").prefix(words[1:]); {
	case text == "last" || text == "final":
		return ordinal{nth: -1}, 1
	case text == "penultimate":
		return ordinal{nth: -2}, 1
	case nth <= 0:
		return o, 0
	case fromEnd > 0 && nth > 1:
		return ordinal{nth: -nth}, 1 + fromEnd
	}
	return ordinal{nth: nth}, 1
}

// sideOf reads "the top right corner".
func sideOf(words []word) (side image.Point, ok bool) {
	for _, w := range words {
		switch text := strings.TrimSuffix(w.text, "most"); {
		case w.quoted:
			return side, false
		case text == "top" || text == "upper":
			side.Y = -1
		case text == "bottom" || text == "lower" || text == "lowest":
			side.Y = 1
		case text == "left":
			side.X = -1
		case text == "right":
			side.X = 1
		case text != "" && !wordList("the far very hand side corner edge of screen").has(text):
			return side, false
		}
	}
	return side, side != image.Point{}
}

func withState(r reading) []reading {
	for i, words := range [...]wordList{
		// Looks cannot be checked, so the rest has to be enough.
		anyState:  "only big large small little blue green red grey gray black white orange round",
		focused:   "focused focussed active current currently-focused",
		checked:   "checked ticked selected",
		unchecked: "unchecked unticked unselected",
	} {
		// Only before a role, or before what is written as a name: "Current password" is one itself.
		if n := words.prefix(r.name); n > 0 && n < len(r.name) && (state(i) != anyState && kindOf(r.name[n:]) != nil || !r.name[0].capital && (r.name[n].capital || r.name[n].quoted)) {
			r = r.rest(r.name[n:])
			r.state = state(i)
			return []reading{r}
		}
	}
	return nil
}

func withKind(r reading) (all []reading) {
	words := r.name
	add := func(k *kind, name []word, cost float64) {
		with := r.rest(name)
		with.kind, with.cost = k, with.cost+cost
		all = append(all, with)
	}
	for n := 1; n <= min(3, len(words)); n++ {
		// A role by itself is written in small letters: "Image" is the name of a menu.
		if k := kindOf(words[len(words)-n:]); k != nil && (len(words) > 1 || !words[0].capital || r.cost > 2*grammarCost) {
			add(k, words[:len(words)-n], 0)
		}
		if k := kindOf(words[:n]); k != nil && n < len(words) {
			// "Tab width" is a name too, so a role comes first only in small letters or before a word such as "called".
			if namer := namers.prefix(words[n:]); namer > 0 && n+namer < len(words) {
				add(k, words[n+namer:], 0)
			} else if !words[0].capital || words[n].quoted {
				add(k, words[n:], grammarCost)
			}
		}
	}
	if last := len(words) - 1; last > 0 && !words[last].quoted && classNouns.has(words[last].stem) && !changedByNoun(words[:last]) {
		add(r.kind, words[:last], nounCost)
	}
	if len(words) > 2 && classNouns.holds(words[:1]) && wordList("named called titled").holds(words[1:2]) {
		add(r.kind, words[2:], nounCost)
	}
	return all
}

func changedByNoun(words []word) bool {
	last := words[len(words)-1:]
	return commands.holds(last) || qualifiers.holds(last) || fillers.holds(last)
}
