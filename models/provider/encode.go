package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/oa/oa/models/chat"
)

const (
	bytesPerToken  = 4
	tokensPerImage = 2000
	// openingTurn stands where a history has no user's message first, which many templates refuse.
	openingTurn = `,{"role":"user","content":"Begin."}`
)

func validate(req chat.Request) error {
	if len(req.Messages) == 0 {
		return errors.New("the request to the model has no messages")
	}
	if len(req.Schema) > 0 && !json.Valid(req.Schema) {
		return errors.New("the schema for the model's reply is not valid JSON")
	}
	if t := req.Temperature; t != nil && (math.IsNaN(*t) || math.IsInf(*t, 0)) {
		return errors.New("the temperature is not a number")
	}
	for _, tool := range req.Tools {
		if len(tool.Parameters) > 0 && !json.Valid(tool.Parameters) {
			return fmt.Errorf("the parameters of the tool %s are not valid JSON; mend its definition", tool.Name)
		}
	}
	return nil
}

// promptTokens estimates a request's text.
func promptTokens(req chat.Request) int {
	size := 0
	for _, tool := range req.Tools {
		size += len(tool.Description) + len(tool.Parameters)
	}
	for _, m := range req.Messages {
		size += len(m.Text)
		for _, call := range m.Calls {
			size += len(call.Args)
		}
	}
	return size / bytesPerToken
}

func imageTokens(req chat.Request) int {
	images := 0
	for _, m := range req.Messages {
		images += len(m.Images)
	}
	return images * tokensPerImage
}

// appendJSON leaves <, > and & as they are. Its callers pass only values that always encode.
func appendJSON[T any](dst []byte, value T) []byte {
	buffer := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// A messageFormat encodes messages for one API. Each encoding begins with a
// comma. After a line break it may hold a second message, which has to wait
// until the tool results that follow are through.
type messageFormat struct {
	name, demotedName string
	encode            func(*chat.Message, chat.Role) []byte
}

// assemble builds a request: the model and the tools, then the messages' kept
// bytes, then the fields that may differ between requests.
func assemble(model string, req chat.Request, format messageFormat, fields []byte) body {
	pieces := make(body, 1, len(req.Messages)+4)
	pieces[0] = requestHead(model, req.Tools)
	plain := func(m *chat.Message) []byte { return format.encode(m, m.Role) }
	// Templates refuse a system message anywhere but first.
	demoted := func(m *chat.Message) []byte { return format.encode(m, chat.User) }
	var held body
	opened := false
	for i, m := range req.Messages {
		if !opened && (i > 0 || m.Role != chat.System) {
			if opened = true; m.Role != chat.User && m.Role != chat.System {
				pieces = append(pieces, []byte(openingTurn))
			}
		}
		if m.Role != chat.ToolRole {
			pieces, held = append(pieces, held...), nil
		}
		var encoded []byte
		if m.Role == chat.System && i > 0 {
			encoded = m.Encoded(format.demotedName, demoted)
		} else {
			encoded = m.Encoded(format.name, plain)
		}
		if len(m.Images) > 0 && m.Role != chat.User {
			var second []byte
			encoded, second, _ = bytes.Cut(encoded, []byte("\n"))
			held = append(held, second)
		}
		pieces = append(pieces, encoded)
	}
	pieces = append(pieces, held...)
	if !opened {
		pieces = append(pieces, []byte(openingTurn))
	}
	pieces[1] = pieces[1][len(","):]
	return append(pieces, []byte("],"), fields)
}

func requestHead(model string, tools []chat.Tool) []byte {
	head := appendJSON([]byte(`{"model":`), model)
	separator := `,"tools":[`
	for _, tool := range tools {
		head = append(head, separator...)
		separator = ","
		head = appendJSON(append(head, `{"type":"function","function":{"name":`...), tool.Name)
		head = appendJSON(append(head, `,"description":`...), tool.Description)
		head = append(append(head, `,"parameters":`...), tool.Parameters...)
		if len(tool.Parameters) == 0 {
			head = append(head, `{"type":"object","properties":{}}`...)
		}
		head = append(head, "}}"...)
	}
	if len(tools) > 0 {
		head = append(head, ']')
	}
	return append(head, `,"messages":[`...)
}

// closeFields turns a struct's fields, and one more whose value must pass unchanged, into the end of a request.
func closeFields[T any](fields T, rawName string, raw []byte) []byte {
	encoded := appendJSON(nil, fields)[len("{"):]
	if len(raw) == 0 {
		return encoded
	}
	return fmt.Appendf(encoded[:len(encoded)-len("}")], `,%q:%s}`, rawName, raw)
}

// historyArgs returns a past call's arguments as a JSON object, since servers
// parse them and one broken call would spoil every later request.
func historyArgs(args string) []byte {
	text := []byte(strings.TrimSpace(strings.ToValidUTF8(args, "\uFFFD")))
	switch {
	case len(text) == 0:
		return []byte("{}")
	case text[0] == '{' && json.Valid(text):
		return text
	}
	return append(appendJSON([]byte(`{"unparsed":`), args), '}')
}
