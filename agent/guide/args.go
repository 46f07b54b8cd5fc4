package guide

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/agent/tool"
)

type readArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

type editArgs struct {
	Path string `json:"path"`
	Old  string `json:"old_string"`
	New  string `json:"new_string"`
}

type shellArgs struct {
	Command string `json:"command"`
}

type choiceSchema struct {
	Type string   `json:"type"`
	Enum []string `json:"enum"`
}

// encode cannot fail: these types hold only strings and numbers.
func encode[T readArgs | writeArgs | editArgs | shellArgs | memoryArgs | desktopArgs | webArgs | timeArgs | workbookArgs | choiceSchema](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// stringSchema forces an object with one string.
func stringSchema(name string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{"` + name + `":{"type":"string"}},"required":["` + name + `"],"additionalProperties":false}`)
}

// stringOf reads a reply to stringSchema. A server that forces nothing may bring a code block instead.
func stringOf(reply, name string) (string, bool) {
	blocks := rewrite.Blocks(reply)
	var fields map[string]string
	if json.Unmarshal([]byte(reply), &fields) != nil && len(blocks) > 0 && json.Unmarshal([]byte(blocks[0].Text), &fields) != nil {
		return strings.TrimSuffix(blocks[0].Text, "\n"), true
	}
	value, ok := fields[name]
	return value, ok
}

// withoutInventions drops the optional texts that the task does not hold. A weak model fills every gap, as with path/to/project.
func withoutInventions(found *tool.Tool, reply, order string) json.RawMessage {
	var args map[string]json.RawMessage
	if json.Unmarshal([]byte(reply), &args) != nil {
		return json.RawMessage(reply)
	}
	for _, param := range found.Params {
		var text string
		if !param.Required && len(param.Enum) == 0 && json.Unmarshal(args[param.Name], &text) == nil && !strings.Contains(order, strings.Trim(text, "./*")) {
			delete(args, param.Name)
		}
	}
	kept, _ := json.Marshal(args)
	return kept
}

// readArgs reads a long file from the part that the task is about.
func (g *guide) readArgs(path string) readArgs {
	const longFile, before, lines = 80, 10, 60
	text, err := g.Text(path)
	if err != nil || strings.Count(text, "\n") <= longFile {
		return readArgs{Path: path}
	}
	excerpts := rewrite.Choose(text, rewrite.NewQuery(g.text))
	if len(excerpts) == 0 {
		return readArgs{Path: path}
	}
	return readArgs{path, max(excerpts[0].Line()-before, 1), lines}
}
