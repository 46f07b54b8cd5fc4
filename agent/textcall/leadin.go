package textcall

import "strings"

// The cues that introduce a marked call as something quoted.
const (
	// reporting verbs have what follows as their object.
	reporting = "says|said|reads|contains|contain|contained|holds|shows|showed|returned|printed|wrote|states|looks like|look like"
	// exhibit names what follows, unless it is the object of the model's own act: "I'll fix the syntax".
	exhibit = "example|examples|sample|contents|format|syntax|template|quote|excerpt|found|such as|written as|as follows|like this|like so"
	// presenting is an act that only puts text on view.
	presenting = "i'll quote|will quote|me quote|to quote|i quote|quoting|verbatim|show you|give you an example"
	// inquiry makes a reporting verb the thing to find out: "let me see what it says".
	inquiry = "see what|see if|see whether|check what|check if|check whether|out what|at what|read what|know what|verify what|confirm what|" +
		"checking what|reading what|seeing what"
	// working opens a clause that announces an act.
	working = "calling|reading|writing|running|checking|searching|looking|listing|creating|editing|updating|fixing|opening|applying|" +
		"now reading|now running|now fixing"
	// filler may stand between a cue and the markup.
	filler = "this|these|that|it|the|a|following|one|is|are|was|here|below|call|tool|text|line|snippet|exactly"
)

// introducesExample judges the prose before a marked call. A cue counts where it
// introduces the markup: after the model's last word of intent, or at the very end.
func (f *Filter) introducesExample(before string) bool {
	sentence := lastSentence(before)
	leadsIn := sentence != "" && strings.IndexByte(".!?", sentence[len(sentence)-1]) < 0
	whole, clause := phrase(sentence), phrase(lastClause(sentence))
	act, acts := whole.fromLast(intent)
	if !acts && clause != whole && clause.startsWithAny(working) {
		act, acts = clause, true
	}
	switch {
	case whole.startsWithAny(aside), act.hasAny(unmeant):
		return true
	case !leadsIn:
		return !acts && (f.explaining || whole.hasAny(aside))
	case act.closesWith(aside + "|an example|another example"), act.hasAny(presenting):
		return true
	case acts:
		return act.closesWith(reporting) && !act.hasAny(inquiry)
	}
	return f.explaining || whole.hasAny(aside) || whole.hasAny(teaching) && !whole.hasAny("know how to|see how to") ||
		clause.hasAny(reporting) && !clause.hasAny(inquiry) || clause.namesExhibit()
}

// namesExhibit tells "here is the syntax of a call" from "here is the fix for the syntax error".
func (w wording) namesExhibit() bool {
	rest, found := w.fromLast(exhibit)
	if !found {
		return false
	}
	_, after, _ := strings.Cut(string(rest[1:]), " ")
	return w.closesWith(exhibit) || w.endsWithAny("is|are") || wording(" "+after).startsWithAny("of|for|from|in|this|the following")
}

// closesWith reports whether only filler follows one of the cues.
func (w wording) closesWith(cues string) bool {
	for !w.endsWithAny(cues) {
		if !w.endsWithAny(filler) {
			return false
		}
		w = w[:strings.LastIndexByte(string(w[:len(w)-1]), ' ')+1]
	}
	return true
}

// fromLast returns w from the last of the cues on, or all of it if there is none.
func (w wording) fromLast(cues string) (rest wording, found bool) {
	last := -1
	for cue := range strings.SplitSeq(cues, "|") {
		last = max(last, strings.LastIndex(string(w), " "+cue+" "))
	}
	return w[max(last, 0):], last >= 0
}

// lastClause returns what follows the last break, unless that is too short to stand alone, as in "it says, roughly:".
func lastClause(sentence string) string {
	start := 0
	for _, mark := range [...]string{", ", "; ", " - ", "—", " – "} {
		if i := strings.LastIndex(sentence, mark); i >= 0 {
			start = max(start, i+len(mark))
		}
	}
	if clause := sentence[start:]; phrase(clause).startsWithAny(working) || len(strings.Fields(clause)) > 3 {
		return clause
	}
	return sentence
}
