package statefile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	const first, second = "# Règles\n", "Greet Jürgen – 5 €\n"
	const want = first + second
	in := func(e encoding.Encoding, text string) string {
		saved, _ := e.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return saved
	}
	bare := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	for name, saved := range map[string]string{
		"plain":           want,
		"Notepad's UTF-8": in(unicode.UTF8BOM, want),
		"Notepad's ANSI":  in(charmap.Windows1252, want),
		"UTF-16":          in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), want),
		"UTF-16, big":     in(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), want),
		"UTF-16, no mark": in(bare, want),
		"UTF-32":          in(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), want),
		"appended to":     first + in(bare, second),
		"joined":          in(unicode.UTF8BOM, first) + in(unicode.UTF8BOM, second) + "\x1a",
		"CR":              strings.ReplaceAll(want, "\n", "\r"),
		"converted twice": strings.ReplaceAll(want, "\n", "\r\r\n"),
	} {
		if got := string(Text([]byte(saved))); got != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestJSONThatAPersonHasEditedIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secrets.json")
	for _, saved := range []string{`{"key": "a",} // mine`, "{\u00a0“key”: “a”}", "// mine\r{\"key\": \"a\"}"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadJSON[struct{ Key string }](path); got.Key != "a" {
			t.Errorf("%q: %+v, %v", saved, got, err)
		}
	}
}

func TestALineAppendedInUTF16LeavesTheUnendedOneBefore(t *testing.T) {
	for _, added := range []string{"three\n", "три\n"} {
		saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(added)
		if got := string(Text([]byte("one\ntwo\n" + saved))); got != "one\ntwo\n"+added {
			t.Errorf("%q", got)
		}
	}
	if got := string(Text([]byte("one\ntwo" + "3\x00\n\x00"))); got != "one\ntwo\n3\n" {
		t.Errorf("%q", got)
	}
}

func TestWhatOaSavedComesBackUnchanged(t *testing.T) {
	const want = "/tmp/\ufeffa\u00a0“b”"
	path := filepath.Join(t.TempDir(), "trust.json")
	err := UpdateJSON(path, func(root *string) error { *root = want; return nil })
	if got, _ := ReadJSON[string](path); got != want {
		t.Errorf("%q, %v", got, err)
	}
}
