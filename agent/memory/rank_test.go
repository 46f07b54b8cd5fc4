package memory

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/oa/oa/agent/task"
)

const day = 24 * time.Hour

var today = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func newFact(t *testing.T, topic, text string, age time.Duration, uses int) fact {
	t.Helper()
	d, err := parse(topic+".md", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	d.modified = today.Add(-age)
	return fact{document: d, folder: &folder{scope: Owner}, uses: uses}
}

func TestRankingIsByWordsThenRecencyAndUse(t *testing.T) {
	l := &library{facts: []fact{
		newFact(t, "a", "lunch is at noon", 0, 50),
		newFact(t, "b", "the server is slow", 200*day, 0),
		newFact(t, "c", "the server is down", day, 0),
		newFact(t, "d", "the server is full", day, 5),
		newFact(t, "e", "the server is kestrel", 400*day, 0),
	}}
	if got, want := topics(l.rank("restart the kestrel server", today)), []string{"e", "d", "c", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUseDelaysFading(t *testing.T) {
	fresh, old, used := newFact(t, "a", "x", 80*day, 0), newFact(t, "a", "x", 100*day, 0), newFact(t, "a", "x", 100*day, 3)
	if fresh.stale(today) || !old.stale(today) || used.stale(today) {
		t.Errorf("stale: %t, %t, %t; want only the second", fresh.stale(today), old.stale(today), used.stale(today))
	}
}

func TestSNRIsTheWeightedSum(t *testing.T) {
	// With its topic each fact has four keywords. Their bearings are 3/4, 1/4, 1/4 and 0.
	l := &library{facts: []fact{
		newFact(t, "t1", "red green blue", 0, 0), newFact(t, "t2", "red cat dog", 0, 0),
		newFact(t, "t3", "green fox owl", 0, 0), newFact(t, "t4", "ant bee elk", 0, 0),
	}}
	s := signal{task: "red green blue pink", recalled: map[string]bool{"t1.md": true, "t2.md": true}}.measured(l)
	dPrime := (0.5 - 0.125) / math.Sqrt((0.25*0.25+0.125*0.125)/2)
	if want := 0.5*0.5 + 0.3*dPrime/3 + 0.2; math.Abs(s.snr()-want) > 1e-9 {
		t.Errorf("SNR %v from %+v, want %v", s.snr(), s, want)
	}
	if got := meanOverlap([][]string{{"a", "b", "c"}, {"a", "b", "d"}, {"x"}}); math.Abs(got-1.0/9) > 1e-9 {
		t.Errorf("overlap %v, want a third in one pair of three", got)
	}
}

func TestAnyTopicMakesOneSafeName(t *testing.T) {
	long := strings.Repeat("長", 100)
	names := map[string]bool{}
	for _, topic := range []string{"../../etc/passwd", `C:\x`, "C++", "C#", "数据库 端口", "nul", ".gitignore", "a\x00\x1b\nb", long + "a", long + "b", "notes.md.md"} {
		name := fileName(topic)
		if names[name] || strings.ContainsAny(name, "/\\:\x00\x1b\n") || name[0] == '.' || len(name) > 100 || !utf8.ValidString(name) || name == "nul.md" {
			t.Errorf("%q is stored as %q", topic, name)
		}
		if names[name] = true; slug(topicOf(name)) != slug(topic) {
			t.Errorf("%q is stored as %q, where it is not found", topic, name)
		}
	}
}

func TestFrontMatterIsNoPartOfTheFact(t *testing.T) {
	for text, want := range map[string]string{
		"---\ntags: x\n---\nfact":                 "fact",
		"--- \n# a comment\n\ntags: x\n---\nfact": "fact",
		"---\n---\nfact\n---\nmore":               "fact\n---\nmore",
		"---\ntags: [x\nfact":                     "---\ntags: [x\nfact",
		"---\nA rule above.\n---\nfact":           "---\nA rule above.\n---\nfact",
		"---\nport: 5433\n---":                    "---\nport: 5433\n---",
	} {
		if got := newFact(t, "a", text, 0, 0).body; got != want {
			t.Errorf("%q holds %q, want %q", text, got, want)
		}
	}
}

func TestAnEmptyTopicNamesNoFact(t *testing.T) {
	l := &library{facts: []fact{newFact(t, "---", "x", 0, 0)}}
	if len(l.named("")) != 0 || len(l.named("?")) != 0 || len(l.named("---")) != 1 {
		t.Errorf("found %v, %v and %v; want only the last", l.named(""), l.named("?"), l.named("---"))
	}
}

func TestANewValueOutdatesTheOld(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"My favourite colour is blue.", "my favourite colour is now green"}: true,
		{"staging listens on port 5433", "staging listens on port 6543."}:    true,
		{"I am allergic to nuts", "I am allergic to cats"}:                   false,
		{"my dog is called Rex", "my dog is brown"}:                          false,
		{"server 1 is slow", "server 2 is down"}:                             false,
	} {
		older, newer := newFact(t, task.Topic(pair[0]), pair[0], day, 0), newFact(t, task.Topic(pair[1]), pair[1], 0, 0)
		newer.folder = older.folder
		if outdated := (&library{facts: []fact{older, newer}}).outdated(); outdated(older) != want || outdated(newer) {
			t.Errorf("%q: the older is outdated: %t, the newer: %t", pair, outdated(older), outdated(newer))
		}
	}
	web, ssh := newFact(t, "web", "the port is 80", day, 0), newFact(t, "ssh", "the port is 22", 0, 0)
	if ssh.folder = web.folder; (&library{facts: []fact{web, ssh}}).outdated()(web) {
		t.Error("a fact is outdated by one of another topic")
	}
}
