package table

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"
)

// A jsonStream walks a text's JSON one value at a time.
type jsonStream struct {
	*json.Decoder
	text *text
	in   *rationed
}

func openJSON(t *text) *jsonStream {
	in := &rationed{Reader: transform.NewReader(t.open(), new(relaxer))}
	s := &jsonStream{json.NewDecoder(in), t, in}
	s.UseNumber()
	return s
}

func (s *jsonStream) token() (json.Token, error) {
	s.in.renew()
	return s.Token()
}

func (s *jsonStream) value() (raw json.RawMessage, err error) {
	s.in.renew()
	err = s.Decode(&raw)
	return raw, err
}

// skip passes the rest of the list or object that was just opened, in bounded memory.
func (s *jsonStream) skip() error {
	for depth := 1; depth > 0; {
		token, err := s.token()
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
		if err != nil {
			return err
		}
		if depth > 10_000 {
			return errors.New("its JSON is nested too deeply for a table")
		}
	}
	return nil
}

// explain names the line of a fault.
func (s *jsonStream) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("its JSON ends too soon, so the file is damaged or cut short")
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return err
	}
	// The decoder stands before the faulty value, and has buffered it up to the fault.
	offset := s.InputOffset()
	rest, _ := io.ReadAll(s.Buffered())
	value := bytes.TrimLeft(rest, " \t\r\n")
	offset += int64(len(rest) - len(value))
	if inner, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(bytes.NewReader(value)).Decode(new(json.RawMessage))); ok {
		offset += inner.Offset - 1
	}
	line, previous := 1, byte(0)
	for before := bufio.NewReader(io.LimitReader(transform.NewReader(s.text.open(), new(relaxer)), offset)); ; {
		c, readErr := before.ReadByte()
		if readErr != nil {
			return fmt.Errorf("its JSON is broken in line %d: %w", line, err)
		}
		if c == '\r' || c == '\n' && previous != '\r' {
			line++
		}
		previous = c
	}
}
