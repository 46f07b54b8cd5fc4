package telegramtest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Telegram's limits. Texts and captions are counted in UTF-16 code units once their markup is parsed.
const (
	MaxText     = 4096
	MaxCaption  = 1024
	MaxRawBytes = 32768
	MaxEntities = 100
)

// CheckHTML returns what a message with parse_mode HTML shows, or why Telegram's rules refuse it.
func CheckHTML(source string) (string, error) { return checkText(source, true, MaxText) }

// CheckCaption is CheckHTML with a caption's limit.
func CheckCaption(source string) (string, error) { return checkText(source, true, MaxCaption) }

// CheckPlain returns why a message with no parse_mode is refused, or nil.
func CheckPlain(text string) error {
	_, err := checkText(text, false, MaxText)
	return err
}

// Length counts UTF-16 code units.
func Length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func checkText(source string, html bool, limit int) (string, error) {
	if !utf8.ValidString(source) {
		return "", errors.New("text must be encoded in UTF-8")
	}
	if len(source) > MaxRawBytes {
		return "", fmt.Errorf("text is too long: %d bytes", len(source))
	}
	text := source
	if html {
		p := parser{rest: source}
		if err := p.parse(); err != nil {
			return "", fmt.Errorf("can't parse entities: %w at byte offset %d", err, len(source)-len(p.rest))
		}
		text = p.text.String()
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("message text is empty")
	}
	if length := Length(text); length > limit {
		return "", fmt.Errorf("message is too long: %d of %d UTF-16 units", length, limit)
	}
	return text, nil
}

// A family is a set of tags that nest alike.
type family int

const (
	unsupported family = iota
	style
	quotation
	monospace
	anchor
)

func familyOf(tag string) family {
	switch tag {
	case "b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "tg-spoiler", "span":
		return style
	case "blockquote":
		return quotation
	case "code", "pre":
		return monospace
	case "a", "tg-emoji":
		return anchor
	}
	return unsupported
}

func (outer family) mayHold(inner family) bool {
	switch outer {
	case style:
		return inner != monospace
	case quotation:
		return inner != quotation
	case anchor:
		return inner == style
	default:
		return false
	}
}

type element struct {
	tag string
	// start is the length of the text before it.
	start int
	// fillsPre marks the code of <pre><code>, which is one entity with its pre.
	fillsPre bool
}

type parser struct {
	rest     string
	text     strings.Builder
	open     []element
	entities int
}

func (p *parser) parse() (err error) {
	for p.rest != "" && err == nil {
		switch i := strings.IndexAny(p.rest, "<>&"); {
		case i < 0:
			p.text.WriteString(p.take(len(p.rest)))
		case i > 0:
			p.text.WriteString(p.take(i))
		case p.rest[0] == '>':
			err = errors.New(`unescaped ">"`)
		case p.rest[0] == '&':
			var r rune
			if r, p.rest, err = reference(p.rest); err == nil {
				p.text.WriteRune(r)
			}
		case strings.HasPrefix(p.rest, "</"):
			err = p.endTag()
		default:
			err = p.startTag()
		}
	}
	switch {
	case err != nil:
		return err
	case len(p.open) > 0:
		return fmt.Errorf("can't find end tag corresponding to start tag %q", p.open[len(p.open)-1].tag)
	case p.entities > MaxEntities:
		return fmt.Errorf("%d entities are more than %d", p.entities, MaxEntities)
	}
	return nil
}

func (p *parser) take(n int) (taken string) {
	taken, p.rest = p.rest[:n], p.rest[n:]
	return taken
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

const blanks = " \t\r\n"

func (p *parser) name() string {
	end := strings.IndexAny(p.rest, blanks+"=>")
	if end < 0 {
		end = len(p.rest)
	}
	return strings.ToLower(p.take(end))
}

// reference reads the character reference that text begins with.
func reference(text string) (r rune, rest string, err error) {
	name, rest, ended := strings.Cut(text[1:], ";")
	if i := slices.Index([]string{"lt", "gt", "amp", "quot"}, name); ended && i >= 0 {
		return rune(`<>&"`[i]), rest, nil
	}
	digits, numeric := strings.CutPrefix(name, "#")
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	if !ended || !numeric || err != nil || code == 0 || !utf8.ValidRune(rune(code)) {
		return 0, text, errors.New(`unescaped "&" or unsupported character reference`)
	}
	return rune(code), rest, nil
}

func (p *parser) startTag() error {
	p.skip("<")
	e := element{tag: p.name(), start: p.text.Len()}
	if familyOf(e.tag) == unsupported {
		return fmt.Errorf("unsupported start tag %q", e.tag)
	}
	attributes, err := p.attributes()
	if err != nil {
		return err
	}
	if n := len(p.open); n > 0 && e.tag == "code" && p.open[n-1].tag == "pre" && p.open[n-1].start == e.start {
		e.fillsPre = true
	}
	for _, outer := range p.open {
		if !e.fillsPre && !familyOf(outer.tag).mayHold(familyOf(e.tag)) {
			return fmt.Errorf("tag %q can't be inside %q", e.tag, outer.tag)
		}
	}
	p.open = append(p.open, e)
	return e.check(attributes)
}

func (p *parser) attributes() (map[string]string, error) {
	attributes := map[string]string{}
	for {
		if p.rest = strings.TrimLeft(p.rest, blanks); p.skip(">") {
			return attributes, nil
		}
		name := p.name()
		if name == "" {
			return nil, errors.New("unclosed start tag")
		}
		if attributes[name] = ""; p.skip("=") {
			value, err := p.quoted()
			if err != nil {
				return nil, err
			}
			attributes[name] = value
		}
	}
}

func (p *parser) quoted() (string, error) {
	quote := `"`
	if !p.skip(quote) {
		if quote = "'"; !p.skip(quote) {
			return "", errors.New("attribute value without quotes")
		}
	}
	var value strings.Builder
	for !p.skip(quote) {
		switch {
		case p.rest == "":
			return "", errors.New("unclosed attribute value")
		case p.rest[0] == '<' || p.rest[0] == '>':
			return "", fmt.Errorf("unescaped %q in an attribute", p.rest[:1])
		case p.rest[0] == '&':
			r, rest, err := reference(p.rest)
			if err != nil {
				return "", err
			}
			p.rest = rest
			value.WriteRune(r)
		default:
			value.WriteString(p.take(1))
		}
	}
	return value.String(), nil
}

func (e element) check(attributes map[string]string) error {
	var allowed string
	valid := true
	switch e.tag {
	case "a":
		allowed, valid = "href", attributes["href"] != ""
	case "span":
		allowed, valid = "class", attributes["class"] == "tg-spoiler"
	case "tg-emoji":
		allowed, valid = "emoji-id", attributes["emoji-id"] != ""
	case "blockquote":
		allowed = "expandable"
	case "code":
		class, set := attributes["class"]
		language, named := strings.CutPrefix(class, "language-")
		allowed, valid = "class", !set || e.fillsPre && named && language != ""
	}
	if !valid {
		return fmt.Errorf("tag %q has no valid %q", e.tag, allowed)
	}
	for name := range attributes {
		if name != allowed {
			return fmt.Errorf("tag %q takes no attribute %q", e.tag, name)
		}
	}
	return nil
}

func (p *parser) endTag() error {
	p.skip("</")
	tag := p.name()
	if p.rest = strings.TrimLeft(p.rest, blanks); !p.skip(">") {
		return errors.New("unclosed end tag")
	}
	if len(p.open) == 0 {
		return fmt.Errorf("unexpected end tag %q", tag)
	}
	e := p.open[len(p.open)-1]
	if p.open = p.open[:len(p.open)-1]; e.tag != tag {
		return fmt.Errorf("unmatched end tag: expected %q, found %q", e.tag, tag)
	}
	if e.fillsPre && !strings.HasPrefix(strings.ToLower(p.rest), "</pre") {
		return errors.New(`tag "code" is only a part of its "pre"`)
	}
	if !e.fillsPre && p.text.Len() > e.start {
		p.entities++
	}
	return nil
}
