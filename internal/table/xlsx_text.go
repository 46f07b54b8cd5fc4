package table

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxSharedBytes bounds the distinct texts of a workbook, which any cell may refer to.
const maxSharedBytes = 256 << 20

// sharedTexts holds them end to end, which takes a fraction of the memory of a []string,
// and in blocks, so that growing never needs room for two copies.
type sharedTexts struct {
	blocks []textBlock
	size   int
}

const textsPerBlock = 1024

type textBlock struct {
	joined []byte
	// bounds begins with 0, and has the end of each text.
	bounds []uint32
}

func (s *sharedTexts) add(text string) {
	if last := len(s.blocks) - 1; last < 0 || len(s.blocks[last].bounds) > textsPerBlock {
		if last >= 0 {
			s.blocks[last].joined = bytes.Clone(s.blocks[last].joined)
		}
		s.blocks = append(s.blocks, textBlock{bounds: make([]uint32, 1, textsPerBlock+1)})
	}
	b := &s.blocks[len(s.blocks)-1]
	b.joined = append(b.joined, text...)
	b.bounds, s.size = append(b.bounds, uint32(len(b.joined))), s.size+len(text)+4
}

func (s *sharedTexts) load(a *archive, name string) error {
	p, err := a.open(name)
	if err != nil {
		return err
	}
	defer p.Close()
	for {
		p.in.renew()
		token, err := p.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "si" {
			var text string
			text, err = p.richText("si")
			s.add(text)
		}
		if err != nil {
			return damaged(err)
		}
		if s.size > maxSharedBytes {
			return fmt.Errorf("it is too large: its texts take more than %d MB; save the sheet as CSV", maxSharedBytes>>20)
		}
	}
}

func (s *sharedTexts) at(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	block, i := i/textsPerBlock, i%textsPerBlock
	if err != nil || block < 0 || i < 0 || block >= len(s.blocks) || i+1 >= len(s.blocks[block].bounds) {
		return "", fmt.Errorf("a cell refers to the missing text %s", quote(index))
	}
	b := s.blocks[block]
	return string(b.joined[b.bounds[i]:b.bounds[i+1]]), nil
}

// chars returns the text of the element that was just opened.
func (p *part) chars() (string, error) {
	var text strings.Builder
	for {
		token, err := p.RawToken()
		switch t := token.(type) {
		case xml.CharData:
			text.Write(t)
		case xml.EndElement, nil:
			return text.String(), err
		}
	}
}

// richText joins the runs of the element that was just opened, without their phonetic guides.
func (p *part) richText(element string) (string, error) {
	var text strings.Builder
	for phonetic := false; ; {
		token, err := p.RawToken()
		switch e := token.(type) {
		case xml.StartElement:
			if phonetic = phonetic || e.Name.Local == "rPh"; e.Name.Local == "t" && !phonetic {
				var run string
				run, err = p.chars()
				text.WriteString(run)
			}
		case xml.EndElement:
			if phonetic = phonetic && e.Name.Local != "rPh"; e.Name.Local == element {
				return unescapeCell(text.String()), nil
			}
		}
		if err != nil {
			return "", err
		}
	}
}

// escapedUnit reads the _x000D_ that stands for a character which XML cannot hold.
func escapedUnit(text string) (unit rune, ok bool) {
	if len(text) < escapeSize || text[:2] != "_x" || text[escapeSize-1] != '_' {
		return 0, false
	}
	value, err := strconv.ParseUint(text[2:escapeSize-1], 16, 16)
	return rune(value), err == nil
}

const escapeSize = len("_x000D_")

func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, ok := escapedUnit(text)
		if !ok {
			out.WriteByte(text[0])
			text = text[1:]
			continue
		}
		text = text[escapeSize:]
		if low, ok := escapedUnit(text); ok && utf16.IsSurrogate(r) {
			r, text = utf16.DecodeRune(r, low), text[escapeSize:]
		}
		out.WriteRune(r)
	}
	return out.String()
}
