package table

import (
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

// sharedTexts holds them end to end, which takes a fraction of the memory of a []string.
type sharedTexts struct {
	all  strings.Builder
	ends []uint32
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
			s.all.WriteString(text)
			s.ends = append(s.ends, uint32(s.all.Len()))
		}
		if err != nil {
			return damaged(err)
		}
		if s.all.Len()+4*len(s.ends) > maxSharedBytes {
			return fmt.Errorf("it is too large: its texts take more than %d MB; save the sheet as CSV", maxSharedBytes>>20)
		}
	}
}

func (s *sharedTexts) at(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(s.ends) {
		return "", fmt.Errorf("a cell refers to the missing text %s", quote(index))
	}
	start := uint32(0)
	if i > 0 {
		start = s.ends[i-1]
	}
	return s.all.String()[start:s.ends[i]], nil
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
