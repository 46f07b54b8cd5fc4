package proposal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/internal/store"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func newBook(t *testing.T) *Book {
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), Tables)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return NewBook(db)
}

func TestTheIndexSurvivesItsOwner(t *testing.T) {
	book, dir := newBook(t), t.TempDir()
	add := func(b *Book, title string) Proposal {
		p, err := b.Add(title, dir, 1, Idea{Title: title})
		must(t, err)
		return p
	}
	index := filepath.Join(dir, Folder, IndexFile)
	read := func() string { text, _ := os.ReadFile(index); return string(text) }
	holds := func(parts ...string) {
		t.Helper()
		for _, part := range parts {
			if strings.Count(read(), part) != 1 {
				t.Errorf("want %q once in:\n%s", part, read())
			}
		}
	}
	add(book, "One [x](y)")
	two, three := add(book, "Two"), add(book, "Three")
	add(book, "Two")

	edited := strings.NewReplacer("`open` P1", "`Rejected` P1", "(P3-three.md)", "(P3-three.md) my remark", "\n", "\r\n").Replace(read()) + "My last line"
	must(t, os.WriteFile(index, []byte(edited), 0o600))
	must(t, os.Remove(filepath.Join(dir, two.Source())))
	must(t, book.Decide(three, Accepted, ""))
	four := add(book, "Cache the parsed settings")
	holds("`Rejected` P1", "`rejected` P2", "`accepted` P3", "my remark", "My last line\n- `open` P4")

	must(t, os.RemoveAll(filepath.Join(dir, Folder)))
	add(book, "Five")
	holds("`rejected` P1", "`rejected` P2", "`accepted` P3", "`open` P4", "`open` P5")
	if _, err := os.Stat(filepath.Join(dir, four.Source())); err != nil {
		t.Errorf("an open proposal has not come back: %v", err)
	}

	// A new home has only the folder to go by.
	other := newBook(t)
	earlier, err := other.Earlier(dir)
	must(t, err)
	if p, ok := Repeated(Idea{Title: "Caching of parsed settings"}, earlier); !ok || p.Number != 4 || add(other, "Six").Number != 6 {
		t.Errorf("it repeats %+v of %+v", p, earlier)
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	book, dir, outside := newBook(t), t.TempDir(), t.TempDir()
	must(t, Prepare(dir))
	mine := filepath.Join(outside, "mine")
	must(t, os.WriteFile(mine, []byte("private"), 0o600))
	for _, name := range []string{IndexFile, "REPORT.md"} {
		if err := os.Symlink(mine, filepath.Join(dir, Folder, name)); err != nil {
			t.Skip(err)
		}
	}
	_, err := book.Add("key", dir, 1, Idea{Title: "../../escape"})
	must(t, err)
	must(t, WriteFile(dir, "REPORT.md", "report"))
	index, _ := os.ReadFile(filepath.Join(dir, Folder, IndexFile))
	if text, _ := os.ReadFile(mine); string(text) != "private" || strings.Contains(string(index), "private") {
		t.Errorf("the file outside is %q, and the index %q", text, index)
	}
	must(t, os.RemoveAll(filepath.Join(dir, Folder)))
	must(t, os.Symlink("..", filepath.Join(dir, Folder)))
	if WriteFile(dir, "REPORT.md", "report") == nil {
		t.Error("it wrote into the checkout")
	}
}

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{"![a](b) <img>": `![a] (b) \<img>`, "`f[0](x) < 1`": "`f[0](x) < 1`", "` <img>": "` \\<img>"} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q", text, got)
		}
	}
}
