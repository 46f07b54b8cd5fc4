package intent

import "strings"

// A Kind is what an utterance asks for.
type Kind string

// The kinds.
const (
	Words    Kind = "words"    // No order: text for the model.
	Stop     Kind = "stop"     // End the task.
	Pause    Kind = "pause"    // Make the task wait.
	Continue Kind = "continue" // Go on with it.
	Undo     Kind = "undo"     // Take back the last turn that changed files.
	Send     Kind = "send"     // Submit the input line.
	Scratch  Kind = "scratch"  // Drop what was last dictated.
	Replace  Kind = "replace"  // Correct the input line.
	Spell    Kind = "spell"    // Add a word that was spelt.
	Sleep    Kind = "sleep"    // Ignore all speech until Wake.
	Wake     Kind = "wake"     // Listen again.
	Switch   Kind = "switch"   // Talk to another project.
	Slash    Kind = "slash"    // Run a slash command.
	Repeat   Kind = "repeat"   // Say the last thing again.
	Hush     Kind = "hush"     // Only silence the voice.
	// Hand is a slash command that clicks or presses keys.
	Hand Kind = "hand"
	// Dictate types its Text into the focused window, or with none all that follows until EndDictation.
	Dictate      Kind = "dictate"
	EndDictation Kind = "end dictation"
)

// An Order is an utterance, understood.
type Order struct {
	Kind Kind
	// Text is the utterance for Words, what to find for Replace, the word for Spell,
	// the project as it was said for Switch, and "/name args" for Slash and Hand.
	// With is what Replace puts in. Where either ends in "spell k u b e", that is already "kube".
	Text, With string
}

const (
	// openers may come before any order.
	openers phrases = "please, okay, ok, now, just, and, so, oh, um, uh, hey, alright, all right, actually"
	// courtesies may come anywhere around an order that takes no argument.
	courtesies = openers + ", right now, for now, thanks, thank you"

	hushes phrases = "wait, weight, wait a second, wait a moment, wait a minute, quiet, be quiet, shut up, hush, shush, shh, silence, " +
		"stop talking, stop speaking, enough, thats enough"
	deafeners phrases = "stop listening, microphone off, mic off, mike off, turn off the microphone, turn the microphone off, " +
		"turn off the mic, turn the mic off"
)

// plainOrders take no argument. After the phrases that are meant come those that the recogniser writes for them.
var plainOrders = [...]struct {
	kind Kind
	said phrases
}{
	{Hush, hushes},
	{Stop, "stop, stop it, stop that, stop the task, stop working, abort"},
	{Pause, "pause, pause it, pause that, pause the task, paws, pores, pours, porce, " +
		"paws the task, pores the task, pours the task, paws the test, pores the test, pours the test"},
	{Continue, "continue, resume, go on, carry on, keep going, continue the task, resume the task, continued"},
	{Undo, "undo, undo that, undo it, undo the last change, undue, undue that"},
	{Send, "send, send it, send that, send the message, submit, submit it, submit that, sent, sent it"},
	{Scratch, "scratch that, scratch it, strike that, scratched that, scratch fact"},
	{Dictate, "start dictation, start dictating, begin dictation, take dictation"},
	{EndDictation, "stop dictation, stop dictating, end dictation, finish dictation, dictation off"},
	{Sleep, "go to sleep"},
	{Wake, "wake up"},
	{Repeat, "say that again, say it again, say again, repeat, repeat that, what did you say"},
}

// Parse reads one whole utterance. The commands are those that may follow "slash".
func Parse(text string, commands []Command) Order {
	text = strings.TrimSpace(text)
	all := split(text)
	words := openers.skip(all)
	if line, ok := slash(text, words, commands); ok {
		return Order{Kind: Slash, Text: line}
	}
	if deafeners.fill(all, courtesies) {
		return Order{Kind: Slash, Text: "/listen stop"}
	}
	for _, order := range plainOrders {
		// In "wait, stop" the second counts.
		if order.said.fill(afterProtest(text, all), courtesies+", wait") {
			return Order{Kind: order.kind}
		}
	}
	if order, ok := withArgument(text, words); ok {
		return order
	}
	return Order{Kind: Words, Text: resolveSpelling(text)}
}

// afterProtest skips the start of "No, stop", but not that of "no pause".
func afterProtest(text string, words []word) []word {
	rest := phrases("no").skip(words)
	if n := len(words) - len(rest); n == 1 && len(rest) > 0 && !strings.ContainsAny(text[words[0].end:rest[0].start], stops+pauses) {
		return words
	}
	return rest
}

func withArgument(text string, words []word) (Order, bool) {
	if n := len(words); n > 1 && words[n-1].plain == "please" && words[n-2].plain != "with" {
		text, words = text[:words[n-1].start], words[:n-1]
	}
	if len(words) < 2 {
		return Order{}, false
	}
	if order, ok := handOrder(text, words); ok {
		return order, true
	}
	if spells.has(words[0]) {
		spelt, ok := spelling(text, words[1:])
		return Order{Kind: Spell, Text: spelt}, ok
	}
	if n := phrases("switch to, switched to, switch two, switch over to").prefix(words); n > 0 && n < len(words) {
		return Order{Kind: Switch, Text: resolveSpelling(bare(text[words[n-1].end:]))}, true
	}
	if phrases("replace, replaced").has(words[0]) {
		for i := 2; i < len(words)-1; i++ {
			if words[i].plain == "with" {
				old, with := bare(text[words[0].end:words[i].start]), bare(text[words[i].end:])
				return Order{Kind: Replace, Text: old, With: resolveSpelling(with)}, true
			}
		}
	}
	return Order{}, false
}
