package task

import (
	"regexp"
	"strings"
	"sync"
)

// A Claim is a sentence of a reply that says a file was changed.
type Claim struct {
	// Names are the files that the sentence names.
	Names []string
	// Own is set when the model says that it did so itself.
	Own bool
}

const changed = `(?:created|updated|changed|modified|edited|fixed|added|removed|deleted|replaced|renamed|written|wrote|saved|` +
	`corrected|appended|implemented|rewrote|rewritten)`

type claimCues struct{ own, passive, denial, sentenceEnd, fence *regexp.Regexp }

var replyCues = sync.OnceValue(func() claimCues {
	adverbs := `(?:(?:now|just|also|already|successfully) )*`
	return claimCues{
		own: regexp.MustCompile(`(?:\b(?:i|we)(?: have|'ve|’ve)? |^[-*\s]*(?:done[,:]? )?)` + adverbs + changed + `\b`),
		passive: regexp.MustCompile(`\b(?:has|have|is|are|was|were) ` + adverbs + `(?:been )?` + adverbs + changed + `\b|` +
			`\b` + changed + ` successfully|(?:file|\x00) ` + changed + `\W*$|(?:file|\x00) (?:is ready|now \w+s\b|\w+s [^,]* now\b)|` +
			`\b(?:bug|error|problem|typo) is (?:now )?(?:gone|resolved|solved)`),
		denial: regexp.MustCompile(`\b(?:not|no|never|nothing|none|cannot|unable|fail\w*|refused|denied|if|once|when|until|` +
			`would|could|should|might|may|already|earlier|previously)\b|n't|n’t`),
		sentenceEnd: regexp.MustCompile(`[.!?]+(?:\s+|$)|\n`),
		fence:       regexp.MustCompile("(?s)```.*?(?:```|$)"),
	}
})

// claimLimit bounds the reading of a reply; a summary of work is short.
const claimLimit = 8000

// Claims returns the sentences of a reply that say a file was changed.
func Claims(reply string) []Claim {
	c := replyCues()
	var claims []Claim
	for _, sentence := range c.sentenceEnd.Split(c.fence.ReplaceAllString(reply[:min(len(reply), claimLimit)], ""), -1) {
		names := Names(sentence)
		plain := Plain(sentence)
		at := c.own.FindStringIndex(plain)
		own := at != nil
		if !own {
			at = c.passive.FindStringIndex(plain)
		}
		// "Fixed it so that it does not crash" is a claim: only what comes before the verb can deny it.
		if at != nil && !c.denial.MatchString(plain[:at[1]]) && !deniedObject(plain[at[1]:]) {
			claims = append(claims, Claim{Names: names, Own: own})
		}
	}
	return claims
}

func deniedObject(rest string) bool {
	next, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return listed("no nothing none", strings.TrimRight(next, ",;:"))
}
