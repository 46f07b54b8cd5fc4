package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/suggest"
)

func newKey[T any](name, kind string, fallback T, doc string, decode func(json.RawMessage) (T, error)) Key[T] {
	return Key[T]{definition{
		name: name, kind: kind, doc: doc, scope: Plain, fallback: fallback,
		decode:   func(raw json.RawMessage) (any, error) { return decode(raw) },
		fromText: encode[string],
		format:   func(value any) string { return fmt.Sprint(value) },
	}}
}

// String declares a key that holds text.
func String(name, fallback, doc string) Key[string] {
	return newKey(name, "text", fallback, doc, func(raw json.RawMessage) (text string, err error) {
		if json.Unmarshal(raw, &text) != nil {
			err = wants("text in quotes", raw)
		}
		return text, err
	})
}

// Enum declares a key that holds one of choices. A fallback of "" need not be among
// them, and can be written too, to cancel what a lower layer says.
func Enum[T ~string](name string, fallback T, doc string, choices ...T) Key[T] {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return newKey(name, strings.Join(names, "|"), fallback, doc, func(raw json.RawMessage) (T, error) {
		text := scalar(raw)
		if text == "" && fallback == "" {
			return fallback, nil
		}
		i := slices.IndexFunc(names, func(choice string) bool { return strings.EqualFold(choice, text) })
		if i < 0 {
			return "", fmt.Errorf("%w%s", wants("one of "+strings.Join(names, ", "), raw), suggest.Hint(text, names))
		}
		return choices[i], nil
	})
}

// Int declares a key that holds a whole number of at least minimum.
func Int(name string, fallback, minimum int, doc string) Key[int] {
	key := newKey(name, "number", fallback, doc, func(raw json.RawMessage) (int, error) {
		// Programs that know only one kind of number write 16384.0.
		whole, fraction, _ := strings.Cut(scalar(raw), ".")
		n, err := strconv.Atoi(whole)
		if err != nil || n < minimum || fraction != "" && fraction != "0" {
			return 0, wants(fmt.Sprintf("a whole number of at least %d", minimum), raw)
		}
		return n, nil
	})
	key.def.fromText = jsonOrString
	return key
}

// Bool declares a key that is on or off.
func Bool(name string, fallback bool, doc string) Key[bool] {
	key := newKey(name, "true|false", fallback, doc, func(raw json.RawMessage) (bool, error) {
		switch strings.ToLower(scalar(raw)) {
		case "true", "1", "yes", "on":
			return true, nil
		case "false", "0", "no", "off":
			return false, nil
		}
		return false, wants("true or false", raw)
	})
	key.def.fromText = jsonOrString
	return key
}

// Duration declares a key that holds a length of time: "90s", or a number of seconds.
func Duration(name string, fallback time.Duration, doc string) Key[time.Duration] {
	key := newKey(name, "duration", fallback, doc, func(raw json.RawMessage) (time.Duration, error) {
		text := scalar(raw)
		if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < math.MaxInt64/1e9 {
			return time.Duration(seconds * float64(time.Second)), nil
		}
		d, err := time.ParseDuration(text)
		if err != nil || d < 0 {
			return 0, wants(`a duration such as "90s" or "5m", or a number of seconds`, raw)
		}
		return d, nil
	})
	key.def.fromText = jsonOrString
	return key
}

// Strings declares a key that holds a list. As text, its items are separated by commas.
func Strings(name string, fallback []string, doc string) Key[[]string] {
	key := newKey(name, "list", fallback, doc, func(raw json.RawMessage) ([]string, error) {
		var list List
		err := list.UnmarshalJSON(raw)
		return list, err
	})
	key.def.fromText = func(text string) json.RawMessage {
		if strings.HasPrefix(text, "[") && json.Valid([]byte(text)) {
			return json.RawMessage(text)
		}
		return encode(splitList(text))
	}
	key.def.format = func(value any) string { return strings.Join(value.([]string), ",") }
	return key
}

// A List is a list of strings inside a JSON key, which the user may also write
// as one string with commas.
type List []string

// UnmarshalJSON accepts both forms.
func (l *List) UnmarshalJSON(raw []byte) error {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		*l = splitList(text)
	} else if json.Unmarshal(raw, (*[]string)(l)) != nil {
		return wants(`a list such as ["a", "b"]`, raw)
	}
	return nil
}

// JSON declares a key that holds a map or a struct, whose parts can be addressed
// with dots. The entries of a map add up across layers, the higher layer winning a name.
func JSON[T any](name string, fallback T, doc string) Key[T] {
	key := newKey(name, "JSON", fallback, doc, decodeStrictly[T])
	key.def.nested = true
	key.def.fromText = jsonOrString
	key.def.format = func(value any) string {
		if text := string(encode(value)); text != "null" {
			return text
		}
		return ""
	}
	if reflect.TypeFor[T]().Kind() == reflect.Map {
		key.def.merge = mergeMaps
	}
	return key
}

func decodeStrictly[T any](raw json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil {
		return value, nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, errors.New(strings.TrimSpace(fmt.Sprintf("%s wants %s, not a JSON %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)))
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return value, fmt.Errorf("unknown key %s%s", field, suggest.Hint(strings.Trim(field, `"`), fieldNames(reflect.TypeFor[T]())))
	}
	return value, err
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	}
	return "a number"
}

// fieldNames lists the JSON names of the outermost struct in t.
func fieldNames(t reflect.Type) (names []string) {
	switch t.Kind() {
	case reflect.Map, reflect.Slice, reflect.Pointer:
		return fieldNames(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}

func mergeMaps(below, above any) any {
	merged := reflect.MakeMap(reflect.TypeOf(below))
	for _, layer := range []any{below, above} {
		for name, value := range reflect.ValueOf(layer).Seq2() {
			merged.SetMapIndex(name, value)
		}
	}
	return merged.Interface()
}

func wants(what string, raw json.RawMessage) error {
	return fmt.Errorf("wants %s, not %.60s", what, raw)
}

// scalar returns a JSON value's text without its quotes, so that "8" serves as 8.
func scalar(raw json.RawMessage) string {
	text := string(raw)
	_ = json.Unmarshal(raw, &text) // What is no string stays as it was written.
	return strings.TrimSpace(text)
}

func splitList(text string) []string {
	items := []string{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func jsonOrString(text string) json.RawMessage {
	if text = strings.TrimSpace(text); json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return encode(text)
}

// encode leaves & as it is, since people read these files and URLs are full of it.
func encode[T any](value T) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Every value here is text or was decoded from JSON.
	return bytes.TrimSpace(b.Bytes())
}
