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
	// Names are the words that look like file names, in order.
	Names []string
	// Changes is set when the request orders a change, and Creates when it orders a new file.
	Changes, Creates bool
	// MayCreate is set when the change makes sense for a file that is not there yet.
	MayCreate bool
	// Replaces is set when the file itself is to be made, even if one of that name exists.
	Replaces bool
	// Asks is set when it wants something told or explained.
	Asks bool
	// Runs is set when it wants a command: running, moving or deleting a file, committing.
	Runs bool
	// Tests is set when it speaks of tests that fail or should pass.
	Tests bool
	// RunsTests is set when the command that it wants is the project's tests.
	RunsTests bool
	// AboutFiles is set when it speaks of files or code at all.
	AboutFiles bool
	// AboutMachine is set when it speaks of those, or of anything else on the computer.
	AboutMachine bool

	text string
}

// readLimit bounds the reading: what follows so much text is pasted material, not the order.
const readLimit = 2000

// clauseStart is what may stand before the verb of an order.
const clauseStart = `(?:^|[.!?:;,\n\x00]\s*|\b(?:and|then|also|please|just|now|you|to|i|we|let's)\s+)`

type cues struct{ change, create, mayCreate, replace, ask, run, fileCommand, tests, runTests, files, machine, forbid *regexp.Regexp }

var requestCues = sync.OnceValue(func() cues {
	order := func(verbs string) *regexp.Regexp { return regexp.MustCompile(clauseStart + `(?:` + verbs + `)\b`) }
	return cues{
		change: order(`change|fix|edit|replace|set|rename|add|append|insert|remove|delete|drop|update|make|correct|modify|` +
			`increase|decrease|raise|lower|reduce|double|bump|turn|enable|disable|switch|rewrite|implement|refactor|` +
			`repair|uncomment|comment out|convert|put|prepend|sort|capitali[sz]e|give (?:the|it)|adjust|swap|extend|revise`),
		create:    order(`create|write|save|generate|store|(?:make|add|need|want) (?:me )?(?:an?|the) (?:\S+ ){0,3}?(?:file|script)|new file`),
		mayCreate: order(`make|add|append|put|need|want|touch|set up|start`),
		replace:   regexp.MustCompile(clauseStart + `(?:create|overwrite|generate) (?:(?:an?|the|new|empty|text|file|named|called) )*\x00`),
		ask: regexp.MustCompile(`(?:^|[.!?:;,\n]\s*)(?:what|which|who|why|where|when|how|is|are|does|did|do (?:i|we|you|the))\b|` +
			clauseStart + `(?:explain|describe|summari[sz]e|tell|show|review|say)\b`),
		run: order(`run|execute|commit|install|build|compile|start|stage|push|chmod|verify`),
		fileCommand: regexp.MustCompile(clauseStart + `(?:(?:delete|remove) (?:the )?(?:files? |folder )?\x00(?:\s*$|[.,;!]|\s+(?:and|file)\b)|` +
			`(?:rename|move|copy) (?:the )?(?:file )?\x00 (?:to|as|into) (?:\x00|\S+\s*$|the \S+ (?:folder|directory))|make \x00 executable)`),
		tests:    regexp.MustCompile(`\btest.*\b(?:fail|pass|red\b|green\b|broken)|\b(?:fail|broken).*\btest`),
		runTests: order(`run (?:all )?(?:the |my |our )?(?:unit )?test(?:s| suite)`),
		files:    regexp.MustCompile(`\x00|\b(?:files?|bugs?|tests?|readme|config|codebase|project|repo|repository)\b`),
		machine: regexp.MustCompile(`\b(?:folders?|director(?:y|ies)|git|commits?|branch(?:es)?|diff|changes|disk|memory|process(?:es)?|` +
			`commands?|shell|tools?|version|installed|date|time|search|find|grep|list|defined|code|functions?|here|machine|computer|system)\b`),
		forbid: regexp.MustCompile(`\b(?:don't|do not|without|never) (?:chang|edit|modify|touch|fix|writ)\w* (?:anything|any files?|it|the (?:files?|code))\s*(?:$|[.,;:!]|yet)`),
	}
})

// Read reads a request.
func Read(text string) Task {
	text = text[:min(len(text), readLimit)]
	t := Task{Names: Names(text), text: text}
	plain := withoutQuotes(strings.ToLower(mask(text, t.Names)))
	c := requestCues()
	fileCommand := c.fileCommand.MatchString(plain)
	t.Asks = c.ask.MatchString(plain)
	t.Runs = fileCommand || c.run.MatchString(plain)
	t.Tests = c.tests.MatchString(strings.ToLower(text))
	t.RunsTests = c.runTests.MatchString(plain)
	t.AboutFiles = c.files.MatchString(plain)
	t.AboutMachine = t.AboutFiles || c.machine.MatchString(plain)
	if c.forbid.MatchString(plain) || onlyAQuestion(c.ask, plain) {
		return t
	}
	t.Replaces = c.replace.MatchString(plain)
	t.Creates = t.Replaces || c.create.MatchString(plain) && t.AboutFiles
	t.MayCreate = t.Creates || c.mayCreate.MatchString(plain)
	t.Changes = t.Creates || c.change.MatchString(plain) && !fileCommand
	return t
}

// onlyAQuestion tells "how do I go about it to add a flag?" from an order.
func onlyAQuestion(ask *regexp.Regexp, plain string) bool {
	at := ask.FindStringIndex(plain)
	body := strings.TrimRight(plain, ".?! \n")
	return at != nil && at[0] == 0 && !strings.ContainsAny(body, ".?!;\n") && !strings.Contains(body, " and ")
}

// mask replaces each file name with a NUL, so that its dots end no sentence and its words are no cues.
func mask(text string, names []string) string {
	longestFirst := slices.SortedFunc(slices.Values(names), func(a, b string) int { return len(b) - len(a) })
	for _, name := range longestFirst {
		for _, quote := range []string{`"`, `'`, "`", ""} {
			text = strings.ReplaceAll(text, quote+name+quote, "\x00")
		}
	}
	return text
}

var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("\"([^\"\n]+)\"|`([^`\n]+)`|“([^”\n]+)”|‘([^’\n]+)’|\\B'([^'\n]+)'\\B")
})

func withoutQuotes(text string) string { return quoted().ReplaceAllString(text, "…") }

// Quotes returns the quoted phrases of a text.
func Quotes(text string) []string {
	var phrases []string
	for _, match := range quoted().FindAllStringSubmatch(text, -1) {
		phrases = append(phrases, strings.Join(match[1:], ""))
	}
	return phrases
}
