package search

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/agent/toolbox/textfile"
	"github.com/oa/oa/internal/walk"
)

type grepArgs struct {
	Pattern    string `json:"pattern" alias:"query,regex,text,search"`
	Path       string `json:"path,omitempty" alias:"dir,directory,folder,file,file_path"`
	Glob       string `json:"glob,omitempty" desc:"Such as *.go" alias:"include,file_pattern"`
	IgnoreCase bool   `json:"ignore_case,omitempty" alias:"case_insensitive"`
	Context    int    `json:"context,omitempty" desc:"Lines around" alias:"context_lines"`
	Offset     int    `json:"offset,omitempty"`
	judged     place.Judged
}

func (a *grepArgs) Access(env *tool.Env) (tool.Access, error) { return a.judged.Reading(env, a.Path) }

// GrepData is the result of grep_search.
type GrepData struct {
	// Matches are those on this page; Total and Files count all.
	Matches []Match `json:"matches"`
	Total   int     `json:"total"`
	Files   int     `json:"files"`
	// Literal is set when the pattern was searched for as plain text.
	Literal bool `json:"literal,omitempty"`
	// Unread counts the files and folders that could not be searched.
	Unread     int `json:"unread,omitempty"`
	NextOffset int `json:"nextOffset,omitempty"`
}

// A Match is a line that matches. Text is clipped round the match.
type Match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// grep counts first and then reads again only the files that it shows, so its
// memory does not grow with the number of matches.
func grep(ctx context.Context, env *tool.Env, args grepArgs) (tool.Result, error) {
	if args.Pattern == "" {
		return tool.Result{}, errors.New("pattern is empty; give the text or regex to find")
	}
	if strings.Contains(strings.Trim(args.Pattern, "\r\n"), "\n") {
		return tool.Result{}, errors.New("the search goes line by line; give one line of the pattern, and set context to see those around it")
	}
	args.Pattern = strings.Trim(args.Pattern, "\r\n")
	data := GrepData{Matches: []Match{}}
	paths, err := filesToSearch(ctx, env, args, &data)
	if err != nil {
		return tool.Result{}, err
	}
	p, isRegexp := compile(args.Pattern, args.IgnoreCase)
	tallies, err := count(ctx, env, paths, p)
	// Code such as f(x) or a[0] is a valid regex that does not match itself.
	if quoted := regexp.QuoteMeta(args.Pattern); err == nil && isRegexp && quoted != args.Pattern && !anyMatch(tallies) {
		p, _ = compile(quoted, args.IgnoreCase)
		tallies, err = count(ctx, env, paths, p)
		isRegexp = !anyMatch(tallies)
	}
	if err != nil {
		return tool.Result{}, err
	}
	data.Literal = !isRegexp
	for _, t := range tallies {
		data.Total, data.Files = data.Total+t.matches, data.Files+min(t.matches, 1)
		if t.err != nil && !errors.Is(t.err, textfile.ErrBinary) {
			data.Unread++
		}
	}
	if len(paths) == 1 && paths[0] == args.judged[args.Path] && tallies[0].err != nil {
		return tool.Result{}, place.Explain(ctx, env, paths[0], tallies[0].err)
	}
	if err := checkOffset(args.Offset, data.Total); err != nil {
		return tool.Result{}, err
	}
	out := excerpts{pattern: p, around: args.Context, skip: args.Offset, room: place.Room(env), matches: data.Matches}
	out.collect(ctx, env, paths, tallies)
	if data.Matches = out.matches; args.Offset+len(data.Matches) < data.Total {
		data.NextOffset = args.Offset + len(data.Matches)
	}
	return tool.Result{Output: strings.TrimSuffix(out.text.String()+data.notes(len(paths)), "\n"), Data: data}, context.Cause(ctx)
}

func filesToSearch(ctx context.Context, env *tool.Env, args grepArgs, data *GrepData) ([]string, error) {
	root := args.judged[args.Path]
	if info, err := os.Lstat(root); err == nil && !info.IsDir() {
		return []string{root}, nil
	}
	wanted, err := compileGlob(args.Glob)
	if err != nil {
		return nil, err
	}
	entries, err := walkFolder(ctx, env, root, walk.Options{Unreadable: func(string, error) { data.Unread++ }})
	var paths []string
	for _, entry := range entries {
		if entry.Type.IsRegular() && wanted(entry.Path) {
			paths = append(paths, filepath.Join(root, entry.Path))
		}
	}
	return paths, err
}

type tally struct {
	matches int
	err     error
}

func count(ctx context.Context, env *tool.Env, paths []string, p *pattern) ([]tally, error) {
	tallies := make([]tally, len(paths))
	return tallies, eachFile(ctx, env, len(paths), func(s *scanner, i int) {
		tallies[i].err = s.lines(ctx, paths[i], p.mayMatch, func(line string) bool {
			if p.matches(line) {
				tallies[i].matches++
			}
			return ctx.Err() == nil
		})
	})
}

func anyMatch(tallies []tally) bool {
	return slices.ContainsFunc(tallies, func(t tally) bool { return t.matches > 0 })
}

func (d *GrepData) notes(searched int) string {
	var notes strings.Builder
	if d.Total == 0 {
		fmt.Fprintf(&notes, "No matches in %d files. An ignored folder is searched only when it is the path.\n", searched)
	}
	if d.NextOffset > 0 {
		fmt.Fprintf(&notes, "[%d more of %d matches in %d files. Narrow the search, or call again with offset=%d]\n", d.Total-d.NextOffset, d.Total, d.Files, d.NextOffset)
	}
	if d.Literal {
		notes.WriteString("[Searched as plain text, not as a regex]\n")
	}
	if d.Unread > 0 {
		fmt.Fprintf(&notes, "[%d files or folders could not be read]\n", d.Unread)
	}
	return notes.String()
}
