package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

type memoryPatterns struct{ listing, remember, forget, personal, self, sentence *regexp.Regexp }

var memoryCues = sync.OnceValue(func() memoryPatterns {
	const polite = `(?is)^\s*(?:(?:please|also|and|ok|okay|now|from now on|for the future|can you|could you),?\s+)*`
	return memoryPatterns{
		listing:  regexp.MustCompile(`(?i)\bwhat (?:\w+ ){0,2}you (?:remember|know about me)\b`),
		remember: regexp.MustCompile(polite + `(?:remember|memori[sz]e|keep in mind|don't forget|do not forget)(?:(?: that| this)?\s*[:,]\s*|\s+that\s+|\s+)(.+)`),
		forget:   regexp.MustCompile(polite + `forget (?:that|about|what I (?:said|told you) about) ([^,;\n]+?)[.!\s]*$`),
		personal: regexp.MustCompile(`(?i)^(?:i|my)\b`),
		self:     regexp.MustCompile(`(?i)\b(?:i|my)\b`),
		sentence: regexp.MustCompile(`(?i)[.!]\s+(?:(?:and )?(then|now),?\s+)?|,? and (then)\s+`),
	}
})

// SpeaksOfMemory reports whether a request may want something remembered, forgotten or recalled.
// A wrong yes costs a line of the prompt, so this knows more languages than the other cues.
func SpeaksOfMemory(request string) bool {
	const cues = "remember|memoris|memoriz|forget|recall|keep in mind|make a note|from now on|your memory|to memory|last time|" +
		"we discussed|we decided|we talked|i told you|earlier conversation|previous conversation|" +
		"recuerd|olvid|souviens|retiens|oublie|merk dir|merke dir|vergiss|erinner|lembr|ricord|запомни|помнишь|забудь|" +
		"记住|记得|記住|記得|忘记|忘記|覚え|忘れ|기억"
	request = strings.ToLower(request)
	return slices.ContainsFunc(strings.Split(cues, "|"), func(cue string) bool { return strings.Contains(request, cue) })
}

// AsksForMemories reports whether a request wants to hear what is remembered, whatever that is.
func AsksForMemories(request string) bool { return memoryCues().listing.MatchString(request) }

// AboutTheUser reports whether a request speaks of the one who makes it.
func AboutTheUser(request string) bool { return memoryCues().self.MatchString(request) }

// A Memo is an order to remember something.
type Memo struct {
	Fact string
	// Personal is set for a fact about the user.
	Personal bool
	// Rest is the request that follows the fact, or "".
	Rest string
}

// ToRemember reads a request that begins with "remember that".
func ToRemember(request string) (Memo, bool) {
	c := memoryCues()
	match := c.remember.FindStringSubmatch(request)
	if match == nil {
		return Memo{}, false
	}
	memo := Memo{Fact: strings.TrimSpace(match[1])}
	for _, at := range c.sentence.FindAllStringSubmatchIndex(memo.Fact[:min(len(memo.Fact), readLimit)], -1) {
		rest := memo.Fact[at[1]:]
		order, led := Read(rest), at[2] >= 0 || at[4] >= 0
		if order.Changes && len(order.Names) > 0 || order.Asks && strings.HasSuffix(rest, "?") || led && (order.Changes || order.Runs || order.Asks) {
			memo.Fact, memo.Rest = memo.Fact[:at[0]], rest
			break
		}
	}
	first, after, _ := strings.Cut(strings.ToLower(memo.Fact), " ")
	// "Remember what I said?" asks, and "remember to update a.py" orders a change.
	if order := Read(after); listed("what when where how why who which", first) || first == "to" && order.Changes && len(order.Names) > 0 ||
		after == "" && len(first) == len([]rune(first)) || strings.HasSuffix(memo.Fact, "?") && !strings.Contains(strings.ToLower(request), "you remember that") {
		return Memo{}, false
	}
	memo.Fact = strings.TrimSuffix(memo.Fact, "?")
	memo.Personal = c.personal.MatchString(memo.Fact)
	return memo, true
}

// ToForget returns what a request of the form "forget that …" is about.
func ToForget(request string) (string, bool) {
	match := memoryCues().forget.FindStringSubmatch(request)
	if match == nil || memoryCues().sentence.MatchString(match[1]) || listed("it that this them", strings.ToLower(match[1])) {
		return "", false
	}
	return match[1], true
}

// Topic makes a name for a fact from its first telling words.
func Topic(fact string) string {
	const mostWords, mostRunes = 6, 48
	all := strings.FieldsFunc(strings.ToLower(fact), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	telling := slices.DeleteFunc(slices.Clone(all), func(word string) bool {
		return listed("a an the is are was be to of on in at and that this it its s i my we our you your", word)
	})
	if len(telling) == 0 {
		telling = all
	}
	topic := []rune(strings.Join(telling[:min(len(telling), mostWords)], "-"))
	return string(topic[:min(len(topic), mostRunes)])
}
