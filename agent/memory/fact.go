package memory

import (
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/agent/toolbox/textfile"
)

// A document is a file as it was read. It never changes.
type document struct {
	// name is the path below the folder, with slashes.
	name string
	// text is the whole file, and front and body are its front matter and the rest.
	text, front, body string
	digest            string
	size              int64
	modified          time.Time
	// settled is set if it was read so long after its last change that another would show in modified.
	settled bool

	stream words.Stream
	// keywords are in the order of the text. counts has each with its uses, the topic's counted twice.
	keywords []string
	counts   map[string]int
}

// A fact is a document with its place and its use.
type fact struct {
	*document
	folder *folder
	uses   int
	used   time.Time
	authorship
}

// frontMatter wants a key before any prose, since a rule at the top of a text looks the same.
var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^---[ \t]*\n(?:(?:#.*\n|\n)*[\pL\pN_-]+:(?s:.*?)\n)??---[ \t]*(?:\n|$)`)
})

func parse(name string, raw []byte) (*document, error) {
	file, err := textfile.Parse(raw)
	if err != nil {
		return nil, err
	}
	d := &document{name: name, text: file.Text, digest: digest(raw), counts: map[string]int{}}
	d.front = frontMatter().FindString(d.text)
	if d.body = strings.TrimSpace(d.text[len(d.front):]); d.body == "" {
		d.front, d.body = "", strings.TrimSpace(d.text)
	}
	d.stream, d.keywords = words.Read(d.topic()+"\n"+d.text), words.Keywords(d.text)
	for _, keyword := range d.keywords {
		d.counts[keyword]++
	}
	for _, keyword := range words.Keywords(d.topic()) {
		d.counts[keyword] += 2
	}
	return d, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (d *document) topic() string { return topicOf(d.name) }

// topicOf keeps a topic on one line, whatever its file is called.
func topicOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.TrimSuffix(name, path.Ext(name)))
}

// maxTopic is in bytes, and leaves room below any file system's limit.
const maxTopic = 96

// slug returns the form in which topics are compared, which is safe as a file's name on every system.
func slug(topic string) string {
	topic = strings.ToLower(norm.NFC.String(strings.TrimSpace(topic)))
	for strings.HasSuffix(topic, ".md") {
		topic = topicOf(topic)
	}
	name := strings.Join(strings.FieldsFunc(topic, func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`/\:*?"<>|_-`, r)
	}), "-")
	if name = strings.Trim(name, ".-"); len(name) > maxTopic {
		return strings.TrimRight(textfile.Clip(name, maxTopic-9), ".-") + "-" + digest([]byte(name))[:8]
	}
	return name
}

// fileName returns the name for a new fact. Windows takes some names for devices, and slug drops the mark that avoids them.
func fileName(topic string) string {
	name := slug(topic)
	switch first, _, _ := strings.Cut(name, "."); strings.TrimRight(first, "0123456789") {
	case "con", "prn", "aux", "nul", "com", "lpt":
		name = "_" + name
	}
	return name + ".md"
}

const (
	halfLife = 30 * 24 * time.Hour
	// staleBelow is the recency after three half-lives.
	staleBelow = 1.0 / 8
)

// recency falls from 1 since the fact was last changed or used, and more slowly the more it has been used.
func (f fact) recency(now time.Time) float64 {
	age := max(min(now.Sub(f.modified), now.Sub(f.used)), 0)
	return math.Exp2(-age.Hours() / (halfLife.Hours() * (1 + math.Log1p(float64(f.uses)))))
}

func (f fact) stale(now time.Time) bool { return f.recency(now) < staleBelow }

// strength runs from 0.5 to 1, so that recency and use decide between like matches and never bury a good one.
func (f fact) strength(now time.Time) float64 {
	return 0.5 + 0.3*f.recency(now) + 0.2*float64(f.uses)/float64(f.uses+3)
}
