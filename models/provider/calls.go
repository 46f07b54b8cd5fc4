package provider

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/oa/oa/models/chat"
)

// A wireCall is a call, or a fragment of one. Any field may be missing, repeated or wrong.
type wireCall struct {
	Index, ID loose
	Function  wireFunction
}

type wireFunction struct {
	Name string
	// Arguments is JSON text, whether it came in a string or as an object.
	Arguments loose
}

// A callList joins fragments into calls. It trusts a server's labels only as
// far as the arguments agree, so that no call is merged with another or lost.
type callList struct {
	tools []chat.Tool
	open  []*openCall
}

type openCall struct {
	index, id, name string
	args            []byte
	// borrowed is set while the name is only that of the call before.
	borrowed bool
	// reannounced is set when the name came again with no arguments, as the next call's first fragment does.
	reannounced bool
}

func (l *callList) add(f wireCall, whole bool) {
	name, args := f.Function.Name, string(f.Function.Arguments)
	var c *openCall
	if !whole {
		c = l.labelled(f)
	}
	sameID := c != nil && c.id != "" && c.id == string(f.ID)
	switch {
	case c == nil || l.namesAnother(c, name):
		c = l.begin(f)
	case !startsObject(args):
	case (name == "" || sameID) && !c.reannounced && string(c.args) == "{}":
		// The first fragment held a placeholder.
		c.args = nil
	case sameID && args == string(c.args) && c.complete():
		// The server repeats the finished call.
		return
	case c.endsBefore(name, args):
		before := c
		c = l.begin(f)
		c.name, c.borrowed = before.name, !before.reannounced
		if c.id == "" && c.index == "" {
			c.index = before.index
		}
	}
	if c.id == "" {
		c.id = string(f.ID)
	}
	if name != "" || args != "" {
		c.reannounced = name != "" && args == "" && len(c.args) > 0
	}
	c.addName(name)
	c.args = append(c.args, args...)
}

func (l *callList) begin(f wireCall) *openCall {
	c := &openCall{index: string(f.Index)}
	l.open = append(l.open, c)
	return c
}

// labelled returns the call that a fragment's id and index point to, or nil for a new one.
func (l *callList) labelled(f wireCall) *openCall {
	id, index := string(f.ID), string(f.Index)
	var atIndex *openCall
	for _, c := range slices.Backward(l.open) {
		if index != "" && c.index != "" && c.index != index {
			continue
		}
		if id == "" || id == c.id {
			return c
		}
		if atIndex == nil {
			atIndex = c
		}
	}
	// The labels are new, but the middle of some arguments cannot begin a call.
	args := string(f.Function.Arguments)
	midway := f.Function.Name == "" && args != "" && !startsObject(args)
	if atIndex == nil && midway && len(l.open) > 0 {
		atIndex = l.open[len(l.open)-1]
	}
	switch {
	case atIndex == nil:
		return nil
	case atIndex.id == "" && (atIndex.name == "" || atIndex.borrowed || f.Function.Name == "" && !atIndex.complete()):
		// The id is late.
		return atIndex
	case midway && !atIndex.complete(), f.Function.Name == "" && args != "" && len(atIndex.args) == 0:
		return atIndex
	}
	return nil
}

// namesAnother reports whether name belongs to a new call, and is not c's own or the rest of it.
func (l *callList) namesAnother(c *openCall, name string) bool {
	if name == "" || c.name == "" || c.borrowed || name == c.name {
		return false
	}
	declared := func(name string) bool {
		return slices.ContainsFunc(l.tools, func(tool chat.Tool) bool { return tool.Name == name })
	}
	return len(c.args) > 0 || declared(c.name) && !declared(c.name+name)
}

func (c *openCall) addName(name string) {
	switch {
	case name == "":
	case c.borrowed || strings.HasPrefix(name, c.name):
		c.name, c.borrowed = name, false
	default:
		c.name += name
	}
}

func (c *openCall) complete() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.args), []byte("}")) && json.Valid(c.args)
}

// endsBefore reports whether a fragment that starts an object is the next call's, even if c's arguments are broken.
func (c *openCall) endsBefore(name, args string) bool {
	sofar := bytes.TrimSpace(c.args)
	if len(sofar) == 0 {
		return false
	}
	if c.complete() || c.reannounced && name == "" {
		return true
	}
	awaitsValue := strings.ContainsRune(":,[", rune(sofar[len(sofar)-1]))
	return name != "" && !awaitsValue && strings.Contains(args, `"`) && json.Valid([]byte(args))
}

func startsObject(args string) bool { return strings.HasPrefix(strings.TrimLeft(args, blanks), "{") }

// close returns the calls, with broken arguments as the model wrote them.
func (l *callList) close() []chat.Call {
	var calls []chat.Call
	for _, c := range l.open {
		args := string(c.args)
		if c.name == "" && args == "" || c.borrowed && args == "{}" && c.id == "" {
			continue
		}
		for _, object := range splitObjects(args) {
			calls = append(calls, chat.Call{ID: c.id, Name: c.name, Args: object})
		}
	}
	return calls
}

// splitObjects parts JSON objects that stand back to back. An empty one among others is a server's filler.
func splitObjects(args string) []string {
	var objects []string
	for startsObject(args) && len(objects) <= maxCalls {
		var first json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(args))
		if decoder.Decode(&first) != nil {
			break
		}
		rest := strings.TrimLeft(args[decoder.InputOffset():], blanks+",")
		if !startsObject(rest) {
			break
		}
		if args = rest; string(first) != "{}" {
			objects = append(objects, string(first))
		}
	}
	if args == "{}" && len(objects) > 0 {
		return objects
	}
	return append(objects, args)
}
