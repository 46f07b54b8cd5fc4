package rewrite

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/oa/oa/agent/task"
)

// A Query is a task, read for the places that it points at.
type Query struct {
	// terms maps each term to its weight. An exact word or phrase is kept with a leading "=".
	terms map[string]float64
	// phrases are the quoted parts, in lower case.
	phrases []string
	// wanted are the literals that the new text should hold.
	wanted []string
	// renamed is the identifier that the task wants gone.
	renamed string
	line    int

	// wholeLines is set when what is to be removed is a line or a block, not a part of a line.
	wholeLines                                     bool
	mends, adds, removes, everywhere, atEnd, atTop bool
}

const stopWords = ` a about add after all also an and are as at be because been before but by can change code correct currently
do does edit else file fix for from function has have in instead into is it its keep line make me method modify must need new
not now of on only or other please rather remove replace return returns right same set should so than that the then there this to
update use value was when which with wrong bug `

type queryCues struct {
	mends, surelyAdds, adds, removes, wholeLines, everywhere, atEnd, atTop *regexp.Regexp
	line, wanted, renamed, retraction, clause                              *regexp.Regexp
}

var cues = sync.OnceValue(func() queryCues {
	word := func(words string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + words + `)\b`) }
	return queryCues{
		mends:      word(`fix|bugs?|buggy|wrong|incorrect\w*|broken|fails?|failing|crash\w*|mistake|off.by.one|should|but|ignores|misses|forgets`),
		surelyAdds: word(`(?:add|insert|append|write|include) (?:an?|the|new|some|missing)`),
		adds:       word(`add|append|insert|prepend|put|include|implement|write|import|create|document|also`),
		// Only as an order: "Delete" may be a label, and "strip" a method.
		removes:    regexp.MustCompile(task.ClauseStart + `(?:remove|delete|drop|strip out|get rid of|erase|take out)\b`),
		wholeLines: word(`(?:remove|delete|drop) (?:the )?(?:(?:unused|old|deprecated|whole|entire) )?(?:\S+ )?(?:function|method|class|line|section|block|rule|entry)`),
		everywhere: word(`rename|(?:replace|change|remove|delete|fix) (?:all|every|each)|everywhere|throughout`),
		atEnd:      word(`append|(?:the )?(?:end|bottom) of|(?:at|to) the (?:end|bottom)|last line`),
		atTop:      word(`prepend|(?:at|to) the (?:very )?(?:top|start|beginning)|first line|shebang`),

		line: regexp.MustCompile(`(?i)(?:\bline |\.[a-z]+:)(\d+)\b`),
		// A number counts only where nothing qualifies it: not "1 to 10", "up to 5" or "to 5 minutes".
		wanted: regexp.MustCompile(`(?i)\b(?:to|with|says?|reads?|prints?|containing|contains|text|line|exactly:?)\s+` +
			"(?:\"([^\"\n]+)\"|'([^'\n]+)'|`([^`\n]+)`)|" +
			`\b(?:change|set|bump|update|raise|lower|increase|decrease|reduce)\b[^;\n]*? to (\d+(?:\.\d+)*)(?:[.,;]?\s*$|[.,;]\s|\s+(?:in|for|and|instead)\b)`),
		renamed: regexp.MustCompile(`(?i)\brename (?:the )?(?:\w+ )?\W?(\w+)(?:\(\))?\W? +(?:(?:function|variable|method|class) )?(?:in +(?:\w+ )?)?to\b|` +
			`\b(?:replace|change) (?:all|every) (?:(?:occurrence|instance|use|mention)s? of )?\W?(\w+)\W? +(?:in +)?(?:with|to)\b`),
		retraction: regexp.MustCompile(`(?i)\n(?:no|wait|actually|sorry|instead)\b`),
		clause:     regexp.MustCompile(`(?i)(?:[,;.]\s*|\s)(?:and|also|then)(?: also| then)?\s+|;\s+`),
	}
})

// NewQuery reads a task. The names of its files say nothing of where to look inside them.
func NewQuery(text string) Query {
	c, original, plain := cues(), text, task.Plain(text)
	q := Query{
		terms: map[string]float64{}, mends: c.mends.MatchString(plain), adds: c.adds.MatchString(plain), removes: c.removes.MatchString(plain),
		wholeLines: c.wholeLines.MatchString(plain),
		everywhere: c.everywhere.MatchString(plain), atEnd: c.atEnd.MatchString(plain), atTop: c.atTop.MatchString(plain),
	}
	if q.mends {
		// In a report of a bug, "add" is more often a function than an order.
		q.adds = c.surelyAdds.MatchString(plain)
	}
	if match := c.line.FindStringSubmatch(text); match != nil && !slices.ContainsFunc(task.Quotes(text), func(s string) bool { return strings.Contains(s, match[0]) }) {
		q.line, _ = strconv.Atoi(match[1])
	}
	for _, name := range task.Names(text) {
		text = strings.NewReplacer(`"`+name+`"`, " ", "'"+name+"'", " ", "`"+name+"`", " ", name, " ").Replace(text)
	}
	for _, phrase := range task.Quotes(text) {
		if phrase = strings.TrimSpace(phrase); phrase != "" {
			q.phrases = append(q.phrases, strings.ToLower(phrase))
		}
	}
	orders := c.retraction.Split(text, -1)
	for _, match := range c.wanted.FindAllStringSubmatch(orders[len(orders)-1], -1) {
		// A quotation that held a file's name has lost it by now.
		if literal := strings.Join(match[1:], ""); strings.Contains(original, literal) {
			q.wanted = append(q.wanted, literal)
		}
	}
	if match := c.renamed.FindStringSubmatch(text); match != nil {
		q.renamed = match[1] + match[2]
	}
	q.Hint(text, 1)
	return q
}

// Hint adds the words of a text that also points at the place, such as a failing test.
func (q Query) Hint(text string, weight float64) {
	for _, word := range identifiers(text) {
		exact := weight
		switch {
		case len(subwords(word)) > 1:
			// Only someone who means that identifier spells it out.
			exact *= 3
		case strings.Contains(stopWords, " "+strings.ToLower(word)+" "):
			// "add" may be the verb or the function, so it counts, but little.
			q.raise("="+word, weight/4)
			continue
		}
		q.raise("="+word, exact)
		for _, part := range subwords(word) {
			q.raise(stem(part), weight)
		}
	}
}

func (q Query) raise(term string, weight float64) { q.terms[term] = max(q.terms[term], weight) }

// termsIn returns the query's terms that a text holds.
func (q Query) termsIn(text string) []string {
	var found []string
	note := func(term string) {
		if q.terms[term] > 0 && !slices.Contains(found, term) {
			found = append(found, term)
		}
	}
	for _, word := range identifiers(text) {
		note("=" + word)
		for _, part := range subwords(word) {
			note(stem(part))
		}
	}
	return found
}

// mentions reports whether the task speaks of something in a text.
func (q Query) mentions(text string) bool {
	return q.quotes(text) > 0 || slices.ContainsFunc(q.termsIn(text), func(term string) bool { return q.terms[term] >= 1 })
}

// quotes counts the task's quoted phrases in a text.
func (q Query) quotes(text string) int {
	count := 0
	for _, phrase := range q.phrases {
		if strings.Contains(strings.ToLower(text), phrase) {
			count++
		}
	}
	return count
}

// Unmet says which of the task's literal words a text lacks, or is nil.
func (q Query) Unmet(text string) error {
	for _, literal := range q.wanted {
		if !q.removes && !strings.Contains(strings.ToLower(text), strings.ToLower(literal)) {
			return fmt.Errorf("that text lacks %q", literal)
		}
	}
	return nil
}

// maxMend is the most lines that a fix is expected to span. A weak model that changes more has lost its place.
const maxMend = 5

// Suspect says why an edit is probably not what the task wants, or is nil.
func (q Query) Suspect(edit Edit) error {
	if q.mends && !q.everywhere && edit.reach > maxMend {
		return errors.New("that text changes more lines than one bug needs")
	}
	if q.renamed != "" && slices.Contains(identifiers(edit.New), q.renamed) {
		return fmt.Errorf("that text still has %q", q.renamed)
	}
	return nil
}

// Mends reports whether the task tells of a bug, and leaves it to the model to find the cure.
func (q Query) Mends() bool { return q.mends && len(q.wanted) == 0 }

func (q Query) onlyRemoves() bool { return q.removes && !q.adds && !q.mends && len(q.wanted) == 0 }

// WantsEmpty reports whether the task speaks of an empty file.
func (q Query) WantsEmpty() bool { return q.terms["=empty"] > 0 || q.terms["=blank"] > 0 }

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

// subwords splits snake_case and camelCase, and parts letters from digits.
func subwords(word string) []string {
	var parts []string
	for piece := range strings.SplitSeq(word, "_") {
		start, last := 0, rune(0)
		for i, r := range piece {
			if i > 0 && (unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) != unicode.IsDigit(last)) {
				parts, start = append(parts, piece[start:i]), i
			}
			last = r
		}
		if piece != "" {
			parts = append(parts, piece[start:])
		}
	}
	return parts
}

// stem makes "retries", "retry" and "Retrying" one term.
func stem(word string) string {
	word = strings.ToLower(word)
	for _, suffix := range []string{"imum", "ation", "ing", "ies", "ied", "es", "ed", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, suffix); ok && len(root) >= 3 {
			return root
		}
	}
	return word
}

// Line returns the line number that the task gives, or 0.
func (q Query) Line() int { return q.line }
