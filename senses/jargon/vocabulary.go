package jargon

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

const (
	vocabularyHeader = `# Words that oa expects to hear, one a line, each spelt as it is to be written.
# After "=" may follow what is heard in its place, as in: Kubernetes = cooper netties, cuber nettis
`
	// longestEntry is in bytes. What is longer is a sentence, and no name.
	longestEntry = 80
)

// An Entry is a word or a phrase of the owner's vocabulary.
type Entry struct {
	Meant string
	// Heard lists what is always rewritten to Meant.
	Heard []string
}

// VocabularyFile is where the owner's vocabulary is kept.
func VocabularyFile(home config.Home) string { return filepath.Join(home.Dir, "vocabulary.txt") }

// Entries returns the vocabulary in the file's order, less the lines that make no sense. A missing file is an empty one.
func Entries(file string) (entries []Entry, err error) {
	data, err := statefile.Read(file)
	if err != nil {
		return nil, fmt.Errorf("read the vocabulary: %w", err)
	}
	for _, l := range linesOf(data) {
		if l.Meant != "" {
			entries = append(entries, l.Entry)
		}
	}
	return entries, nil
}

// Learn records that meant was said where heard was written. Heard is "" for a word that was spelt.
//
// From then on meant is expected. Heard is rewritten to it only if the two sound alike and heard is more than everyday
// words, which could then no longer be said. A correction in the other direction undoes an earlier one.
// What cannot be an entry, such as a whole sentence or a key, is passed over.
func Learn(file, heard, meant string) error {
	heard, meant = strings.ToLower(tidy(strings.ReplaceAll(heard, ",", " "))), tidy(meant)
	if meant == "" {
		return errors.New("there is no word to learn; say or spell the one that was meant")
	}
	if !fitsEntry(meant) || looksLikeKey(meant) {
		return nil
	}
	from, to := lettersOf(heard), lettersOf(meant)
	return edit(file, func(lines []line) []line {
		rewrite := from != to && fitsEntry(heard) && !isEveryday(heard) && SoundAlike(heard, meant)
		undone := false
		for i := range lines {
			l := &lines[i]
			taught := l.unhear(to)
			if l.Meant != "" && from != to && lettersOf(l.Meant) == from && (taught || SoundAlike(heard, meant)) {
				rewrite = false
				if len(l.Heard) == 0 {
					*l, undone = line{}, taught
				}
			}
			if rewrite {
				l.unhear(from)
			}
		}
		if undone {
			return lines
		}
		i := slices.IndexFunc(lines, func(l line) bool { return lettersOf(l.Meant) == to })
		if i < 0 {
			i, lines = len(lines), append(lines, line{})
		}
		if lines[i].Meant, lines[i].text = meant, ""; rewrite {
			lines[i].Heard = append(lines[i].Heard, heard)
		}
		return lines
	})
}

// Forget removes the entry of a word, or the rewriting of it, and reports whether there was one.
func Forget(file, word string) (found bool, err error) {
	letters := lettersOf(word)
	if letters == "" {
		return false, nil
	}
	err = edit(file, func(lines []line) []line {
		for i := range lines {
			if lettersOf(lines[i].Meant) == letters {
				lines[i], found = line{}, true
			}
			found = lines[i].unhear(letters) || found
		}
		return lines
	})
	return found && err == nil, err
}

// tidy takes off the marks of a sentence, but not those of ".env" or "C++".
func tidy(text string) string {
	return strings.TrimLeft(strings.TrimRight(strings.Join(strings.Fields(text), " "), `.,;:!?…"” `), `"“ `)
}

func fitsEntry(text string) bool {
	return len(text) <= longestEntry && utf8.ValidString(text) && lettersOf(text) != "" && text[0] != '#' &&
		!strings.Contains(text, "=") && !strings.ContainsFunc(text, unicode.IsControl)
}

// A line keeps the owner's text until its Entry changes. A comment or a bad line has no Entry.
type line struct {
	Entry
	text string
}

func linesOf(data []byte) (lines []line) {
	for text := range strings.Lines(string(statefile.Text(data))) {
		l := line{text: strings.TrimSuffix(text, "\n") + "\n"}
		meant, all, _ := strings.Cut(text, "=")
		if meant = strings.TrimSpace(meant); fitsEntry(meant) {
			l.Meant = meant
			for heard := range strings.SplitSeq(all, ",") {
				if heard = strings.TrimSpace(heard); fitsEntry(heard) {
					l.Heard = append(l.Heard, heard)
				}
			}
		}
		lines = append(lines, l)
	}
	return lines
}

// unhear removes the heard form with these letters, and reports whether there was one.
func (l *line) unhear(letters string) bool {
	before := len(l.Heard)
	if l.Heard = slices.DeleteFunc(l.Heard, func(heard string) bool { return lettersOf(heard) == letters }); len(l.Heard) < before {
		l.text = ""
	}
	return len(l.Heard) < before
}

func edit(file string, change func([]line) []line) error {
	return statefile.Update(file, func(old []byte) (data []byte, _ error) {
		for _, l := range change(linesOf(old)) {
			switch {
			case l.text != "" || l.Meant == "":
				data = append(data, l.text...)
			case len(l.Heard) == 0:
				data = fmt.Appendln(data, l.Meant)
			default:
				data = fmt.Appendln(data, l.Meant, "=", strings.Join(l.Heard, ", "))
			}
		}
		if old == nil && data != nil {
			data = append([]byte(vocabularyHeader), data...)
		}
		return data, nil
	})
}
