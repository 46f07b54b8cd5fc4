package compact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
)

// Words that mark a constraint, firmly or loosely. They count only once the user's messages no longer fit whole.
var (
	firmWords = wordSet(`never always don't dont not must mustn't cannot can't shouldn't avoid only forbidden constraint rule
		nie niemals nicht immer kein keine nur jamais toujours pas nunca siempre sempre não mai non никогда всегда не нельзя только`)
	looseWords = wordSet(`no should keep leave use prefer stick stay without except instead unless ensure sure remember
		require required requires important limit most least within henceforth`)
	// firmMarks are phrases, and words of scripts that put no space round one.
	firmMarks = strings.Split("from now on|不要|不能|不得|不许|必须|禁止|务必|始终|只能|ないで|必ず|常に|절대|반드시|항상|마세요", "|")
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
	text string
	firm bool
}

// constraints returns the sentences of a message that limit how work is done. Piped input and code are not the user's word.
func constraints(text string) (found []constraint) {
	for i, prose := range strings.Split(task.Typed(text), "```") {
		if i%2 == 1 {
			continue
		}
		for _, sentence := range sentences(prose) {
			lower := strings.ToLower(strings.ReplaceAll(sentence, "’", "'"))
			words := strings.FieldsFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
			among := func(cues map[string]bool) bool {
				return slices.ContainsFunc(words, func(word string) bool { return cues[word] })
			}
			firm := among(firmWords) || slices.ContainsFunc(firmMarks, func(mark string) bool { return strings.Contains(lower, mark) })
			if firm || among(looseWords) {
				found = append(found, constraint{history.Excerpt(sentence, ruleBytes), firm})
			}
		}
	}
	return found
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

// rules returns the constraints of messages that fit a budget, in the order said.
// Firm ones come first, and of too many the oldest and the newest.
func rules(said []message, room budget) []string {
	var all []string
	places := map[bool][]int{}
	seen := map[string]bool{}
	for _, m := range said {
		for _, c := range constraints(m.Text) {
			if !seen[c.text] {
				seen[c.text] = true
				places[c.firm] = append(places[c.firm], len(all))
				all = append(all, "- "+c.text)
			}
		}
	}
	kept := make([]string, len(all))
	keep := func(places []int) {
		for n := range places {
			at := places[n/2]
			if n%2 == 0 {
				at = places[len(places)-1-n/2]
			}
			if room.takes(all[at]) {
				kept[at] = all[at]
			}
		}
	}
	looseRoom := room / 3
	keep(places[true])
	room = min(room, looseRoom)
	keep(places[false])
	return slices.DeleteFunc(kept, func(rule string) bool { return rule == "" })
}
