package display

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// An Argument is one member of a call's JSON object, as text. It is not yet safe to show.
type Argument struct{ Name, Value string }

// Arguments returns a call's arguments in the order written. What is no JSON object is one argument.
func Arguments(args json.RawMessage) []Argument {
	members := json.NewDecoder(bytes.NewReader(args))
	if open, _ := members.Token(); open != json.Delim('{') {
		return []Argument{{"arguments", string(args)}}
	}
	var list []Argument
	for members.More() {
		name, _ := members.Token()
		var raw json.RawMessage
		if members.Decode(&raw) != nil {
			return []Argument{{"arguments", string(args)}}
		}
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // What is no string stays as it was written.
		list = append(list, Argument{fmt.Sprint(name), value})
	}
	return list
}

// Gist returns what a call is about. Tools put that argument first.
func Gist(args json.RawMessage) string {
	if list := Arguments(args); len(list) > 0 {
		return list[0].Value
	}
	return ""
}
