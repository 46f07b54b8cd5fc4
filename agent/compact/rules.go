package compact

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
)

// A force says how surely a sentence is a rule. Cues count only once the user's messages no longer fit whole.
type force int

const (
	// ordered is an imperative or a permission: "Never push", "You may edit".
	ordered force = iota
	// stated has a word that rules use, as reports do at times: "Amounts are always in cents".
	stated
	// hinted has a word that any talk uses: "The page does not load".
	hinted
	noRule
)

var (
	// bindingWords order or allow wherever they stand.
	bindingWords = wordSet(`must mustn't forbidden constraint henceforth muss musst darfst dürfen нельзя можешь puedes podes puoi peux pouvez`)
	// firmWords order at the start of a clause, and negations do too.
	firmWords = wordSet(`never always only avoid nie niemals immer nur jamais toujours nunca siempre sempre mai никогда всегда только`)
	negations = wordSet(`don't dont nicht kein keine ne não non не`)
	// statingWords make a sentence stated, and looseWords do at the start of a clause.
	statingWords = wordSet(`should shouldn't rule prefer allowed permitted`)
	looseWords   = wordSet(`no not cannot can't pas keep leave use stick stay without except instead unless ensure sure remember
		require required requires important limit most least within anymore`)
	// leadIns may stand before an imperative.
	leadIns = wordSet(`please and but also so then just now you we ever bitte пожалуйста`)
	// bindingMarks are phrases, and words of scripts that put no space round one.
	bindingMarks = strings.Split(" from now on | you may | you can | you can't | you cannot | you should | you shouldn't | are allowed to | are not allowed to | "+
		"you're allowed | feel free | free to | fine to | ok to | okay to | no longer appl| no longer need | no need to | never mind | go ahead and | "+
		"forget what i | ignore what i |不要|不能|不得|不许|必须|禁止|务必|始终|只能|你可以|允许|ないで|必ず|常に|てもいい|절대|반드시|항상|마세요|해도 돼", "|")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// ruleBytes bounds one constraint, since pasted text may have no end of sentence.
const ruleBytes = 400

type constraint struct {
	text  string
	force force
}

// constraints returns the sentences of a message that limit how work is done. Piped input and code are not the user's word.
func constraints(text string) (found []constraint) {
	for i, prose := range strings.Split(task.Typed(text), "```") {
		if i%2 == 1 {
			continue
		}
		for _, sentence := range sentences(prose) {
			if force := forceOf(sentence); force != noRule {
				found = append(found, constraint{history.Excerpt(sentence, ruleBytes), force})
			}
		}
	}
	return found
}

var contracted = strings.NewReplacer("’", "'", "do not", "don't")

func forceOf(sentence string) force {
	lower := contracted.Replace(strings.ToLower(sentence))
	strongest := noRule
	for clause := range strings.FieldsFuncSeq(lower, func(r rune) bool { return strings.ContainsRune(",;:(—", r) }) {
		words := strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
		spaced := " " + strings.Join(words, " ") + " "
		if slices.ContainsFunc(bindingMarks, func(mark string) bool { return strings.Contains(spaced, mark) }) {
			return ordered
		}
		leads := true
		for _, word := range words {
			switch {
			case bindingWords[word], leads && (firmWords[word] || negations[word]):
				return ordered
			case firmWords[word], statingWords[word], leads && looseWords[word]:
				strongest = stated
			case negations[word], looseWords[word]:
				strongest = min(strongest, hinted)
			}
			leads = leads && leadIns[word] || word == "but" || word == "please"
		}
	}
	return strongest
}

var sentenceEnds = strings.NewReplacer(". ", ".\n", "! ", "!\n", "? ", "?\n", "。", "。\n", "！", "！\n", "？", "？\n")

// sentences puts a line that ends in a colon before each item of the list under it, which may mean the opposite alone.
func sentences(prose string) []string {
	var all []string
	heading := ""
	for line := range strings.Lines(prose) {
		line = strings.TrimSpace(line)
		if item := strings.TrimLeft(line, "-*•0123456789.) "); item != line && heading != "" {
			if all[len(all)-1] == heading {
				all = all[:len(all)-1]
			}
			all = append(all, heading+" "+item)
			continue
		}
		if line == "" {
			continue
		}
		all, heading = append(all, strings.Split(sentenceEnds.Replace(line), "\n")...), ""
		if strings.HasSuffix(line, ":") {
			heading = all[len(all)-1]
		}
	}
	return all
}

// rules returns the constraints of messages that fit a budget, in the order said, and how many do not.
// The surest come first, and of too many the oldest and the newest.
func rules(said []message, room budget) (kept []string, more int) {
	var all []string
	var places [noRule][]int
	// A rule that is said again stands where it was said last, after whatever lifted it.
	latest := map[string]int{}
	for _, m := range said {
		for _, c := range m.constraints() {
			if at, again := latest[c.text]; again {
				places[c.force] = slices.DeleteFunc(places[c.force], func(place int) bool { return place == at })
			}
			latest[c.text], places[c.force] = len(all), append(places[c.force], len(all))
			all = append(all, fmt.Sprintf("- %s (%s, %s)", c.text, history.EntryID(m.ID), m.state))
		}
	}
	kept = make([]string, len(all))
	hintedRoom := room / 3
	room.keep(kept, all, places[ordered])
	room.keep(kept, all, places[stated])
	room = min(room, hintedRoom)
	room.keep(kept, all, places[hinted])
	kept = slices.DeleteFunc(kept, func(rule string) bool { return rule == "" })
	return kept, len(latest) - len(kept)
}
