package tui

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/media"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/models/chat"
)

// A paste over either limit is folded to a chip.
const (
	maxPasteLines = 10
	maxPasteBytes = 1500
)

// maxUnfoldedBytes is the most that is put in the editor as text, since each key copies the draft and undo keeps the copies.
const maxUnfoldedBytes = 16 << 10

// maxDropped files are attached at once. More are a listing.
const maxDropped = 20

func lineCount(text string) int { return strings.Count(strings.TrimRight(text, "\n"), "\n") + 1 }

func folded(kind, text string) editor.Draft {
	label := fmt.Sprintf("%s %s, %s", kind, amount.Of(lineCount(text), "line"), humanize.Bytes(uint64(len(text))))
	return editor.Of(&editor.Chip{Label: label, Text: text})
}

// draftOf is for text that comes back to the editor, and may be of any size.
func draftOf(text string) editor.Draft {
	if len(text) > maxUnfoldedBytes {
		return folded("Text of", text)
	}
	return editor.Plain(text)
}

func (m *model) paste(text string) {
	m.stir()
	// Terminals paste a line's end as the Enter key would send it.
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	switch paths := droppedPaths(text, m.getenv("HOME")); {
	case m.chooser != nil:
		m.chooser.filter.Insert(editor.Plain(clip(text, 200)))
		m.chooser.narrow()
	case len(paths) <= maxDropped && slices.ContainsFunc(paths, func(path string) bool { return media.IsImage(path) || media.IsRecording(path) }):
		for _, path := range paths {
			m.attach(path)
		}
	case lineCount(text) > maxPasteLines || len(text) > maxPasteBytes:
		m.editor.Insert(folded("Pasted", text))
	case strings.HasPrefix(text, "@") && len(strings.Fields(text)) == 1:
		// A mention that is pasted by itself is meant.
		m.editor.Insert(editor.Plain(text))
	default:
		m.editor.Insert(editor.Plain(text).Pasted())
	}
}

// pastedMentions returns the @ words that only came with a paste. Someone else's text must not attach the user's files.
func pastedMentions(d editor.Draft) []string {
	meant := task.Mentions(d.Typed())
	for _, chip := range d.Chips() {
		if chip.Mention {
			meant = append(meant, task.Mentions(chip.Text)...)
		}
	}
	return slices.DeleteFunc(task.Mentions(d.Text()), func(word string) bool { return slices.Contains(meant, word) })
}

// attach adds a file at the cursor. The chip is there at once, since Enter may be the very next key.
// If the file turns out to be no good, its path takes the chip's place.
func (m *model) attach(path string) {
	name := clip(filepath.Base(path), 40)
	chip := &editor.Chip{Label: "File " + name, Text: mentionOf(path), Mention: true}
	check := func() error { _, err := os.Stat(path); return err }
	switch {
	case media.IsImage(path) || slices.Contains(m.Images, path):
		// It is read now: a screenshot tool may delete its file soon after the drop.
		read := sync.OnceValues(func() (chat.Image, error) { return m.Host.ReadImage(path) })
		*chip = editor.Chip{Label: "Image " + name, Text: "[image: " + filepath.Base(path) + "]", Image: read}
		check = func() error { _, err := read(); return err }
	case media.IsRecording(path):
		chip.Label = "Recording " + name
	}
	if before := m.editor.Before(); before != "" && before == strings.TrimRightFunc(before, unicode.IsSpace) {
		m.editor.Insert(editor.Plain(" "))
	}
	m.editor.Insert(slices.Concat(editor.Of(chip), editor.Plain(" ")))
	m.background(func() step {
		err := check()
		return func() {
			if err != nil {
				m.editor.Swap(chip, path)
				m.say("Not attached: " + err.Error())
			}
		}
	})
}

// droppedPaths returns the files that a terminal pasted for a drop, or nil if the text is anything else.
func droppedPaths(text, home string) []string {
	const longestDrop = 64 << 10
	if len(text) > longestDrop {
		return nil
	}
	// Some terminals quote as a shell would. Others give one bare path a line.
	for _, words := range [][]string{shellWords(text), strings.Split(strings.TrimSpace(text), "\n")} {
		for i, word := range words {
			words[i] = localPath(strings.TrimSpace(word), home)
		}
		if len(words) > 0 && !slices.Contains(words, "") {
			return words
		}
	}
	return nil
}

// localPath returns "" unless word is a whole path on this machine.
func localPath(word, home string) string {
	if u, err := url.Parse(word); err == nil && u.Scheme == "file" && (u.Host == "" || u.Host == "localhost") {
		if word = u.Path; runtime.GOOS == "windows" {
			word = strings.TrimPrefix(word, "/")
		}
	} else if rest, ok := strings.CutPrefix(word, "~/"); ok && home != "" {
		word = filepath.Join(home, rest)
	}
	if !filepath.IsAbs(word) {
		return ""
	}
	return word
}

// shellWords undoes quotes and backslashes, and expands nothing. It returns nil if a quote is left open.
func shellWords(text string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range text + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'' && runtime.GOOS != "windows":
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '\'' || r == '"'):
			quote = r
		case quote != 0 || r != ' ' && r != '\n' && r != '\t':
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quote != 0 {
		return nil
	}
	return words
}
