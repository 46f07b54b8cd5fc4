package ralph

import (
	_ "embed" // for the prompt
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

// conditionPrompt asks for the command that checks a condition in words.
//
//go:embed prompts/condition.md
var conditionPrompt string

const (
	// literally begins a condition that is a command whatever it looks like.
	literally = "$ "
	// proseWords mark a sentence, also one that begins with a program's name, as "make sure that…" does.
	proseWords = "the is are be should must has have no sure when until without pass passes passing succeeds exists exist " +
		"contains mentions prints returns exits works builds compiles runs"
	mostTries = 3
)

// settleCondition returns the condition as a command.
func (p *loop) settleCondition(r *shift.Run) (string, error) {
	if command, ok := strings.CutPrefix(p.Condition, literally); ok {
		p.Condition = command
		return command, nil
	}
	if !soundsLikeWords(p.Condition) {
		missing, err := p.missingProgram(r, p.Condition)
		if err != nil || missing == "" {
			return p.Condition, err
		}
		// A sentence in another language begins with no program either, but has neither options nor operators.
		if len(strings.Fields(p.Condition)) == 1 || hasShellMarks(p.Condition) {
			return "", fmt.Errorf("the completion command needs %s, which is not installed or not on the PATH; "+
				"if the task is to provide it, begin the condition with %q", missing, literally)
		}
	}
	if command := plainReading(p.Condition, p.Tests); command != "" {
		if missing, err := p.missingProgram(r.In("plain"), command); err != nil || missing == "" {
			return command, err
		}
	}
	return p.askForCommand(r)
}

func hasShellMarks(text string) bool {
	return strings.ContainsAny(text, "|&;$<>=") || strings.Contains(text, " -")
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// soundsLikeWords reports whether a condition is a sentence, whichever programs are installed.
func soundsLikeWords(condition string) bool {
	file, err := parse(condition)
	if err != nil {
		return !hasShellMarks(condition)
	}
	call := onlyCall(file)
	if call == nil {
		return false
	}
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = strings.TrimRight(arg.Lit(), ".,")
	}
	if oneOf(words[0], "grep egrep rg echo printf [") && !oneOf(words[len(words)-1], "passes succeeds") {
		return false
	}
	if hasShellMarks(condition) {
		return regexp.MustCompile(passes).MatchString(condition)
	}
	return slices.ContainsFunc(words[1:], func(word string) bool { return oneOf(word, proseWords) })
}

// passes is "COMMAND passes" in its usual wordings.
const passes = `^(.+?) (?:passes|succeeds|(?:should|must) (?:pass|succeed)|(?:exits|returns)(?: with)?(?: (?:status|code))? (?:0|zero))\.?$`

// plainReading returns the command for the wordings that need no model, or "".
func plainReading(words, tests string) string {
	if regexp.MustCompile(`(?i)^(?:make sure |until |when )?(?:that )?(?:all )?(?:of )?(?:the |my )?(?:unit )?tests?(?: suite)? ` +
		`(?:(?:should |must )?pass(?:es)?|succeeds?|(?:is|are) (?:green|passing))\.?$`).MatchString(words) {
		return tests
	}
	if m := regexp.MustCompile(`(?i)^(?:the )?(?:file )?` + "`?" + `([\w./][\w./-]*)` + "`?" + ` exists( and is not empty)?\.?$`).FindStringSubmatch(words); m != nil && strings.ContainsAny(m[1], "./") {
		if m[2] != "" {
			return "test -s " + m[1]
		}
		return "test -e " + m[1]
	}
	if m := regexp.MustCompile(passes).FindStringSubmatch(words); m != nil && !soundsLikeWords(strings.Trim(m[1], "`")) {
		return strings.Trim(m[1], "`")
	}
	return ""
}

// askForCommand has the model write the command, and takes none that could not tell done from not done.
func (p *loop) askForCommand(r *shift.Run) (string, error) {
	files, err := p.files(r, func(string) bool { return true })
	if err != nil {
		return "", err
	}
	facts := "Files: " + strings.Join(files, ", ") + "\n"
	if p.Tests != "" {
		facts += "The tests are run with: " + p.Tests + "\n"
	}
	var fault string
	for try := 1; try <= mostTries; try++ {
		r := r.In("try %d", try)
		answer, err := r.Ask("command", feature.Question{
			System: conditionPrompt, Text: facts + "\nCondition: " + p.Condition, MaxTokens: 300,
			Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`),
		})
		if err != nil {
			return "", err
		}
		command := commandIn(answer)
		if fault, err = p.faultOf(r, command); err != nil || fault == "" {
			return command, err
		}
		fault = fmt.Sprintf("`%s` will not do: %s", shift.OneLine(command, 200), fault)
		facts += fault + ".\n"
	}
	return "", fmt.Errorf("the condition could not be turned into a command (%s); give --completion a command", fault)
}

// commandIn reads the answer of a server that forces the schema, or of one that does not.
func commandIn(answer string) string {
	var reply struct{ Command string }
	if start := strings.Index(answer, "{"); start >= 0 && json.NewDecoder(strings.NewReader(answer[start:])).Decode(&reply) == nil {
		return strings.TrimSpace(reply.Command)
	}
	if m := regexp.MustCompile("(?s)```(?:\\w*\n)?(.*?)```").FindStringSubmatch(answer); m != nil {
		answer = m[1]
	}
	return strings.Trim(answer, "` \n")
}

// faultOf says why a model's command is no check, or returns "".
func (p *loop) faultOf(r *shift.Run, command string) (string, error) {
	file, err := parse(command)
	switch {
	case err != nil || len(file.Stmts) == 0 || soundsLikeWords(command):
		return "it is not a shell command", nil
	case neverFails(command) != "":
		return "it can never fail, since " + neverFails(command), nil
	case writes(file):
		return "it changes files", nil
	}
	missing, err := p.missingProgram(r, command)
	if missing != "" {
		return missing + " is not installed", err
	}
	return "", err
}

// missingProgram returns the program that a command begins with, if the sandbox has none of that name. One with a path may be still to be made.
func (p *loop) missingProgram(r *shift.Run, command string) (string, error) {
	program := firstProgram(command)
	if program == "" || strings.Contains(program, "/") || oneOf(program, "test [ cd true false exit") {
		return "", nil
	}
	quoted, err := syntax.Quote(program, syntax.LangBash)
	if err != nil {
		return program, nil //nolint:nilerr // No program has a name that cannot be quoted.
	}
	exit, err := r.Exec("find", shift.Command{Command: desk.Command{Place: p.bench.Place, Text: "command -v " + quoted, Timeout: time.Minute}})
	if err != nil && !shift.Halted(err) {
		err = fmt.Errorf("the completion command could not be run: %w", err)
	}
	if err != nil || exit.Status == 0 {
		return "", err
	}
	return program, nil
}
