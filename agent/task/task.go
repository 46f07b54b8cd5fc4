// Package task reads what can be told from the wording of a request or a reply:
// the files that it names, whether it asks for a change, and whether it claims one.
//
// The cues are English. They only narrow a weak model's choices and check its
// claims, so a request in another language is left to the model.
package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Task is what a request's wording says.
type Task struct {
	// Text is the request without any piped input.
	Text string
	// Names are the words that look like file names, in order.
	Names []string
	// Changes is set when the request orders a change, and Creates when it orders something new.
	Changes, Creates bool
	// MayCreate is set when the change makes sense for a file that is not there yet.
	MayCreate bool
	// NewFile is set when the file itself is what is to be made, and Overwrites when it may exist already.
	NewFile, Overwrites bool
	// Asks is set when it wants something told or explained.
	Asks bool
	// Describes is set when what it wants is a text about changes, such as a commit message, and no change.
	Describes bool
	// Runs is set when it wants a command: running, moving or deleting a file, committing.
	Runs bool
	// Begins is set when that may as well mean a new file, as "start a list in todo.md" does.
	Begins bool
	// Edits is set when it treats a named file as one that is there, and Absent when it describes one that is not.
	Edits, Absent bool
	// Tests is set when it speaks of tests that fail or should pass.
	Tests bool
	// RunsTests is set when the command that it wants is the project's tests.
	RunsTests bool
	// AboutFiles is set when it speaks of files or code at all.
	AboutFiles bool
	// AboutMachine is set when it speaks of those, or of anything else on the computer.
	AboutMachine bool
}

// readLimit bounds the reading: what follows so much text is pasted material, not the order.
const readLimit = 2000

// The patterns read lower-case text in which each file name is a NUL.
const (
	// ClauseStart is what may stand before the verb of an order.
	ClauseStart = `(?:^\s*|[.!?:;,\n\x00]\s*|\b(?:and|then|also|please|just|now|you|i|we|let's|(?:want|need|like|have) to)\s+|\x00 to\s+)`

	changeVerbs = `change|fix|edit|replace|set|rename|add|append|insert|remove|delete|drop|update|make|correct|modify|increase|` +
		`decrease|raise|lower|reduce|double|bump|turn|enable|disable|switch|swap|rewrite|implement|refactor|repair|uncomment|` +
		`comment out|convert|put|prepend|sort|capitali[sz]e|give (?:the|it)|adjust|extend|revise|import|mention|link`
	createVerbs = `create|write|save|generate|store|overwrite`
	runVerbs    = `run|execute|commit|install|build|compile|start|stage|push|chmod|verify`
	askWords    = `what|which|who|why|where|when|how|is|are|does|did|do (?:i|we|you|the)`
	askVerbs    = `explain|describe|summari[sz]e|tell|show|review|say`
)

type cues struct {
	change, create, mayCreate, newFile, overwrite, forbid                    *regexp.Regexp
	ask, question, run, fileCommand, runTests, outcome                       *regexp.Regexp
	tests, files, machine, nextOrder, account, begin, edits, absent, content *regexp.Regexp
}

var requestCues = sync.OnceValue(func() cues {
	order := func(verbs string) *regexp.Regexp { return regexp.MustCompile(ClauseStart + `(?:` + verbs + `)\b`) }
	words := func(words string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + words + `)\b`) }
	return cues{
		change: order(changeVerbs),
		create: order(createVerbs + `|(?:make|add|need|want) (?:me )?(?:an?|the) (?:\S+ ){0,3}?(?:file|script)|new file|add (?:an?|some) (?:unit )?tests?|draft|` +
			`saved (?:as|in|to)`),
		mayCreate: order(`make|add|append|put|need|want|touch|set up|start|implement`),
		newFile:   regexp.MustCompile(ClauseStart + `(?:create|overwrite|generate) (?:(?:an?|the|new|empty|text|file|named|called) )*\x00`),
		overwrite: order(`overwrite`),
		forbid: regexp.MustCompile(`\b(?:don't|do not|without|never) (?:chang|edit|modify|touch|fix|writ)\w* ` +
			`(?:anything|any files?|it|the (?:files?|code))\s*(?:$|[.,;:!]|yet)`),
		ask: regexp.MustCompile(`(?:^|[.!?:;,\n]\s*)(?:` + askWords + `)\b|` + ClauseStart + `(?:` + askVerbs + `)\b`),
		// A question runs to the end of its sentence, or to an order to mend what it finds.
		question: regexp.MustCompile(`(?:^|[.!?\n])\s*(?:(?:please|can you|could you) )*(?:` + askWords + `|` + askVerbs + `)\b` +
			`[^.!?\n]*?(,? (?:and|then) (?:fix|correct|update)\b|[.!?\n]|$)`),
		run: order(runVerbs),
		fileCommand: regexp.MustCompile(ClauseStart + `(?:(?:delete|remove) (?:the )?(?:files? |folder )?\x00(?:\s*$|[.,;!]|\s+(?:and|file)\b)|` +
			`(?:rename|move|copy) (?:the )?(?:file )?\x00 (?:to|as|into) (?:\x00|\S+\s*$|the \S+ (?:folder|directory))|make \x00 executable)`),
		runTests: order(`run (?:all )?(?:the |my |our )?(?:unit )?test(?:s| suite)`),
		outcome:  words(`fail(?:s|ed|ing|ures?)?|pass(?:es|ing)?|red|green|broken`),
		begin:    order(`(?:start|build|compile) (?:me )?(?:an?|some|my|our)`),
		edits: regexp.MustCompile(`\b(?:in|inside|of|from|to|at|on|` + changeVerbs + `|open|see) (?:\S+ ){0,2}\x00|\x00(?:'s|:\d)|` +
			`\b(?:bugs?|typos?|wrong|broken|crash\w*|instead|fix|change|replace|rename|remove|delete|update)\b`),
		content: words(`should|must|needs?|with|containing|holding`),
		absent:  regexp.MustCompile(`(?:\bnot|n't) (?:exist|there|have (?:an? )?\x00)|\bno \x00|\x00,? (?:which |that )?is (?:still )?missing|\b(?:new|missing) \x00`),
		account: words(`(?:commit|pr|pull request|merge request) (?:message|description|title)s?|change ?log|release notes?|` +
			`summary|summari[sz]e|describe|explain|review|diff|patch|changes|changed`),
		tests: words(`(?:py|unit)?tests?`),
		files: regexp.MustCompile(`\x00|\b(?:files?|bugs?|tests?|readme|config|codebase|project|repo|repository)\b`),
		machine: words(`folders?|director(?:y|ies)|git|commits?|branch(?:es)?|diff|changes|disk|memory|process(?:es)?|commands?|` +
			`shell|tools?|version|installed|date|time|search|find|grep|list|defined|code|functions?|here|machine|computer|system`),
		nextOrder: regexp.MustCompile(`(?i)(?:[.;,]\s+(?:(?:and|then|also),?\s+)*|\s+(?:(?:and|then)\s+)+(?:also\s+)?)` +
			`((?:in \S+\.\w+,? )?(?:` + changeVerbs + `|` + createVerbs + `|` + runVerbs + `)\b)`),
	}
})

// Read reads a request.
func Read(request string) Task {
	t := Task{Text: Typed(request)}
	text := t.Text[:min(len(t.Text), readLimit)]
	t.Names = Names(text)
	plain := Plain(text)
	c := requestCues()
	// After a name, "which" begins a remark on that file.
	t.Asks = c.ask.MatchString(strings.ReplaceAll(plain, "\x00, which ", "\x00 which "))
	t.Tests = c.outcome.MatchString(plain) && (c.tests.MatchString(plain) || slices.ContainsFunc(t.Names, IsTest))
	t.AboutFiles = c.files.MatchString(plain)
	t.AboutMachine = t.AboutFiles || c.machine.MatchString(plain)

	// "How do I create main.py?" orders nothing.
	orders := c.question.ReplaceAllString(plain, ".$1")
	fileCommand := c.fileCommand.MatchString(orders)
	t.Runs = fileCommand || c.run.MatchString(orders)
	t.Edits, t.Absent = c.edits.MatchString(plain), c.absent.MatchString(plain) && c.content.MatchString(plain) && !t.Asks && !c.forbid.MatchString(plain)
	t.Begins = c.begin.MatchString(orders)
	t.RunsTests = c.runTests.MatchString(orders)
	t.Describes = c.account.MatchString(plain)
	if c.forbid.MatchString(plain) {
		return t
	}
	t.NewFile, t.Overwrites = c.newFile.MatchString(orders), c.overwrite.MatchString(orders)
	t.Creates = c.create.MatchString(orders) && t.AboutFiles
	t.MayCreate = t.Creates || c.mayCreate.MatchString(orders)
	t.Changes = t.Creates || c.change.MatchString(orders) && !fileCommand
	t.Describes = t.Describes && (!t.Changes || len(t.Names) == 0 && !c.change.MatchString(orders)) && (t.Asks || c.create.MatchString(orders) || t.Text != request)
	return t
}

// Orders splits a request that gives different files orders of their own, such as
// "create a.py and update README.md". Any other request is its own only order.
func (t Task) Orders() []Task {
	var orders []Task
	start := 0
	for _, at := range requestCues().nextOrder.FindAllStringSubmatchIndex(t.Text[:min(len(t.Text), readLimit)], -1) {
		before, after := Read(t.Text[start:at[0]]), Read(t.Text[at[2]:])
		fresh := slices.ContainsFunc(after.Names, func(name string) bool { return !slices.Contains(before.Names, name) })
		if before.Changes && len(before.Names) > 0 && fresh && leadsToName(t.Text[at[2]:]) && !insideQuotes(t.Text, at[0]) {
			orders, start = append(orders, before), at[2]
		}
	}
	return append(orders, Read(t.Text[start:]))
}

// leadsToName reports whether a text names a file before its next order begins.
func leadsToName(text string) bool {
	if next := requestCues().nextOrder.FindStringIndex(text); next != nil {
		text = text[:next[0]]
	}
	return len(Names(text)) > 0
}

// Plain returns a text as the cues read it: in lower case, without its quotations, and with a NUL for each file name.
func Plain(text string) string {
	longestFirst := slices.SortedFunc(slices.Values(Names(text)), func(a, b string) int { return len(b) - len(a) })
	for _, name := range longestFirst {
		for _, quote := range []string{`"`, `'`, "`", ""} {
			text = strings.ReplaceAll(text, quote+name+quote, "\x00")
		}
	}
	return quoted().ReplaceAllString(strings.ToLower(text), "…")
}

var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\"([^\"\n]+)\"|`([^`\n]+)`|“([^”\n]+)”|‘([^’\n]+)’|\\B'([^'\n]+)'\\B")
})

func insideQuotes(text string, at int) bool {
	return slices.ContainsFunc(quoted().FindAllStringIndex(text, -1), func(span []int) bool { return span[0] < at && at < span[1] })
}

// Quotes returns the quoted phrases of a text.
func Quotes(text string) []string {
	var phrases []string
	for _, match := range quoted().FindAllStringSubmatch(text, -1) {
		phrases = append(phrases, strings.Join(match[1:], ""))
	}
	return phrases
}
