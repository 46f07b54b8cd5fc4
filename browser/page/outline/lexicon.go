package outline

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// A wordClass is stems with a space before and after each.
type wordClass string

func (c wordClass) has(t aim.Term) bool {
	return strings.Contains(string(c), " "+t.Stem+" ") || strings.Contains(string(c), " "+t.Text+" ")
}

const (
	// linkWords join a thing to its place or its object. idleWords say nothing at all.
	linkWords wordClass = " in inside within on onto for of from to into at by with about under beside near belonging regarding "
	idleWords wordClass = " a an the and or my your our this that these its it i me is are please called named titled labelled labeled says saying which has containing one s "
	// approaches are verbs for getting at a control, which say nothing of what it does.
	approaches wordClass = " click press tap hit push choose pick select tick check toggle open go view see show visit use set enter type fill put switch expand "
	// negations turn round all that follows them.
	negations wordClass = " no not non dont never without except cannot cant wont " +
		"nicht kein keine nie ohne ne pas sans jamais nao nunca sin sem senza niet geen zonder inte ikke не нет без "
	// modifiers make another command of a command.
	modifiers wordClass = " all none only other every everything everyone everywhere permanently forever again anyway later off out up down next previous last first less fewer "
	// Alone, dismissals only put a dialog away, and erasures take what is at hand. With an object they may end much more.
	dismissals wordClass = " cancel close end leave quit "
	erasures   wordClass = " delete remove erase destroy wipe purge terminate deactivate "
	// undoings lose something, so they may not go unsaid.
	undoings = dismissals + erasures + " discard clear reset empty stop revoke disable unsubscribe block ban report reject decline deny hide archive undo "
	// deeds commit to something, so that their object alone does not name them.
	deeds wordClass = " add buy pay purchase order send submit post publish share move transfer book save confirm approve accept apply create edit change rename replace install "
	// answers reply to a question that the page has put, whose subject their name need not repeat.
	answers wordClass = " accept allow agree reject decline deny refuse dismiss "
	// recordNouns say what a row, a card or a part of the page is.
	recordNouns wordClass = " row line card item entry record product listing offer section form group panel box tile list table frame dialog modal popup banner bar menu " +
		"notice notification area post article story comment review message email mail thread result order task ticket file document folder photo image video " +
		"song track user person member contact question event "
	// classNouns say what sort of thing a name is.
	classNouns wordClass = " page step slide tab section category filter facet tag chip setting preference mode view option choice suggestion result answer method plan tier " +
		"type size colour color swatch theme language rating day date time slot number name value text form change action "
)

// pageSynonyms are those of forms and shops, which the desktop's table lacks.
var pageSynonyms = []wordClass{
	" accept agree allow ", " decline reject refuse deny ", " shipping delivery ", " increase increment plus ", " decrease decrement minus ", " expiry expiration ",
}

// synonymous compares runs of one or two words.
func synonymous(a, b []aim.Term) bool {
	return aim.Synonymous(joined(a), joined(b)) ||
		len(a)+len(b) == 2 && slices.ContainsFunc(pageSynonyms, func(c wordClass) bool { return c.has(a[0]) && c.has(b[0]) })
}

func joined(terms []aim.Term) string {
	if len(terms) == 1 {
		return terms[0].Stem
	}
	return terms[0].Stem + terms[1].Stem
}

// readTerms cuts a text into words. "No." and "#" come out as "number".
func readTerms(text string) []aim.Term {
	terms := aim.Terms(text)
	for i, t := range terms {
		dotted := strings.HasPrefix(t.After, ".") || i > 0 && i == len(terms)-1 && t.Capital && t.After != ""
		if t.Stem == "no" && dotted && len(terms) > 1 || t.Stem == "nr" || t.Stem == "num" || t.Stem == "#" {
			terms[i].Text, terms[i].Stem = "number", "number"
		}
	}
	return terms
}

func minor(t aim.Term) bool { return t.Aside || idleWords.has(t) || linkWords.has(t) }

func numeric(t aim.Term) bool { return strings.ContainsAny(t.Text, "0123456789") }

// abbreviates reports whether short is long with letters left out and a full stop for them: "Acct." or "Dept.".
func abbreviates(short, long aim.Term) bool {
	if !strings.HasPrefix(short.After, ".") || len(short.Text) < 2 || len(short.Text) > 5 || len(long.Text) < len(short.Text)+2 || short.Text[0] != long.Text[0] || numeric(short) {
		return false
	}
	rest := long.Text
	for _, letter := range short.Text {
		_, after, found := strings.Cut(rest, string(letter))
		if !found {
			return false
		}
		rest = after
	}
	return true
}

// derived reports whether one word is made from the other, as "shipping" is from "ship".
func derived(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	ending, ok := strings.CutPrefix(b, strings.TrimSuffix(a, "e"))
	return ok && len(a) > 2 && slices.Contains([]string{"ing", a[len(a)-1:] + "ing", "ment"}, ending) || ok && len(a) > 5 && ending == "y"
}
