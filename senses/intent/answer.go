package intent

import "strings"

// A Verdict is a reply to an approval.
type Verdict int

// The verdicts. Only Yes and Always allow anything.
const (
	Unclear Verdict = iota
	Yes
	No
	Always
)

func (v Verdict) String() string { return [...]string{"unclear", "yes", "no", "always"}[v] }

const (
	// No word is among the yeses that is also a grunt or a word of English, such as "ya", "da", "si", "hi" or "tak".
	// Nor is "do it", which is what a clipped "undo it" or "don't do it" leaves.
	yeses phrases = "yes, yeah, yep, yup, approve, approved, i approve, approve it, allow, allow it, go ahead, confirm, confirmed, " +
		"ja, oui, sí, sì, sim, да, так, evet, はい, 是, 是的, 네, نعم, हाँ, हां"
	noes phrases = "no, nope, nah, dont, do not, dont do it, dont do that, do not do it, do not do that, cancel, cancel it, cancel that, " +
		"deny, denied, deny it, reject, refuse, never, no way, not now, " +
		"nein, non, não, nee, nej, nie, нет, ні, hayır, いいえ, 不, 不是, 不要, 아니요, لا, नहीं"
	alwayses phrases = "always, always allow, always allow it, always allow that, always approve"
	manners  phrases = "please, thanks, thank you, okay, ok, oh, sure, bitte, danke, merci, por favor, gracias"
)

// Answer reads the reply to an approval. All but a clear yes or no, as the whole utterance, is Unclear.
func Answer(text string) Verdict {
	words := split(text)
	switch {
	// The recogniser often takes a lone "no" for one of these, and a wrong refusal costs little.
	case len(words) == 1 && (words[0].plain == "now" || words[0].plain == "know"):
		return No
	case noes.fill(words, manners) || len(words) > 1 && words[0].plain == "no" && phrases("stop, wait").fill(words, noes+","+manners):
		return No
	// A yes that asks or trails off is none, and one in brackets is the recogniser's label for a sound.
	case strings.ContainsAny(text, "?¿？؟…([*♪"), strings.Contains(text, ".."), strings.TrimRight(text, "-–— ") != strings.TrimRight(text, " "):
		return Unclear
	case !wholeWords(words):
		return Unclear
	case yeses.fill(words, manners):
		return Yes
	case alwayses.fill(words, yeses+","+manners):
		return Always
	}
	return Unclear
}

// wholeWords reports whether each word is in a phrase of consent as it stands: "all ways" and "y e s" are not.
func wholeWords(words []word) bool {
	known := " " + strings.ReplaceAll(string(yeses+" "+alwayses+" "+manners), ",", " ") + " "
	for _, w := range words {
		if !strings.Contains(known, " "+w.plain+" ") {
			return false
		}
	}
	return true
}
