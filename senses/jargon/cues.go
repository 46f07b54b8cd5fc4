package jargon

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

const (
	// longName is the weight of a sound that plain speech will hardly have by chance.
	longName = 110
	// worstSlip is the cost of a whole word. What differs by more is another name, however long it is.
	worstSlip = 32
)

// meant reports whether the speaker meant the name. The more shows that they meant one, the worse it may fit.
func (m match) meant(inEnglish bool) bool {
	words := m.words()
	if m.name.form == correction {
		return m.cost == 0 || 4*m.cost <= m.weight && !isEveryday(m.text()) && m.isWhole() && !m.isRagged()
	}
	if !m.isWhole() || m.cost > worstSlip || m.cost > 0 && m.isNew() {
		return false
	}
	dotted := slices.ContainsFunc(words, func(t token) bool { return t.dotted })
	if strings.ContainsAny(m.name.said, "./") && (m.name.form == fileName || m.name.form == folderName) {
		return m.meantAsPath(dotted, inEnglish)
	}
	if m.cost > 0 && slices.ContainsFunc(words, hasExtension) {
		return false
	}
	if !inEnglish {
		// The cues are English words. Without them the recogniser's own spelling must show a name.
		return m.cost == 0 && (m.name.form == term || slices.ContainsFunc(words, isJoined))
	}
	evidence := m.evidence()
	// A short name sounds like too much else to be allowed any slip.
	short := 15
	if m.name.form == term && len(words) > 1 {
		short = 0
	}
	percent := [...]int{0, 10, 24, 34, 40}[max(0, min(evidence, 4))]
	if m.isRagged() {
		percent /= 2
	}
	return evidence > 0 && 100*m.cost <= percent*max(0, m.weight-short)
}

// isRagged reports whether the span takes in a word of the sentence, or seems to be the end of a longer name.
func (m match) isRagged() bool {
	first, before := m.tokens[m.first], m.before(1)
	if first.is(grammar) && !before.is(slot|pointer|preposition|determiner) && before.letters != "to" {
		return !strings.HasPrefix(m.name.letters, first.letters)
	}
	return m.first > 1 && before.text != "" && !before.is(grammar|slot|pointer|kind|place) || m.strandsVerb()
}

// strandsVerb reports whether the span leaves two verbs in a row before it, as "user" does in "refactor add user".
func (m match) strandsVerb() bool {
	return m.before(1).is(verb) && !m.before(1).is(grammar|kind|place) && m.before(2).is(pointer)
}

func isJoined(t token) bool { return t.joined }

func isRare(t token) bool { return t.class == 0 && t.letters != "" }

func hasExtension(t token) bool {
	return listed(codeExtensions+otherExtensions, extensionOf(t.text))
}

// isWhole is false if the name would swallow an 's, a flag's dashes or the end of a sentence, which the "U." of spelt letters is not.
func (m match) isWhole() bool {
	words := m.words()
	first, last := words[0], words[len(words)-1]
	return first.text != clitic && !strings.HasPrefix(first.text, "-") && (last.text != clitic || strings.HasSuffix(m.name.letters, "s")) &&
		(m.weight >= longName || !slices.ContainsFunc(words[:len(words)-1], func(t token) bool { return t.last && len(t.letters) > 1 }))
}

// isNew reports whether the span names something that is yet to be made, and so is no slip for a name that exists.
func (s span) isNew() bool {
	naming := listed(" called named ", s.before(1).letters)
	if s.before(1).letters == "create" || s.before(1).letters == "it" && listed(" call name ", s.before(2).letters) {
		return true
	}
	for n := 2; s.before(n).text != ""; n++ {
		word := s.before(n).letters
		if (naming || s.before(1).is(kind|place)) && (listed(" create new ", word) || listed(" add make write ", word) && s.before(n-1).letters == "a" && n <= 4) ||
			word == "rename" && listed(" to as ", s.before(1).letters) {
			return true
		}
	}
	return false
}

func (m match) meantAsPath(dotted, inEnglish bool) bool {
	words, last, extension := m.words(), m.tokens[m.end-1], extensionOf(m.name.text)
	switch {
	case m.cost == 0:
		return true
	case slices.ContainsFunc(words, func(t token) bool { return hasExtension(t) && extensionOf(t.text) != extension }), words[0].letters == "slash":
		return false
	case strings.Contains(m.name.text, "/") && m.name.form == folderName:
		return strings.Contains(m.letters(), "slash") && 100*m.cost <= 20*m.weight
	}
	// Many files share the extension and "test", so it is the rest that has to fit.
	stem := m.weight - weightOf(soundOfAll(wordsOf(path.Ext(m.name.text))))
	for _, word := range wordsOf(m.name.text) {
		if listed(" test spec slash ", word) {
			stem -= weightOf(soundOf(word)) * 3 / 4
		}
	}
	if m.isRagged() {
		stem = stem * 2 / 3
	}
	switch {
	case !inEnglish:
		return dotted && 100*m.cost <= 20*stem
	case dotted && isEveryday(strings.TrimSuffix(strings.ToLower(m.text()), "."+extension)):
		// Everyday words are seldom misheard, so they are more likely to name another file.
		return 100*m.cost <= 24*stem+600
	case dotted:
		// The fewer files have the extension, the less else it can be.
		return 100*m.cost <= 42*stem+350+600/max(1, int(m.name.kin))
	case m.before(1).is(slot|preposition|place) || m.before(1).letters == "to":
		return 100*m.cost <= 22*stem || strings.HasSuffix(last.letters, extension) && isRare(last) && 100*m.cost <= 30*m.weight
	}
	return 100*m.cost <= 12*stem
}

// label reports whether a word for the name's sort goes with the span, and whether as in "the class called".
func (m match) label() (labelled, named bool) {
	first, before, sort := m.tokens[m.first], m.before(1), kind
	if m.name.form == fileName || m.name.form == folderName {
		sort = place
	}
	named = listed(" called named ", before.letters) && m.before(2).is(sort)
	follows := m.after().is(sort) && !first.is(determiner)
	leads := before.is(sort) && m.before(2).is(determiner) && (!first.is(grammar) || first.is(verb))
	return named || follows || leads || m.isSetOff(sort), named
}

// isSetOff reports whether the span ends a sentence as in "explain the type, diff hunk". Everyday words may be an order: "fix the type, run tests".
func (s span) isSetOff(sort class) bool {
	if s.first < 2 || !s.tokens[s.end-1].last || !slices.ContainsFunc(s.words(), isRare) {
		return false
	}
	article, label := s.tokens[s.first-2], s.tokens[s.first-1]
	return article.letters == "the" && label.is(sort) && !label.last
}

// evidence counts what shows that the span is a name, and no plain English.
func (m match) evidence() int {
	words := m.words()
	first, last := words[0], words[len(words)-1]
	rare, compound := slices.ContainsFunc(words, isRare), len(parts(m.name.said)) > 1
	labelled, named := m.label()
	switch {
	case m.name.form == term:
		return m.evidenceOfTerm(rare)
	case len(words) == 1 && first.is(everyday) && len(parts(first.text)) == 1 && (!named || m.cost > 0):
		return 0
	case !compound && m.name.form == fileName:
		return m.evidenceOfBareFile(labelled)
	case !compound && !labelled && !m.before(1).is(pointer), m.name.form == folderName && !labelled:
		return 0
	case labelled && !rare && (first.is(grammar) || last.is(grammar)) && m.cost > 0:
		return 2
	case labelled, slices.ContainsFunc(words, isJoined):
		return m.withShape(3+m.position(), rare)
	case first.is(determiner|pronoun) && !m.mishearsStart(), last.is(determiner | pronoun):
		return 0
	}
	return m.withShape(m.position(), rare)
}

// withShape adds what the span's own words show.
func (m match) withShape(points int, rare bool) int {
	words, before := m.words(), m.before(1)
	if len(words) >= 4 && !slices.ContainsFunc(words, func(t token) bool { return t.is(determiner) }) {
		points++
	}
	if m.weight >= longName {
		points++
	}
	// The recogniser gives capitals to what it takes for a name.
	if m.first > 0 && len(words) > 1 && !slices.ContainsFunc(words, func(t token) bool { return t.text == strings.ToLower(t.text) }) {
		points++
	}
	// Two words can be plain English though one is rare: "in tmux", "the wake phrase", "guard git".
	alone := len(words) != 2 || before.text != "" && !before.is(determiner) && !words[0].is(grammar) || before.text == "" && m.after().text == ""
	if rare && (points > 0 || m.cost == 0 && alone) {
		points++
	}
	if len(words) >= 3 && points > 0 && m.cost < m.weight/8 {
		points++
	}
	return points
}

// evidenceOfBareFile takes "read me" and "make file" for names only where a noun belongs.
func (m match) evidenceOfBareFile(labelled bool) int {
	before := m.before(1)
	noun := (before.is(determiner) || before.is(preposition|slot) && !m.tokens[m.first].is(grammar)) && !m.after().is(determiner)
	if labelled || !isEveryday(m.name.said) && (noun || m.end-m.first == 1 && m.cost == 0) {
		return 1
	}
	return 0
}

// mishearsStart reports whether the first word is only a syllable of the name, as in "the fault link" for defaultLink.
func (m match) mishearsStart() bool {
	const slip = 9
	return m.cost <= slip && m.end-m.first > 2 && wordsOf(m.name.said)[0] != m.tokens[m.first].letters
}

func (m match) evidenceOfTerm(rare bool) int {
	switch {
	case rare && len(m.words()) > 1:
		return 4
	case rare && m.weight > 45:
		return 3
	case rare, len(m.words()) > 1 && !isEveryday(m.name.text), len(m.words()) > 1 && m.position() > 0:
		return 1
	}
	return 0
}

// position counts what the grammar shows. English gives a thing an article, and puts no verb where a thing belongs.
func (m match) position() (points int) {
	words, before, after := m.words(), m.before(1), m.after()
	first, last := words[0], words[len(words)-1]
	// In "add a comment to" a thing follows, and in "I want to" a verb.
	towards := (before.letters == "to" || before.is(preposition)) && m.before(2).is(kind|aspect) ||
		before.letters == "to" && listed(" go jump ", m.before(2).letters)
	switch {
	case before.is(pointer), towards:
		points = 2
	case before.is(slot | preposition), listed(" defined declared ", after.letters) && m.first > 0:
		points = 1
	case before.is(determiner) && first.is(verb) && !first.is(link) && (after.text == "" || after.is(grammar)):
		return 1
	default:
		return 0
	}
	asked := listed(" is s does did was think make why how when if because ", before.letters)
	switch {
	case after.is(sequel) && asked, listed(" defined declared ", after.letters):
		points += 2
	case after.is(determiner|pronoun) && !asked, after.text != "" && !after.is(grammar|kind) && !asked:
		// The phrase goes on.
		points--
	}
	switch {
	case first.is(verb) && (!first.is(link) || points > 1), m.soundsLikeVerb():
		points++
	case isGerund(last.letters) && points == 2 && len(words) == 2:
		points = 0
	case first.is(grammar) && !m.mishearsStart(), last.is(grammar), last.is(mass) && len(words) < 3, points == 1 && needsNoArticle(last.letters):
		points--
	}
	return points
}

// soundsLikeVerb reports whether the name begins with a verb that was written as its twin or nearly, such as "right".
func (m match) soundsLikeVerb() bool {
	word, first := wordsOf(m.name.said)[0], m.tokens[m.first]
	return word != first.letters && classOf(word)&verb != 0 && (soundOf(word) == first.sound || isRare(first) && distance(first.sound, soundOf(word)) <= 5)
}

func needsNoArticle(word string) bool {
	return isGerund(word) || slices.ContainsFunc([]string{"s", "ed", "tion"}, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

func isGerund(word string) bool {
	stem, ok := strings.CutSuffix(word, "ing")
	return ok && strings.ContainsAny(stem, "aeiouy")
}

// fit tells apart names that sound the same, by what was said of their shape.
func (m match) fit() (points int) {
	said := func(list string) bool {
		return listed(list, m.after().letters) || listed(list, m.before(1).letters) || m.before(1).letters == "called" && listed(list, m.before(2).letters)
	}
	underscore := slices.ContainsFunc(m.words(), func(t token) bool { return strings.EqualFold(t.text, "underscore") })
	for _, fits := range [...]bool{
		m.name.form == term,
		strings.Contains(m.name.text, "_") && underscore,
		strings.HasPrefix(m.name.text, "_") == (strings.EqualFold(m.tokens[m.first].text, "underscore") || strings.HasPrefix(m.tokens[m.first].text, "_")),
		said(" class struct type interface enum component ") && unicode.IsUpper(rune(m.name.text[0])) && m.name.text != strings.ToUpper(m.name.text),
		said(" constant macro ") && m.name.text == strings.ToUpper(m.name.text),
	} {
		if fits {
			points++
		}
	}
	return points
}
