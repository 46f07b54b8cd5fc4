package jargon

import (
	"slices"
	"strings"
)

// Bias returns how much a recogniser should favour a piece of text after what it has written, from 0 to 1.
// It leaves alone the place of the wake phrase, if there is one. The function is for one goroutine, and nil if there are no names.
func (n *Names) Bias(wakePhrase string) func(written, piece string) float32 {
	k := n.now()
	if k.isEmpty() {
		return nil
	}
	var last string
	var begun []string
	// due says that a name is likely to come next.
	var due bool
	return func(written, piece string) float32 {
		if wakePhrase != "" && len(written) < len(" Okay ")+len(wakePhrase)-1 {
			return 0
		}
		if written != last {
			last, begun = written, k.begun(written)
			word := written[strings.LastIndexByte(written, ' ')+1:]
			if hasExtension(token{text: word}) {
				// The name is complete. "main.go" is not on its way to "goroutine".
				begun = nil
			}
			word = plain(word)
			due = classOf(word)&(slot|pointer|preposition|kind|place) != 0 || listed(" the to slash ", word)
		}
		letters := lettersOf(piece)
		if strings.HasSuffix(written, ".") && piece[0] != ' ' {
			letters = "dot" + letters
		}
		for _, start := range begun {
			if k.begins(start + letters) {
				// A letter or two go on with some name whatever was said.
				return min(1, float32(len(letters))/3)
			}
		}
		if piece[0] == ' ' && len(letters) >= 3 && (k.vocabulary.begins(letters) || due && k.begins(letters)) {
			return 0.5
		}
		return 0
	}
}

// begun returns the letters of each ending of written with which a name begins.
func (k known) begun(written string) (starts []string) {
	const reach = 80
	letters, words := "", wordsOf(written[max(0, len(written)-reach):])
	for i, word := range slices.Backward(words) {
		if letters = word + letters; (i < len(words)-1 || classOf(letters)&grammar == 0) && k.begins(letters) {
			starts = append(starts, letters)
		}
	}
	return starts
}

func (k known) begins(letters string) bool {
	return k.vocabulary.begins(letters) || k.project.table.begins(letters)
}
