package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/store"
)

// A Fact is a memory as a tool's result gives it to scripts.
type Fact struct {
	Topic   string `json:"topic"`
	Scope   Scope  `json:"scope"`
	Path    string `json:"path"`
	Content string `json:"content"`
	// Replaced is the text that a write took the place of, and Kept the file that still has it.
	Replaced string `json:"replaced,omitempty"`
	Kept     string `json:"kept,omitempty"`
}

func (f fact) public() Fact {
	return Fact{Topic: f.topic(), Scope: f.folder.scope, Path: f.path(), Content: f.body}
}

const (
	maxFactBytes = 64 << 10
	lockName     = ".lock"
	earlierName  = ".earlier"
	ignoreName   = ".gitignore"
)

// checkFact returns the content as it is stored.
func checkFact(topic, content string) (string, error) {
	content = strings.TrimSpace(strings.ToValidUTF8(textfile.ToLF(content), "\uFFFD"))
	switch {
	case slug(topic) == "":
		return "", feature.Usagef("the topic %q has no letter or digit; name the fact in a few words, such as staging-port", topic)
	case content == "":
		return "", feature.Usagef("there is nothing to remember; give the fact as the content")
	case len(content) > maxFactBytes || strings.ContainsRune(content, 0):
		return "", feature.Usagef("a fact is plain text of at most %d KiB; put this in a file, and remember where that is", maxFactBytes>>10)
	}
	return content, nil
}

// write stores a fact, whose secrets the caller has taken out.
func (b *Bank) write(f *folder, topic, content string) (written Fact, err error) {
	if content, err = checkFact(topic, content); err != nil {
		return written, err
	}
	if err := f.create(); err != nil {
		return written, err
	}
	err = f.locked(func() (err error) {
		written, err = b.replace(f, topic, content)
		return err
	})
	return written, err
}

func (f *folder) create() (err error) {
	switch {
	case f.scope != Project:
		err = os.MkdirAll(f.dir, 0o700)
	case isLink(f.dir) || isLink(filepath.Dir(f.dir)):
		return fault{f, ".", errLink}
	case isLink(f.path(ignoreName)):
		return fault{f, ignoreName, errLink}
	default:
		_, err = project.StateDir(f.root, folderName)
	}
	if err != nil {
		return fmt.Errorf("%w; check that the folder can be written", err)
	}
	return nil
}

// locked makes writers take turns, those of another home's daemon too.
func (f *folder) locked(work func() error) error {
	for _, name := range []string{lockName, earlierName} {
		if f.scope == Project && isLink(f.path(name)) {
			return fault{f, name, errLink}
		}
	}
	return statefile.Locked(f.path(lockName), work)
}

func (b *Bank) replace(f *folder, topic, content string) (Fact, error) {
	l, err := b.load(f)
	if err == nil {
		err = l.unreadable(topic)
	}
	if err != nil {
		return Fact{}, err
	}
	topic = l.placeFor(topic, content)
	name, data := fileName(topic), []byte(content+"\n")
	if found := l.named(topic); len(found) > 0 {
		name = found[0].name
	}
	written := Fact{Topic: topicOf(name), Scope: f.scope, Path: f.path(name), Content: content}
	err = statefile.Rewrite(written.Path, 0o600, func(old []byte) ([]byte, error) {
		// These bytes, and not the ones that were loaded, are what an editor may just have saved.
		d, err := parse(name, old)
		switch {
		case err != nil || d.body == "":
			return data, err
		case d.body == content:
			// A fact that is said again is fresh again.
			data = old
			return old, os.Chtimes(written.Path, time.Time{}, time.Now())
		}
		// The front matter is the owner's, and no part of the fact.
		written.Replaced, data = d.body, []byte(d.front+content+"\n")
		written.Kept, err = f.keepEarlier(name, old)
		return data, err
	})
	if err != nil {
		return Fact{}, err
	}
	return written, b.host.DB.Exec(store.Committed, `INSERT INTO memory_files (folder, name, written) VALUES (?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET written = ?3`, f.dir, name, digest(data))
}

// placeFor numbers a topic that was made from the fact's first words, if another fact has it.
// Only a topic that somebody chose says that the old fact is to go.
func (l *library) placeFor(topic, content string) string {
	if topic != task.Topic(content) {
		return topic
	}
	for place, number := topic, 2; ; place, number = fmt.Sprintf("%s-%d", topic, number), number+1 {
		if found := l.named(place); len(found) == 0 && l.unreadable(place) == nil || len(found) > 0 && found[0].body == content {
			return place
		}
	}
}

// earlierPrefix begins the names of a file's earlier versions. No slug holds its underscore.
func earlierPrefix(name string) string { return topicOf(fileName(topicOf(name))) + "_" }

func (f *folder) keepEarlier(name string, old []byte) (string, error) {
	if err := os.MkdirAll(f.path(earlierName), 0o700); err != nil {
		return "", err
	}
	stamp := time.Now().UTC().Format("20060102-150405-") + digest(old)[:8]
	path := filepath.Join(f.path(earlierName), earlierPrefix(name)+stamp+".md")
	return path, atomicfile.Write(path, old, 0o600)
}

// forget deletes a fact with its earlier versions. It is named by its topic, or by words that no other fact has all of.
func (b *Bank) forget(folders []*folder, topic string) (Fact, error) {
	l, err := b.load(folders...)
	if err != nil {
		return Fact{}, err
	}
	found := l.named(topic)
	if keywords := words.Distinct(words.Keywords(topic)); len(found) == 0 && len(keywords) > 1 && l.unreadable(topic) == nil {
		found = slices.DeleteFunc(slices.Clone(l.facts), func(f fact) bool { return f.shared(keywords) < len(keywords) })
	}
	switch len(found) {
	case 0:
		return Fact{}, b.missing(l, topic)
	case 1:
		return found[0].public(), found[0].folder.locked(func() error { return b.remove(found[0]) })
	}
	var choices []string
	for _, f := range found {
		choices = append(choices, fmt.Sprintf("%s (%s)", f.topic(), f.folder.scope))
	}
	return Fact{}, feature.Usagef("nothing was forgotten, as %q fits several memories: %s; give one's topic and scope", topic, strings.Join(choices, ", "))
}

func (b *Bank) remove(f fact) error {
	if now, err := statefile.Read(f.path()); err != nil || digest(now) != f.digest {
		return errors.Join(fmt.Errorf("%s has just been changed, so it was not forgotten; look at it again", f.path()), err)
	}
	if err := os.Remove(f.path()); err != nil {
		return err
	}
	var errs []error
	// Most facts have no earlier version, and then there may be no such folder.
	earlier, _ := os.ReadDir(f.folder.path(earlierName))
	for _, entry := range earlier {
		if strings.HasPrefix(entry.Name(), earlierPrefix(f.name)) {
			errs = append(errs, os.Remove(filepath.Join(f.folder.path(earlierName), entry.Name())))
		}
	}
	return errors.Join(append(errs, b.host.DB.Exec(store.Committed, `DELETE FROM memory_files WHERE folder = ? AND name = ?`, f.folder.dir, f.name))...)
}

// remembered reports a write.
func (f Fact) remembered() string {
	report := fmt.Sprintf("Remembered for the %s as %s: %s", f.Scope, f.Topic, shorten(f.Content, headBytes))
	switch {
	case f.Replaced == "":
	case f.Scope == Chat:
		// A chat is told no path.
		report += "\nIt replaces this: " + shorten(f.Replaced, headBytes)
	default:
		report += fmt.Sprintf("\nIt replaces this, which is kept in %s: %s", f.Kept, shorten(f.Replaced, headBytes))
	}
	return report
}

func (f Fact) forgotten() string { return fmt.Sprintf("Forgot %s, which said: %s", f.Topic, f.Content) }

func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return textfile.Clip(text, size) + "…"
}

func oneLine(text string, size int) string {
	return shorten(strings.Join(strings.Fields(textfile.Clip(text, 4*size)), " "), size)
}
