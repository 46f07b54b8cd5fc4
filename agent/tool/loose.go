package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ErrCutShort marks arguments that end inside a string, a list or an object.
// What is missing cannot be known, so they are never mended.
var ErrCutShort = errors.New("the arguments stop before their end, so the call did not run; send it whole, or do the work in smaller pieces")

const maxDepth = 64

// parseLoose reads one JSON value, and also the slips of syntax that can have
// only one meaning.
func parseLoose(source string) (value, error) {
	p := looseParser{rest: unfence(source)}
	v, err := p.value(0)
	if err != nil {
		return value{}, err
	}
	// A surplus closer is harmless. Anything else may be the rest of a string
	// that an unescaped quote ended early.
	if p.skipSpace(); strings.Trim(p.rest, "}],; \t\r\n") == "" {
		return v, nil
	}
	if strings.HasPrefix(strings.TrimLeft(p.rest, ", \t\r\n"), "{") {
		return value{}, errors.New("the arguments hold several objects; make one call for each")
	}
	return value{}, p.unexpected("the end of the arguments")
}

func unfence(source string) string {
	source = strings.TrimSpace(strings.TrimPrefix(source, "\ufeff"))
	if !strings.HasPrefix(source, "`") {
		return source
	}
	return strings.TrimLeft(strings.Trim(source, "`"), "abcdefghijklmnopqrstuvwxyz_JSON5")
}

type looseParser struct{ rest string }

func (p *looseParser) unexpected(want string) error {
	if p.rest == "" {
		return ErrCutShort
	}
	return fmt.Errorf(`the arguments are not valid JSON: expected %s at %.30q (put text in double quotes, and write a quote inside it as \")`, want, p.rest)
}

func (p *looseParser) take(prefix string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *looseParser) skipSpace() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
		switch {
		case strings.HasPrefix(p.rest, "/*"):
			_, p.rest, _ = strings.Cut(p.rest[2:], "*/")
		case strings.HasPrefix(p.rest, "//"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		default:
			return
		}
	}
}

func (p *looseParser) value(depth int) (value, error) {
	switch {
	case depth > maxDepth:
		return value{}, errors.New("the arguments are nested too deeply")
	case p.take("{"):
		return p.object(depth + 1)
	case p.take("["):
		return p.list("]", depth+1)
	case p.take("("):
		return p.list(")", depth+1)
	case p.atString():
		s, err := p.string()
		return text(s), err
	}
	before := p.rest
	switch word := p.word(); word {
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return value{kind: boolKind, text: strings.ToLower(word)}, nil
	case "null", "None", "nil", "undefined":
		return value{}, nil
	default:
		if number, ok := asNumber(word); ok {
			return number, nil
		}
	}
	// An unquoted word may be a variable or a placeholder, so it is never taken for text.
	if p.rest != "" || depth == 0 {
		p.rest = before
	}
	return value{}, p.unexpected("a value")
}

func asNumber(word string) (value, bool) {
	word = strings.TrimPrefix(word, "+")
	if strings.HasPrefix(word, ".") {
		word = "0" + word
	}
	ok := word != "" && (word[0] == '-' || isDigit(word[0])) && json.Valid([]byte(word))
	return value{kind: numberKind, text: word}, ok
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (p *looseParser) word() string {
	end := strings.IndexAny(p.rest, ",:=[]{}()\"'/ \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *looseParser) object(depth int) (value, error) {
	v := object()
	for !p.take("}") {
		name, err := p.key()
		if err != nil {
			return v, err
		}
		item, err := p.value(depth)
		if err != nil {
			return v, err
		}
		v.members = append(v.members, member{name, item})
		// A line break can stand in for the comma.
		before := p.rest
		if !p.take(",") && !strings.HasPrefix(p.rest, "}") && !strings.Contains(before[:len(before)-len(p.rest)], "\n") {
			return v, p.unexpected(`"," or "}"`)
		}
	}
	return v, nil
}

func (p *looseParser) key() (name string, err error) {
	if p.atString() {
		if name, err = p.string(); err != nil {
			return "", err
		}
	} else if name = p.word(); name == "" {
		return "", p.unexpected("an argument's name")
	}
	if !p.take(":") && !p.take("=") {
		return "", p.unexpected(`":"`)
	}
	return name, nil
}

func (p *looseParser) list(closer string, depth int) (value, error) {
	v := list()
	for !p.take(closer) {
		item, err := p.value(depth)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
		if !p.take(",") && !strings.HasPrefix(p.rest, closer) {
			return v, p.unexpected(`"," or "` + closer + `"`)
		}
	}
	return v, nil
}
