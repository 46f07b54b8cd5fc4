package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxNesting bounds commands inside commands. What lies deeper counts as unknown.
const maxNesting = 12

// A part is one simple command of a script.
type part struct {
	// text is the part as it was written, for the user.
	text string
	// env holds the assignments before words. With no words, they are all that the part does.
	env, words []word
	// outer is the wrapper that runs this part, and at the place of this part's program among its words.
	outer *part
	at    int
	// transparent marks a wrapper that does nothing but run its inner part, which is judged in its place.
	transparent bool
}

func (p *part) known() bool {
	isUnknown := func(w word) bool { return w.kind == unknown }
	return !slices.ContainsFunc(p.env, isUnknown) && !slices.ContainsFunc(p.words, isUnknown) &&
		(len(p.words) == 0 || p.words[0].kind == literal)
}

type redirection struct {
	text   string
	target word
	use    family
	// inTemp is set for a fixed name below $TMPDIR.
	inTemp bool
}

// A script is all that a command line could do, whichever of its branches are taken.
type script struct {
	parts        []*part
	redirections []redirection
	// expansions are constructs that run no program, yet can change what the parts do: ${PATH:=.}, $((x = 1)).
	expansions []string
	// folders are the places that the script changes to, in order.
	folders []word
}

func parseScript(text string) *script {
	s := &script{}
	s.addText(text, nil, 0)
	return s
}

// addText adds shell text that runs with the assignments env.
func (s *script) addText(text string, env []word, depth int) {
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), "")
	if err != nil || depth > maxNesting {
		s.addUnknown(text)
		return
	}
	source := func(node syntax.Node) string {
		end := min(int(node.End().Offset()), len(text))
		return text[min(int(node.Pos().Offset()), end):end]
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			p := &part{text: source(node), env: slices.Concat(env, assignments(node.Assigns))}
			for _, arg := range node.Args {
				p.words = append(p.words, evaluate(arg))
			}
			s.add(p, depth)
		case *syntax.DeclClause:
			words := append([]word{literalWord(node.Variant.Value)}, assignments(node.Args)...)
			s.add(&part{text: source(node), env: slices.Concat(env, assignments(node.Assigns)), words: words}, depth)
		case *syntax.Redirect:
			s.addRedirection(node, source(node))
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause,
			*syntax.WordIter, *syntax.CStyleLoop, *syntax.CoprocClause:
			s.expansions = append(s.expansions, source(node))
		}
		return true
	})
}

func (s *script) addUnknown(text string) {
	s.parts = append(s.parts, &part{text: text, words: []word{{kind: unknown}}})
}

func (s *script) add(p *part, depth int) {
	p.env = slices.DeleteFunc(p.env, isHarmless)
	if len(p.env)+len(p.words) == 0 {
		return
	}
	s.parts = append(s.parts, p)
	if len(p.words) == 0 || p.words[0].kind != literal {
		return
	}
	if depth > maxNesting {
		s.addUnknown(p.text)
		return
	}
	s.unwrap(p, depth+1)
}

func assignments(assigns []*syntax.Assign) (words []word) {
	for _, assign := range assigns {
		value := word{}
		if assign.Value != nil {
			value = evaluate(assign.Value)
		}
		switch {
		case assign.Index != nil || assign.Array != nil || assign.Append || value.kind == unknown:
			value = word{kind: unknown}
		case assign.Name != nil && assign.Naked:
			value = literalWord(assign.Name.Value)
		case assign.Name != nil:
			value = literalWord(assign.Name.Value + "=" + value.text)
		}
		words = append(words, value)
	}
	return words
}

// isHarmless knows a few variables that cannot choose what runs. Any other must be
// spelt out in the rule: there is no end to the likes of PATH, LD_PRELOAD and GIT_SSH.
func isHarmless(assignment word) bool {
	name, value, _ := strings.Cut(assignment.text, "=")
	switch name {
	case "CI", "LANG", "LC_ALL", "TZ", "TERM", "NO_COLOR", "FORCE_COLOR", "COLUMNS",
		"CGO_ENABLED", "GOOS", "GOARCH", "RUST_BACKTRACE", "RUST_LOG", "PYTHONUNBUFFERED":
		return !strings.ContainsFunc(value, func(r rune) bool { return !isNameRune(r) && r != '.' && r != '-' })
	}
	return false
}

func (s *script) addRedirection(node *syntax.Redirect, text string) {
	target, use := evaluate(node.Word), writes
	if node.N != nil && strings.HasPrefix(node.N.Value, "{") {
		s.expansions = append(s.expansions, text) // {NAME}> assigns to a variable.
	}
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
		return
	case syntax.RdrIn:
		use = reads
	case syntax.DplOut:
		if target.kind == literal && strings.Trim(target.text, "0123456789-") == "" {
			return
		}
	}
	if len(node.Word.Parts) == 1 {
		if _, isPipe := node.Word.Parts[0].(*syntax.ProcSubst); isPipe {
			return
		}
	}
	if !slices.Contains([]string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/zero"}, target.text) {
		s.redirections = append(s.redirections, redirection{text, target, use, belowTemp(node.Word)})
	}
}
