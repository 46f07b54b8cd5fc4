package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/walk"
)

const (
	// maxNamed bounds each list in the outline's heading.
	maxNamed = 6
	// maxScanned is how many lines of a file are searched for symbols.
	maxScanned = 20_000
)

type outlineArgs struct {
	Path   string `json:"path,omitempty" alias:"dir,directory,folder"`
	judged place.Judged
}

func (a *outlineArgs) Access(env *tool.Env) (tool.Access, error) {
	return a.judged.Reading(env, a.Path)
}

// MapData is the result of codebase_map. Its paths are relative to Path.
type MapData struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
	// Languages counts the files in each language.
	Languages   map[string]int `json:"languages"`
	BuildFiles  []string       `json:"buildFiles"`
	EntryPoints []string       `json:"entryPoints"`
	// Symbols holds each file's top-level names, if the outline had room to list every file.
	Symbols map[string][]string `json:"symbols,omitempty"`
}

func outline(ctx context.Context, env *tool.Env, args outlineArgs) (tool.Result, error) {
	root := args.judged[args.Path]
	entries, err := walkFolder(ctx, env, root, walk.Options{})
	if err != nil {
		return tool.Result{}, err
	}
	data := survey(env.Display(root), entries)
	heading := textfile.Clip(data.heading(), place.Room(env)/2)
	room := place.Room(env) - len(heading)
	t := growTree(entries)

	var body string
	if len(t.files(nil, 0)) > room {
		body = t.folders(room) + "[Too large to show in full. For files and symbols, call codebase_map or list_directory on a folder]"
	} else {
		if data.Symbols, err = readSymbols(ctx, env, root, entries); err != nil {
			return tool.Result{}, err
		}
		body = t.withSymbols(data.Symbols, room)
	}
	return tool.Result{Output: strings.TrimSpace(strings.TrimSuffix(heading, "\n") + "\n" + body), Data: data}, nil
}

func survey(shown string, entries []walk.Entry) MapData {
	data := MapData{Path: shown, Files: len(entries), Languages: map[string]int{}, BuildFiles: []string{}, EntryPoints: []string{}}
	for _, entry := range entries {
		if l := languageOf(entry.Path); l != nil {
			data.Languages[l.name]++
		}
		if isBuildFile(entry.Path) {
			data.BuildFiles = append(data.BuildFiles, entry.Path)
		} else if isEntryPoint(entry.Path) {
			data.EntryPoints = append(data.EntryPoints, entry.Path)
		}
	}
	shallowFirst := func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }
	slices.SortStableFunc(data.BuildFiles, shallowFirst)
	slices.SortStableFunc(data.EntryPoints, shallowFirst)
	return data
}

func (d MapData) heading() string {
	languages := slices.SortedFunc(maps.Keys(d.Languages), func(a, b string) int {
		return cmp.Or(d.Languages[b]-d.Languages[a], strings.Compare(a, b))
	})
	for i, name := range languages {
		languages[i] = fmt.Sprintf("%s %d", name, d.Languages[name])
	}
	line := func(label string, names []string) string {
		if len(names) == 0 {
			return ""
		}
		return label + ": " + firstOf(names, maxNamed) + "\n"
	}
	return fmt.Sprintf("%s/ has %s\n", d.Path, fileCount(d.Files)) +
		line("Languages", languages) + line("Build", d.BuildFiles) + line("Entry points", d.EntryPoints)
}

func firstOf(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s, +%d", strings.Join(names[:most], ", "), len(names)-most)
}

func fileCount(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}

func readSymbols(ctx context.Context, env *tool.Env, root string, entries []walk.Entry) (map[string][]string, error) {
	found := make([][]string, len(entries))
	err := eachFile(ctx, env, len(entries), func(s *scanner, i int) {
		l, scanned := languageOf(entries[i].Path), 0
		if l == nil || l.declaration == nil || !entries[i].Type.IsRegular() {
			return
		}
		// A file that cannot be read is still listed, with no symbols.
		_ = s.lines(ctx, filepath.Join(root, entries[i].Path), nil, func(line string) bool {
			if name := l.declared(line); name != "" && !slices.Contains(found[i], name) {
				found[i] = append(found[i], name)
			}
			scanned++
			return scanned < maxScanned
		})
	})
	symbols := map[string][]string{}
	for i, names := range found {
		if names != nil {
			symbols[entries[i].Path] = names
		}
	}
	return symbols, err
}
