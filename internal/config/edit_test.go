package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// edit applies "key=value" as Set and "key" as Unset.
func edit(target config.Target, change string) error {
	if key, value, ok := strings.Cut(change, "="); ok {
		return schema.Set(target, key, value)
	}
	return schema.Unset(target, change)
}

func TestEditsKeepTheUsersFile(t *testing.T) {
	for _, c := range []struct{ before, change, after string }{
		{"", "voice.model=a&b", "{\n  \"voice\": {\n    \"model\": \"a&b\"\n  }\n}\n"},
		{"// mine", "contextTokens=4096", "// mine\n{\n  \"contextTokens\": 4096\n}\n"},
		{"{\r\n\t\"model\": \"a\" // why\r\n}\r\n", "linger=90s", "{\r\n\t\"model\": \"a\", // why\r\n\t\"linger\": \"90s\"\r\n}\r\n"},
		{"{\n  \"model\": \"a\",\n}\n", "discover=a,b", "{\n  \"model\": \"a\",\n  \"discover\": [\"a\",\"b\"],\n}\n"},
		{"{/* c */ \"voice.model\": \"a\", \"voice\": {\"model\": \"b\"}}\n", "voice.model=7", "{/* c */ \"voice.model\": \"7\"}\n"},
		{"{\"endpoints\": {\"q3.5\": {\"url\": \"a\"}}}\n", "endpoints.q3.5.url=8", "{\"endpoints\": {\"q3.5\": {\"url\": \"8\"}}}\n"},
		{"{\n  \"model\": \"a\", // why\n  \"modl\": 1\n}\n", "modl", "{\n  \"model\": \"a\" // why\n}\n"},
		{"{\"voice\": {\"model\": \"a\"}, \"voice.approve\": true}\n", "voice", "{}\n"},
		{"{}", "model", "{}"},
	} {
		home := homeWith(t, c.before)
		must(t, edit(home.Target(), c.change))
		if got := content(t, home.ConfigFile()); got != c.after {
			t.Errorf("%s on %q:\n got %q\nwant %q", c.change, c.before, got, c.after)
		}
	}
}

func TestF28ARefusedEditChangesNothing(t *testing.T) {
	for _, c := range []struct{ text, change, want string }{
		{`{"model": `, "model=a", "config.json:1: not valid JSON"},
		{`{"model": `, "model", "config.json:1: not valid JSON"},
		{"{}", "modl=a", `did you mean "model"`},
		{"{}", "modl", `did you mean "model"`},
		{"{}", "contextTokens=lots", "a whole number"},
		{"{}", "contextTokens=null", "a whole number"},
		{"{}", "endpoints.a.slots=x", "slots wants a number"},
		{"{}", "linger=1", "leave out --local"},
	} {
		home := homeWith(t, c.text)
		target := home.Target()
		target.Project = true
		if err := edit(target, c.change); err == nil || !strings.Contains(err.Error(), c.want) || content(t, home.ConfigFile()) != c.text {
			t.Errorf("%s: %v, and the file holds %q", c.change, err, content(t, home.ConfigFile()))
		}
	}
}

func TestF28WritersTakeTurnsThroughALink(t *testing.T) {
	home, dotfile := config.Home{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "oa.json")
	must(t, os.Symlink(dotfile, home.ConfigFile()))
	var wg sync.WaitGroup
	for i := range 13 {
		wg.Go(func() {
			if err := schema.Set(home.Target(), fmt.Sprintf("endpoints.e%d.url", i), "x"); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := endpoints.Get(load(t, home, config.Input{})); len(got) != 13 || strings.Count(content(t, dotfile), "url") != 13 {
		t.Errorf("endpoints = %v", got)
	}
}

func TestAnySeriesOfEditsReadsBack(t *testing.T) {
	home := config.Home{Dir: t.TempDir()}
	starts := []string{
		"{ // one\n\"voice.model\": \"x\" /* two */, // three\n \"model\": \"x\"}",
		"// one\n{\"endpoints.a\": {/* two */\"url\": \"x\"},\n\"voice\": {\"model\": \"x\", // three\n},}",
		"{\"model\" /* one */ : /* two */ \"x\" // three\n, \"voice\": null}",
	}
	keys := []string{"model", "voice.model", "backendUrl", "endpoints.a.url", "endpoints.b.url"}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(rapid.SampledFrom(starts).Draw(t, "start"))
		target := config.Target{Update: func(change statefile.Change) (err error) {
			data, err = change(data)
			return err
		}}
		want := map[string]string{}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 8).Draw(t, "keys") {
			change := key + rapid.SampledFrom([]string{"", "=a", "=5", `=b"c`}).Draw(t, "value")
			if err := edit(target, change); err != nil {
				t.Fatal(err)
			}
			_, want[key], _ = strings.Cut(change, "=")
		}
		v, err := config.NewLoader(schema, home).Load(config.Input{Project: config.ProjectFile{Path: "p", Data: data, Approved: data}})
		if err != nil {
			t.Fatalf("%v in %s", err, data)
		}
		for key, value := range want {
			if item, _ := v.Lookup(key); item.Value != value && (value != "" || item.Value != item.Default) {
				t.Fatalf("%s = %q in %s", key, item.Value, data)
			}
		}
		for _, comment := range []string{"one", "two", "three"} {
			if !strings.Contains(string(data), comment) {
				t.Fatalf("comment %s is gone from %s", comment, data)
			}
		}
	})
}
