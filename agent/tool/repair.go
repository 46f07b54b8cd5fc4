package tool

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// repair turns what the model wrote into compact JSON that fits the tool's
// arguments. It mends syntax, names and types, and never supplies content.
// Valid input is read once and meets none of the guesses.
func (t *Tool) repair(args string) (json.RawMessage, error) {
	v, err := asObject(text(args))
	if err != nil {
		return nil, err
	}
	fitted, err := fitMembers(t.Params, v, "")
	for err != nil {
		inner, wrapped := t.unwrap(v)
		if !wrapped {
			return nil, err
		}
		if v, err = asObject(inner); err != nil {
			return nil, err
		}
		fitted, err = fitMembers(t.Params, v, "")
	}
	return fitted.appendJSON(make([]byte, 0, len(args))), nil
}

// asObject finds the object in v, which may be encoded as a string, even twice,
// or be the only element of a list.
func asObject(v value) (value, error) {
	for range 4 {
		switch {
		case v.kind == objectKind:
			return v, nil
		case v.kind == nullKind, v.kind == listKind && len(v.items) == 0, v.kind == stringKind && strings.TrimSpace(v.text) == "":
			return object(), nil
		case v.kind == listKind && len(v.items) == 1:
			v = v.items[0]
		case v.kind == stringKind:
			var err error
			if v, err = parseLoose(v.text); err != nil {
				return v, err
			}
		}
	}
	return v, fmt.Errorf("expected one JSON object of named arguments, not %s", v.describe())
}

// unwrap returns the arguments in {"arguments":…} or in a whole call to this tool.
func (t *Tool) unwrap(v value) (inner value, wrapped bool) {
	for _, m := range v.members {
		switch {
		case !wrapped && among(m.name, "arguments args parameters params input properties kwargs "+t.Name):
			inner, wrapped = m.value, true
		case among(m.name, "name tool function") && squash(m.value.text) == squash(t.Name):
		case m.name == "type" && among(m.value.text, "function object"):
		default:
			return value{}, false
		}
	}
	return inner, wrapped
}

// fitMembers returns the members of v under their right names, in the order of params.
func fitMembers(params []Param, v value, prefix string) (value, error) {
	given := make([]value, len(params))
	for _, m := range v.members {
		i := findParam(params, m.name)
		if m.value.kind == nullKind || i < 0 && isRemark(m) {
			continue
		}
		if i < 0 {
			return v, fmt.Errorf("there is no argument %.60q%s", prefix+m.name, argumentHint(params, m.name, prefix))
		}
		fitted, err := params[i].fit(m.value, prefix+params[i].Name)
		if err != nil {
			return v, err
		}
		if given[i].kind != nullKind && !given[i].equal(fitted) {
			return v, fmt.Errorf("%q is given twice with different values; make one call for each", prefix+params[i].Name)
		}
		given[i] = fitted
	}
	result := object()
	var missing []string
	for i, p := range params {
		if given[i].kind != nullKind {
			result.members = append(result.members, member{p.Name, given[i]})
		} else if p.Required {
			missing = append(missing, strconv.Quote(prefix+p.Name))
		}
	}
	if len(missing) > 0 {
		return v, fmt.Errorf("missing %s", strings.Join(missing, " and "))
	}
	return result, nil
}

// isRemark reports whether an unknown argument can be dropped with no change of meaning.
func isRemark(m member) bool {
	if m.name == "encoding" {
		return squash(m.value.text) == "utf8"
	}
	return m.value.kind == stringKind && among(m.name, "description explanation reason reasoning thought thoughts justification purpose")
}

// fit gives v the argument's type. A null result means that it was left out.
func (p *Param) fit(v value, name string) (value, error) {
	if p.Type == Any {
		return v, nil
	}
	freeText := p.Type == String && len(p.Enum) == 0
	if v.kind == stringKind && !freeText && !p.Required && p.Name != "" && isBlank(v.text) && p.findChoice(v.text) < 0 {
		return value{}, nil
	}
	switch p.Type {
	case Array:
		return p.fitList(v, name)
	case Object:
		members, err := asObject(v)
		if err != nil {
			return v, fmt.Errorf("%q: %w", name, err)
		}
		if len(p.Fields) == 0 {
			return members, nil
		}
		return fitMembers(p.Fields, members, name+".")
	default:
		return p.fitScalar(v, name)
	}
}

func isBlank(s string) bool {
	s = strings.TrimSpace(s)
	return s == "" || s == "null" || s == "None"
}

func (p *Param) fitList(v value, name string) (value, error) {
	if v.kind == stringKind && strings.HasPrefix(strings.TrimSpace(v.text), "[") {
		var err error
		if v, err = parseLoose(v.text); err != nil {
			return v, fmt.Errorf("%q: %w", name, err)
		}
	}
	if v.kind != listKind {
		v = list(v)
	}
	items := make([]value, len(v.items))
	for i, item := range v.items {
		var err error
		if items[i], err = p.Items.fit(item, name+"["+strconv.Itoa(i)+"]"); err != nil {
			return v, err
		}
	}
	return list(items...), nil
}

func (p *Param) fitScalar(v value, name string) (value, error) {
	fitted, ok, want := text(v.text), true, "a string"
	switch word := strings.TrimSpace(v.text); p.Type {
	case Boolean:
		word = strings.ToLower(word)
		yes := among(word, "true yes 1")
		fitted, ok, want = value{kind: boolKind, text: strconv.FormatBool(yes)}, yes || among(word, "false no 0"), "true or false"
	case Number:
		fitted, ok = asNumber(word)
		want = "a number"
	case Integer:
		fitted, ok = asInteger(word)
		want = "a whole number"
	default:
	}
	if !ok || v.kind == nullKind || v.kind == listKind || v.kind == objectKind {
		return v, fmt.Errorf("%q must be %s, not %s", name, want, v.describe())
	}
	if len(p.Enum) == 0 {
		return fitted, nil
	}
	if i := p.findChoice(fitted.text); i >= 0 {
		return p.choice(p.Enum[i]), nil
	}
	return v, fmt.Errorf("%q must be one of %s, not %s", name, strings.Join(p.Enum, ", "), v.describe())
}

func (p *Param) findChoice(s string) int {
	if i := slices.Index(p.Enum, s); i >= 0 || p.Type != String {
		return i
	}
	if meant, ok := p.Synonyms[squash(s)]; ok {
		s = meant
	}
	return only(p.Enum, func(choice string) bool { return squash(choice) == squash(s) })
}

func asInteger(word string) (value, bool) {
	if n, err := strconv.ParseInt(word, 10, 64); err == nil {
		return value{kind: numberKind, text: strconv.FormatInt(n, 10)}, true
	}
	f, err := strconv.ParseFloat(word, 64)
	return value{kind: numberKind, text: strconv.FormatInt(int64(f), 10)}, err == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53
}
