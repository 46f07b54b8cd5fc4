package chats

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
)

const pressOnce = "Press Once to allow it, or No to refuse. Only the card's buttons count, so it is still open and this was not passed on."

// assentsToCard reports whether a job that has been read only says yes while an approval is open. That allows nothing,
// as it may have been meant for an earlier question, and the model would later read it beside a refusal.
func (e *engine) assentsToCard(j *job) bool {
	if j.Rank != desk.Admin || j.Round > 0 || len(j.Pieces) != 1 || !isAssent(j.message.Text) {
		return false
	}
	if m := j.Pieces[0].Message; media.Has(m) && !j.Spoken {
		return false
	}
	t := j.chat.turnIn(j.chat.current())
	return t != nil && t.question != "" || e.Remote.Asking(j.chat.place)
}

// isAssent takes a text that is made of nothing but ways to say yes.
func isAssent(text string) bool {
	text = strings.NewReplacer("👍", " yes ", "👌", " yes ", "✅", " yes ",
		"go ahead", "yes", "go on", "yes", "do it", "yes", "run it", "yes", "allow it", "yes", "for this task", "yes",
	).Replace(strings.ToLower(text))
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '?' })
	assents := []string{"y", "yes", "yeah", "yep", "yup", "ok", "okay", "sure", "fine", "go", "please", "proceed",
		"allow", "approve", "approved", "once", "a", "always"}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(assents, word) })
}
