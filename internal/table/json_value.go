package table

import (
	"bytes"
	"encoding/json"
	"iter"
	"strings"
)

// A Value is one valid JSON value, so that it keeps its type, the order of its keys and all its digits.
type Value []byte

// UnmarshalJSON keeps a copy of the value.
func (v *Value) UnmarshalJSON(raw []byte) error {
	*v = bytes.Clone(raw)
	return nil
}

// Text returns a string as a Value.
func Text(s string) Value {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // A string always can be.
	return bytes.TrimSpace(out.Bytes())
}

func (v Value) isNull() bool   { return len(v) == 0 || v[0] == 'n' }
func (v Value) isString() bool { return len(v) > 0 && v[0] == '"' }
func (v Value) isBool() bool   { return len(v) > 0 && (v[0] == 't' || v[0] == 'f') }
func (v Value) isNumber() bool { return len(v) > 0 && (v[0] == '-' || v[0] >= '0' && v[0] <= '9') }
func (v Value) isList() bool   { return len(v) > 0 && v[0] == '[' }
func (v Value) isObject() bool { return len(v) > 0 && v[0] == '{' }

// String is the value as a cell: nothing for null, and compact JSON for a list or an object.
func (v Value) String() string {
	switch {
	case v.isNull():
		return ""
	case v.isString() && bytes.IndexByte(v, '\\') < 0:
		return string(v[1 : len(v)-1])
	case v.isString():
		var s string
		_ = json.Unmarshal(v, &s) // It is valid.
		return s
	case v.isList() || v.isObject():
		var compact bytes.Buffer
		_ = json.Compact(&compact, v) // It is valid.
		return withoutEscapes(compact.String())
	}
	return string(v)
}

// withoutEscapes spells out the letters that JSON has as \u00e9.
func withoutEscapes(text string) string {
	if !strings.Contains(text, `\u`) {
		return text
	}
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '"' {
			out = append(out, text[i])
			continue
		}
		end := closingQuote(text, i)
		out, i = append(out, Text(Value(text[i:end+1]).String())...), end
	}
	return string(out)
}

func closingQuote[T string | Value](text T, opening int) int {
	i := opening + 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

func (v Value) cell() cell { return cell{text: v.String(), number: v.isNumber()} }

// parts yields the items of a list, or an object's keys and values in turn.
// A json.Decoder for each row would take most of the time that reading does.
func (v Value) parts() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		start, depth := 1, 0
		for i := 1; i < len(v); i++ {
			switch c := v[i]; {
			case c == '"':
				i = closingQuote(v, i)
			case c == '[' || c == '{':
				depth++
			case depth > 0 && (c == ']' || c == '}'):
				depth--
			case depth == 0 && (c == ',' || c == ':' || c == ']' || c == '}'):
				if part := bytes.TrimSpace(v[start:i]); len(part) > 0 && !yield(part) {
					return
				}
				start = i + 1
			}
		}
	}
}

func (v Value) members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		var key Value
		for part := range v.parts() {
			if key == nil {
				key = part
				continue
			}
			if !yield(key.String(), part) {
				return
			}
			key = nil
		}
	}
}

// A keyIndex gives each key of a list of objects its column, in the order in which they appear.
type keyIndex struct {
	names []string
	// columns has several entries for a key that one object repeats.
	columns map[string][]int
}

func (k *keyIndex) add(name string) int {
	if k.columns == nil {
		k.columns = map[string][]int{}
	}
	k.columns[name], k.names = append(k.columns[name], len(k.names)), append(k.names, name)
	return len(k.names) - 1
}

// put sets a value in the first free column of its name.
func (k *keyIndex) put(row []Value, name string, value Value) []Value {
	column := -1
	for _, known := range k.columns[name] {
		if known >= len(row) || row[known] == nil {
			column = known
			break
		}
	}
	if column < 0 {
		column = k.add(name)
	}
	if more := column + 1 - len(row); more > 0 {
		row = append(row, make([]Value, more)...)
	}
	row[column] = value
	return row
}

// spread stops once there are more columns than any table may have.
func (k *keyIndex) spread(row []Value, object Value) []Value {
	for name, value := range object.members() {
		if row = k.put(row, name, value); len(row) > maxColumns {
			break
		}
	}
	return row
}
