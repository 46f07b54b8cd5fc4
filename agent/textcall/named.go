package textcall

import "strings"

// namedCall reads, after a marker, the forms that begin with the tool's name:
// f[ARGS]{…}, f{…}, f(a="x") and f.call(a="x").
func (p *parser) namedCall() bool {
	name := p.name()
	if name == "" {
		return false
	}
	if p.take("[CALL_ID]") {
		p.name()
	}
	announced := p.take("[ARGS]")
	switch {
	case p.peek() == '(':
		p.pythonCall(name)
	case p.takeAfterSpace("{"):
		p.at--
		p.addBracketed(name)
	case announced, p.endsIn("[ARGS]", "[CALL_ID]") && p.cut, p.atCloser():
		p.abandon()
	default:
		return false
	}
	return true
}

func (p *parser) addBracketed(name string) {
	if start := p.at; p.bracketed() {
		p.add(name, p.text[start:p.at])
	} else {
		p.abandon()
	}
}

// pythonList reads [f(a="x"), g()].
func (p *parser) pythonList(opened bool) bool {
	p.take("[")
	p.skipSpace()
	name := p.name()
	if opened && p.done() {
		p.abandon()
		return true
	}
	if name == "" || p.peek() != '(' || !opened && !p.known(name) {
		return false
	}
	for name != "" && p.peek() == '(' {
		p.pythonCall(name)
		p.skipAny(", \t\r\n")
		name = p.name()
	}
	if name != "" || !p.take("]") && !p.atCloser() {
		p.abandon()
	}
	return true
}

func (p *parser) pythonCall(name string) {
	start := p.at
	if !p.bracketed() {
		p.abandon()
		return
	}
	inside := cursor{text: "{" + p.text[start+1:p.at-1] + "}"}
	args, _ := inside.rewriteObject()
	// A brace outside every string may have ended the object early.
	p.add(strings.TrimSuffix(name, ".call"), args+inside.text[inside.at:])
}

// gemmaCall reads call:f{a:<|"|>x<|"|>,n:1}.
func (p *parser) gemmaCall(opened bool) bool {
	p.take("call:")
	name := p.name()
	if (name == "" || p.peek() != '{') && (!opened || !p.done()) {
		return false
	}
	if args, whole := p.rewriteObject(); whole {
		p.add(name, args)
	} else {
		p.found.doubtful = p.found.doubtful || !opened && !p.known(name)
		p.abandon()
	}
	return true
}

const gemmaQuote = `<|"|>`

// rewriteObject turns an object with bare keys, "=" for ":" or Gemma's strings
// into JSON. Python's strings and constants are left for the tool to mend.
func (c *cursor) rewriteObject() (object string, whole bool) {
	var out strings.Builder
	for depth := 0; !c.done() && !c.atCloser(); {
		start := c.at
		switch b := c.peek(); {
		case c.take(gemmaQuote):
			body, _ := c.until(gemmaQuote)
			out.WriteString(jsonString(body))
			continue
		case b == '"' || b == '\'':
			c.quoted()
		case isWord(b):
			if word := c.name(); c.takeAfterSpace(":") || c.takeAfterSpace("=") {
				out.WriteString(jsonString(word) + ":")
				continue
			}
		case c.take("{"):
			depth++
		case c.take("}"):
			depth--
		default:
			c.at++
		}
		if out.WriteString(c.text[start:c.at]); depth == 0 {
			return out.String(), true
		}
	}
	return out.String(), false
}
