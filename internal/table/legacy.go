package table

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// A codePage is one that spreadsheets save Latin letters in. Nothing in a file says which it is.
type codePage struct {
	name string
	*charmap.Charmap
}

var macRoman = codePage{"macintosh", charmap.Macintosh}

func otherCodePages() []codePage {
	return []codePage{{"windows-1250", charmap.Windows1250}, macRoman, {"cp850", charmap.CodePage850}}
}

func encodingNamed(name string) (encoding.Encoding, error) {
	for _, page := range otherCodePages() {
		if strings.EqualFold(name, page.name) {
			return page.Charmap, nil
		}
	}
	return htmlindex.Get(name)
}

func (c codePage) decode(raw string) string {
	text, _ := c.NewDecoder().String(raw) // Each byte gives a character.
	return text
}

var (
	// garbled matches what no Western word has, but Windows-1252 makes of the letters of other code pages.
	garbled = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.Join([]string{
			`\p{Ll}[À-ÖØ-ÞŒŠŽŸ]|^Ÿ|\pL[ŒŠŽŸ]\p{Ll}`,
			`[£¥³¹¾¼¯±¶¦¬ˆ˜‡†‰ƒ¤¢¨¸§]\p{Ll}{2}|\pL[£¥³¹¾¼¯±¶¦¬ˆ˜‡†‰ƒ¤¢¨¸§¿¡‚„“”‹›•]\p{Ll}`,
			`\p{Ll}{2}[¥¾¯¿¡ˆ˜ƒ‚„¤¨¸]|\p{Ll}{3}³|\x{FFFD}`,
			`ñ([^aeiouáéíóú]|$)|\pL[ìù]\pL|ø[áéí]|[Èè][aeouí]|[^aeiou]ç[^aeiouãõáâéêóôú]`,
		}, "|"))
	})
	// punctuated matches what may be a Mac's í, ñ or ó, or just a dash.
	punctuated = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\p{Ll}[–—]\p{Ll}|\p{Ll}’\p{Ll}*$`) })
	spelt      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\p{Lu}*|(\p{Lu}|[A-Z][a-z]+[A-Z])?\p{Ll}+)$`) })
)

const otherEncoding = `encoding="windows-1251", or the like, reads it another way`

// doubtWindows1252 judges it by a file's words that are not ASCII. It returns another code page only if that has a second
// sign in its favour: Excel for Mac ends lines with CR alone.
func doubtWindows1252(words []string, endsInCR bool) (better *codePage, doubt *Note) {
	western := codePage{Charmap: charmap.Windows1252}
	find := func(pattern *regexp.Regexp) int {
		return slices.IndexFunc(words, func(word string) bool { return pattern.MatchString(western.decode(word)) })
	}
	odd := find(garbled())
	sure := odd >= 0
	if !sure && endsInCR {
		odd = find(punctuated())
	}
	if odd < 0 {
		return nil, nil
	}
	word := words[odd]
	pages := likeliestCodePages(words, word)
	switch mac := endsInCR && slices.Contains(pages, macRoman); {
	case mac && sure:
		return &macRoman, &Note{Text: "The file is not UTF-8, and was read as Mac Roman, as in " + quote(macRoman.decode(word)), Override: otherEncoding}
	case mac:
		pages = []codePage{macRoman}
	case !sure:
		return nil, nil
	}
	var readings []string
	for _, page := range pages {
		readings = append(readings, fmt.Sprintf("encoding=%q reads that as %s", page.name, quote(page.decode(word))))
	}
	return nil, &Note{
		Text:     "The file is not UTF-8, and as Windows-1252 it has " + quote(western.decode(word)),
		Override: cmp.Or(strings.Join(readings, ", "), otherEncoding), Risky: sure,
	}
}

// likeliestCodePages returns those that spell the odd word, and as many of the others as any does.
func likeliestCodePages(words []string, odd string) (pages []codePage) {
	most := 0
	for _, page := range otherCodePages() {
		if !spelt().MatchString(page.decode(odd)) {
			continue
		}
		count := 0
		for _, word := range words {
			if spelt().MatchString(page.decode(word)) {
				count++
			}
		}
		if count > most {
			pages, most = nil, count
		}
		if count == most {
			pages = append(pages, page)
		}
	}
	return pages
}
