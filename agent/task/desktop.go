package task

import (
	"regexp"
	"strings"
	"sync"
)

// A Move is one thing to do on the desktop.
type Move struct {
	// Verb is open, click, double-click, right-click, type, press or save.
	Verb string
	// Object is the program, the target, the text, the keys or the file. Into is the field to type in, if one is named.
	Object, Into string
}

type desktopCues struct{ about, quoted, next, move, into, code, sentence, program, keys *regexp.Regexp }

var desktopPatterns = sync.OnceValue(func() desktopCues {
	const verbs = `open|launch|(?:double[- ]|right[- ])?click|tick|type|press|save`
	const programs = `app|application|editor|calculator|browser|terminal|manager|player|viewer`
	return desktopCues{
		about: regexp.MustCompile(ClauseStart + `(?:(?:(?:double[- ]|right[- ])?click|drag|scroll|launch) (?:on|the|a|an|up|down)\b|press (?:the|ctrl|alt|enter|esc)|` +
			`type .+ into .+ (?:field|box)|fill (?:in|out) .{0,30}\b(?:form|field)|(?:open|close|focus|switch to) .{0,30}\b(?:` + programs + `|window|dialog)\b)|` +
			`\b(?:(?:on|of|at) my (?:screen|desktop)|(?:is|are|see|read|what's) .{0,30}the screen|(?:take|grab) a screenshot|(?:my|the) clipboard|` +
			`windows? (?:is|are) open|run the macro)\b`),
		sentence: regexp.MustCompile(`(?i)\b(?:is|are|isn't|aren't|was|were|does|doesn't|should|needs?|with|when|if)\b`),
		program:  regexp.MustCompile(`(?i)^\S+$|\b(?:` + programs + `)\b`),
		keys:     regexp.MustCompile(`(?i)^\S+$|\+|^(?:ctrl|control|alt|shift|page) | (?:key|button)$`),
		quoted:   regexp.MustCompile("\"[^\"]*\"|“[^”]*”|`[^`]*`|(?:^|\\s)'[^']*'"),
		next:     regexp.MustCompile(`(?i)(?:[.,;]\s+(?:(?:and|then),?\s+)*|\s+(?:(?:and|then)\s+)+)((?:` + verbs + `)\b)`),
		move:     regexp.MustCompile(`(?is)^(?:(?:please|now|first),? )*(` + verbs + `)\s+(.+?)[.!]?$`),
		into:     regexp.MustCompile(`(?is)^(?:the (?:text|sentence|words?|line):? )?(.+?)(?: in(?:to)? (?:it|(the .+ (?:field|box))|(\S+)))?$`),
		code:     regexp.MustCompile(`(?i)\x00|\b(?:files?|folders?|director(?:y|ies)|readme|pull request|pr|issue|port|tests?|script|branch|server)\b`),
	}
})

// OnDesktop reports whether a request is about the screen or the programs on it.
func OnDesktop(request string) bool {
	text := Typed(request)
	return desktopPatterns().about.MatchString(Plain(text[:min(len(text), readLimit)])) || Moves(request) != nil
}

// Moves returns the steps of a request that spells every one out, and nil for any other.
func Moves(request string) (moves []Move) {
	p, text := desktopPatterns(), strings.TrimSpace(Typed(request))
	if len(text) > readLimit {
		return nil
	}
	// What is quoted is to be typed, and holds no order.
	masked := p.quoted.ReplaceAllStringFunc(text, func(quoted string) string { return quoted[:1] + strings.Repeat("_", len(quoted)-1) })
	start := 0
	for _, cut := range append(p.next.FindAllStringSubmatchIndex(masked, -1), []int{len(text), 0, len(text)}) {
		move, ok := readMove(text[start:cut[0]], masked[start:cut[0]], moves == nil)
		if !ok {
			return nil
		}
		moves, start = append(moves, move), cut[2]
	}
	return moves
}

func readMove(clause, masked string, first bool) (m Move, ok bool) {
	const longestName = 9
	p := desktopPatterns()
	at := p.move.FindStringSubmatchIndex(masked)
	if at == nil {
		return m, false
	}
	m.Verb, m.Object, masked = strings.ReplaceAll(strings.ToLower(clause[at[2]:at[3]]), " ", "-"), clause[at[4]:at[5]], masked[at[4]:at[5]]
	plain := len(strings.Fields(masked)) <= longestName && !strings.Contains(masked, " and ") && !strings.Contains(masked, ",") && !p.sentence.MatchString(masked)
	switch m.Verb {
	case "open", "launch":
		m.Verb = "open"
		return m, plain && p.program.MatchString(m.Object) && !p.code.MatchString(strings.ReplaceAll(Plain(m.Object), "file manager", ""))
	case "save":
		names := Names(m.Object)
		if m.Object = ""; len(names) == 1 {
			m.Object = names[0]
		}
		return m, !first && len(names) <= 1
	case "type":
		at = p.into.FindStringSubmatchIndex(masked)
		text := m.Object[at[2]:at[3]]
		quoted := strings.Trim(masked[at[2]+1:at[3]], "_'") == "" && len(text) > 2
		switch {
		case at[4] >= 0:
			m.Into = m.Object[at[4]:at[5]]
		case at[6] >= 0 && quoted:
			m.Into = m.Object[at[6]:at[7]]
		case at[6] >= 0:
			text = m.Object[at[2]:]
		}
		if m.Object = text; quoted {
			runes := []rune(text)
			m.Object = string(runes[1 : len(runes)-1])
		}
		// "Type check the project" and "type a poem" name no text.
		return m, len(Names(m.Into)) == 0 && (quoted || m.Into != "" && len(strings.Fields(text)) == 1)
	case "press":
		return m, plain && p.keys.MatchString(m.Object)
	case "tick":
		m.Verb = "click"
	}
	m.Object = strings.TrimPrefix(m.Object, "on ")
	return m, plain && (!first || !p.code.MatchString(Plain(m.Object)) || strings.Contains(m.Object, "File") || strings.Contains(m.Object, "menu"))
}
