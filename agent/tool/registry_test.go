package tool

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func sampleRegistry() *Registry {
	tools := []Tool{write}
	for _, entry := range []string{
		"file_read Read a file.", "file_edit Replace text in a file.", "file_patch Apply a diff.", "shell Run a command.",
		"grep_search Search contents by pattern.", "list_directory List a folder.", "memory_get Recall a note.", "pdf_to_text Extract a PDF's words.",
	} {
		name, doc, _ := strings.Cut(entry, " ")
		tools = append(tools, echo[struct{}](name, doc))
	}
	return NewRegistry(tools...)
}

func TestFindForgives(t *testing.T) {
	r := sampleRegistry()
	for name, want := range map[string]string{
		"file_read": "file_read", "FileRead": "file_read", "functions.file_read": "file_read", "read_file": "file_read", "readFile": "file_read",
		"Read": "file_read", "file_raed": "file_read", "write": "file_write", "edit": "file_edit", "bash": "shell", "shel": "shell",
		"grep": "grep_search", "ls": "list_directory", "list_directary": "list_directory",
	} {
		if got, err := r.Find(name); err != nil || got.Name != want {
			t.Errorf("Find(%q) = %v, %v; want %s", name, got, err, want)
		}
	}
}

func TestFindNeverChangesTheMeaning(t *testing.T) {
	r := sampleRegistry()
	for _, name := range []string{"", "file", "file_delete", "append_file", "file_match", "file_exit", "memory_set", "text_to_pdf", "spell", "db.read"} {
		if got, err := r.Find(name); err == nil || !strings.Contains(err.Error(), "explore_tools") {
			t.Errorf("Find(%q) = %v, %v", name, got, err)
		}
	}
	if _, err := r.Find("file_delete"); !strings.Contains(err.Error(), "file_write(path, content)") {
		t.Errorf("no near tool in: %v", err)
	}
}

func TestSearch(t *testing.T) {
	r := sampleRegistry()
	for query, want := range map[string]string{"running commands": "shell", "listDirectories": "list_directory", "reading the files": "file_read", "pdf": "pdf_to_text"} {
		if got := r.Search(query, 1); len(got) != 1 || got[0].Name != want {
			t.Errorf("Search(%q) = %v, want %s", query, got, want)
		}
	}
	if got := r.Search("the weather", 5); len(got) != 0 {
		t.Errorf("unrelated tools: %v", got)
	}
}

type corpusSchema struct {
	Description string
	Properties  map[string]corpusSchema
}

func (s corpusSchema) params() (params []Param) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		params = append(params, Param{Name: name, Doc: s.Properties[name].Description, Fields: s.Properties[name].params()})
	}
	return params
}

type corpusCase struct {
	Question [][]struct{ Content string }
	Function []struct {
		Name, Description string
		Parameters        corpusSchema
	}
	Truth []map[string]json.RawMessage `json:"ground_truth"`
}

func readCorpus(t *testing.T) (cases []corpusCase) {
	if os.Getenv("OA_CORPUS") == "" {
		t.Skip("OA_CORPUS is not set")
	}
	for _, name := range []string{"simple", "multiple", "parallel", "irrelevance"} {
		lines, err := os.ReadFile(filepath.Join(os.Getenv("OA_CORPUS"), "function-calling", name+".jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(lines) {
			var c corpusCase
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestSearchOnFunctionCallingCorpus(t *testing.T) {
	cases := readCorpus(t)
	var tools []Tool
	for _, c := range cases {
		for _, f := range c.Function {
			if !slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == f.Name }) {
				tools = append(tools, Tool{Spec: Spec{Name: f.Name, Doc: f.Description}, Params: f.Parameters.params()})
			}
		}
	}
	r, asked, found := NewRegistry(tools...), 0, 0
	for _, c := range cases {
		if len(c.Truth) == 0 {
			continue
		}
		turn := c.Question[0]
		if asked++; slices.ContainsFunc(r.Search(turn[len(turn)-1].Content, 5), func(t *Tool) bool { return c.Truth[0][t.Name] != nil }) {
			found++
		}
	}
	t.Logf("the right one of %d tools is in the first five for %d of %d requests", len(tools), found, asked)
	if asked == 0 || found*10 < asked*9 {
		t.Error("that is below 90%")
	}
}
