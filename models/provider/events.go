package provider

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// maxEvent leaves room for the escapes in a reply of maxReply bytes that comes in one piece.
const maxEvent = 2 * maxReply

var (
	errMalformed = errors.New("a piece of it is not the JSON expected")
	errWebPage   = errors.New("it answers with a web page")
)

// A tornError is a stream that ended early or cannot be read on.
type tornError struct{ error }

func (t *tornError) Unwrap() error { return t.error }

// An eventReader cuts a response into JSON payloads. It goes by the bytes and
// not by Content-Type, which servers get wrong: server-sent events, lines of
// JSON and one JSON document all work.
type eventReader struct {
	source  *meter
	lines   *bufio.Reader
	started bool
	// documents is set when the response is bare JSON.
	documents *json.Decoder
	line      []byte
}

// A meter bounds the bytes of one event, and reports each arrival.
type meter struct {
	io.Reader
	read    int
	onBytes func()
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read > maxEvent {
		return 0, errTooLong
	}
	n, err := m.Reader.Read(p)
	if m.read += n; n > 0 {
		m.onBytes()
	}
	return n, err
}

func newEventReader(stream io.Reader, onBytes func()) *eventReader {
	source := &meter{Reader: stream, onBytes: onBytes}
	return &eventReader{source: source, lines: bufio.NewReader(source)}
}

// next returns the next payload. The stream's end is a *tornError that wraps io.EOF.
func (r *eventReader) next() ([]byte, error) {
	r.source.read = 0
	event, err := r.nextOfAnyFraming()
	if _, refused := errors.AsType[*refusal](err); err == nil || refused || errors.Is(err, errTooLong) {
		return event, err
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = errMalformed
	}
	return nil, &tornError{err}
}

func (r *eventReader) nextOfAnyFraming() ([]byte, error) {
	for !r.started {
		first, _, err := r.lines.ReadRune()
		switch {
		case err != nil:
			return nil, err
		case first <= ' ' || first == '\uFEFF':
			continue
		case first == '<':
			return nil, errWebPage
		case first == '{':
			r.documents = json.NewDecoder(r.lines)
		}
		r.started = true
		_ = r.lines.UnreadRune()
	}
	if r.documents == nil {
		return r.nextServerSent()
	}
	var document json.RawMessage
	err := r.documents.Decode(&document)
	return document, err
}

// nextServerSent returns an event as soon as its data is whole, since not
// every server ends one with a blank line.
func (r *eventReader) nextServerSent() ([]byte, error) {
	var data []byte
	failed := false
	for {
		line, err := r.readLine()
		field, value, _ := bytes.Cut(line, []byte(":"))
		if bytes.HasPrefix(line, []byte("{")) {
			field, value = []byte("data"), line
		}
		value = bytes.TrimSpace(value)
		switch string(field) {
		case "event":
			failed = string(value) == "error"
		case "error":
			return nil, parseRefusal(value)
		case "data":
			data = append(data, value...)
		}
		whole := string(data) == doneEvent || bytes.HasSuffix(value, []byte("}")) && json.Valid(data)
		ended := len(line) == 0 || err != nil
		switch {
		case failed && len(data) > 0 && (whole || ended):
			return nil, parseRefusal(data)
		case whole:
			return data, nil
		case err != nil:
			return nil, err
		case ended && bytes.HasPrefix(data, []byte("{")):
			// Skipping it would leave a hole in the text or in a call.
			return nil, errMalformed
		case ended:
			data, failed = nil, false
		}
	}
}

func (r *eventReader) readLine() ([]byte, error) {
	r.line = r.line[:0]
	for {
		part, err := r.lines.ReadSlice('\n')
		r.line = append(r.line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(r.line), err
		}
	}
}
