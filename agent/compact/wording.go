package compact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/oa/oa/agent/task"
)

const (
	// questionBytes bounds a reply that does nothing but ask, and the end of a longer one where its question stands.
	questionBytes = 400
	// replyTokens bounds a short answer to a question, and wordTokens a word or two.
	replyTokens, wordTokens = 8, 3
)

// Go's \W and \b know only ASCII.
const (
	gap = `[^\pL\pN]`
	yes = `y|yes|yep|yeah|sure|go on|go ahead|continue|proceed|carry on|keep going|do it|do that|try again|resume|i approve(?: the plan)?|approved|` +
		`ja|weiter|mach weiter|oui|continuez|vas-y|sí|sì|sim|continúa|continua|adelante|да|продолжай|давай|` +
		`继续|继续吧|请继续|繼續|好的|是的|可以|はい|続けて|続けてください|네|계속|계속해`
)

type wordings struct{ assent, leansBack, thanks, asks, closes *regexp.Regexp }

var wording = sync.OnceValue(func() wordings {
	const alone = yes + `|ok|okay|go|lgtm|sounds good|looks good|好|是`
	return wordings{
		assent:    regexp.MustCompile(`(?i)^` + gap + `*(?:please )?(?:` + alone + `)(?:` + gap + `+(?:` + alone + `|please|then|thanks))*` + gap + `*$`),
		leansBack: regexp.MustCompile(`(?i)^` + gap + `*(?:` + yes + `|and|also|but|make sure)(?:` + gap + `|$)`),
		thanks:    regexp.MustCompile(`(?i)thank|thx|great|good|nice|perfect|cool|danke|merci|gracias|obrigad|grazie|спасибо|谢|ありがと|감사`),
		asks:      regexp.MustCompile(`(?i)\?(?:[\s*_)"]|$)|[？؟]|\b(?:let me know|tell me) (?:which|what|where|how|whether)\b|\bplease (?:confirm|specify|clarify|choose|provide)\b`),
		closes:    regexp.MustCompile(`(?i)[^.!?\n]*\b(?:(?:anything|something|what) else|can i (?:help|assist|do for))\b[^.!?\n]*\?`),
	}
})

// isAssent reports whether a message says nothing but to go on.
func isAssent(text string) bool {
	return len(text) <= questionBytes && wording().assent.MatchString(text)
}

// leansBack reports whether a message begins by agreeing with, or adding to, what came before.
func leansBack(text string) bool { return wording().leansBack.MatchString(text) }

// standsAlone reports whether a message is an order or a question of its own.
func standsAlone(text string) bool {
	t := task.Read(text)
	return t.Changes || t.Runs || t.Asks
}

// isFragment reports whether a message is a word or two that may supply what the model lacked.
func isFragment(text string) bool {
	return within(text, wordTokens) && !standsAlone(text) && !wording().thanks.MatchString(text)
}

// asksUser reports whether a reply ends by asking for something, other than the next task.
func asksUser(reply string) bool {
	end := strings.TrimSpace(reply[max(len(reply)-questionBytes, 0):])
	return wording().asks.MatchString(wording().closes.ReplaceAllString(end, ""))
}

func within(text string, tokens int) bool { return new(budget(tokens + 1)).takes(text) }
