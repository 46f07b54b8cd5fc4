package config

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/config/statefile"
)

func TestAFileIsReadAsItWasMeantOrRefusedWithTheCause(t *testing.T) {
	schema := NewSchema(String("name", "", ""), Int("count", 0, 0, ""))
	for _, saved := range []string{
		`{"name": "Jürgen", "count": 8.0}`,
		"{\"name\": \"J\xfcrgen\", \"count\": 8}",
		"// mine\r{\"name\": \"Jürgen\",\r\"count\": 8}\r",
		"{\n\u00a0\u00a0“name”: “Jürgen”, “count”: 8}",
	} {
		values, err := schema.parse("config.json", []byte(saved), FromHome)
		if err != nil || values["name"].value != "Jürgen" || values["count"].value != 8 {
			t.Errorf("%q: %v, %v", saved, values, err)
		}
	}
	for saved, want := range map[string]string{
		"{\n" + `"name": "C:\temp\new"}`:        "config.json:2: a backslash in a path must be doubled",
		`{"name": ".\bin"}`:                     "must be doubled",
		`{"name": "\\server\temp"}`:             "must be doubled",
		`{"name": "%APPDATA%\new"}`:             "must be doubled",
		"{\"name\": \"\xcf\xe0\xe2\xe5\xeb\"}":  "save the file as UTF-8",
		"// für Zoë\n{\"name\": \"J\xfcrgen\"}": "config.json:2: its encoding",
		`{"count": 16.000}`:                     "whole number",
	} {
		if _, err := schema.parse("config.json", []byte(saved), FromHome); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", saved, err)
		}
	}
}

func TestLeniencyNeverChangesAValue(t *testing.T) {
	schema := NewSchema(String("name", "", ""), Int("count", 0, 0, ""))
	for saved, want := range map[string]string{
		"{\u00a0\"name\": \"5\u00a0km\u200b\"}":    "5\u00a0km\u200b",
		`{“count”: 8, "name": "say “hi”"}`:         "say “hi”",
		"{\u00a0\"name\": \"a”, “count”: “8\"}":    "a”, “count”: “8",
		"// a 5\" disk\n{“name\": \"http://a/#b”}": "http://a/#b",
		`{"name": ".\n"}`:           ".\n",
		`{"name": "Q:\nA:"}`:        "Q:\nA:",
		`{"name": "C:\\temp\\new"}`: `C:\temp\new`,
	} {
		if values, err := schema.parse("config.json", []byte(saved), FromHome); err != nil || values["name"].value != want {
			t.Errorf("%q: %q, %v", saved, values["name"].value, err)
		}
	}
}

func TestSetRepairsAPathAndKeepsComments(t *testing.T) {
	schema := NewSchema(String("name", "", ""))
	saved := []byte("// the “old” one\n" + `{“name”: "C:\temp"}`)
	err := schema.Set(Target{Update: func(change statefile.Change) (err error) {
		saved, err = change(saved)
		return err
	}}, "name", `C:\temp`)
	if want := "// the “old” one\n" + `{"name": "C:\\temp"}` + "\n"; string(saved) != want {
		t.Errorf("%q, %v", saved, err)
	}
}
