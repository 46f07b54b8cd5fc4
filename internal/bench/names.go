package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/internal/walk"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/wire"
)

var (
	//go:embed testdata/frames.txt
	requestFrames string
	//go:embed testdata/plain.txt
	plainRequests string

	declaration = regexp.MustCompile(`(?m)^\s*(?:export |pub |async )*(func|function|def|fn|class|type|struct|interface) (?:\([^)]*\) )?([A-Za-z_]\w*)`)
	codeWord    = regexp.MustCompile(`[A-Za-z_]\w*`)
	nameHump    = regexp.MustCompile(`([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})`)
	namePart    = regexp.MustCompile(`[A-Za-z]+|\d+|[./]`)
)

const (
	namesModule                  = "github.com/yuin/goldmark"
	namedFiles, namedIdentifiers = 20, 30
	namesTarget                  = 45
)

// A naming is a request that holds a name.
type naming struct{ name, request string }

func (b *bench) names(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	// oa is run in the scratch folder, so for this part that is the repository's copy.
	defer func(work string) { b.work = work }(b.work)
	if b.work, err = b.copyRepository(ctx); err != nil {
		return err
	}
	namings, err := drawNamings(ctx, b.work, rand.New(rand.NewPCG(b.seed, 5)))
	if err != nil {
		return err
	}
	progress("saying the requests")
	var named, plain tape
	for _, n := range namings {
		sound, err := b.synthesise(ctx, o, n.request)
		if err != nil {
			return err
		}
		named.add(n.name, sound)
	}
	for request := range strings.Lines(plainRequests) {
		sound, err := b.synthesise(ctx, o, request)
		if err != nil {
			return err
		}
		plain.add(strings.TrimSpace(request), sound)
	}
	names := jargon.New()
	names.Expect(wire.Jargon{Project: b.work})
	if err := names.Wait(ctx); err != nil {
		return err
	}
	return errors.Join(b.resolvedNames(ctx, o, named, names), b.plainSpeech(ctx, o, "plain requests", plain, names),
		b.readSpeech(ctx, o, names))
}

func (b *bench) copyRepository(ctx context.Context) (string, error) {
	from, to := b.repository, filepath.Join(b.work, "repository")
	if from == "" {
		out, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", namesModule).Output()
		if from = strings.TrimSpace(string(out)); from == "" {
			return "", errors.Join(fmt.Errorf("%s is not in the module cache; run this in oa's checkout, or name a folder with --repository", namesModule), err)
		}
	}
	entries, err := walk.Files(ctx, from, walk.Options{})
	for _, entry := range entries {
		if err == nil && entry.Type.IsRegular() {
			text, readErr := os.ReadFile(filepath.Join(from, entry.Path))
			file := filepath.Join(to, entry.Path)
			err = errors.Join(readErr, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600))
		}
	}
	return to, errors.Join(err, os.MkdirAll(filepath.Join(to, ".oa"), 0o700))
}

// drawNamings finds the names in a way of its own, so that it does not draw only what oa has indexed.
func drawNamings(ctx context.Context, dir string, random *rand.Rand) (namings []naming, err error) {
	entries, err := walk.Files(ctx, dir, walk.Options{})
	if err != nil {
		return nil, err
	}
	var files []string
	kinds, spellings := map[string]string{}, map[string]string{}
	squeeze := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for _, entry := range entries {
		if !slices.Contains([]string{".go", ".py", ".js", ".ts", ".tsx", ".rs", ".java"}, path.Ext(entry.Path)) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Path))
		if err != nil {
			return nil, err
		}
		if files = append(files, entry.Path); strings.Contains(string(text[:min(len(text), 300)]), "DO NOT EDIT") {
			continue
		}
		for _, word := range codeWord.FindAllString(string(text), -1) {
			if other, ok := spellings[squeeze(word)]; ok && other != word {
				spellings[squeeze(word)] = ""
			} else {
				spellings[squeeze(word)] = word
			}
		}
		for _, m := range declaration.FindAllStringSubmatch(string(text), -1) {
			if kinds[m[2]] = m[1]; slices.Contains([]string{"func", "def", "fn"}, m[1]) {
				kinds[m[2]] = "function"
			}
		}
	}
	identifiers := slices.DeleteFunc(slices.Sorted(maps.Keys(kinds)), func(name string) bool {
		return spellings[squeeze(name)] != name || !strings.Contains(sayAloud(name), " ")
	})
	if len(files) < namedFiles || len(identifiers) < namedIdentifiers {
		return nil, fmt.Errorf("the repository has %d files of code and %d identifiers; name one with at least %d and %d", len(files), len(identifiers), namedFiles, namedIdentifiers)
	}
	add := func(name, blank string) {
		frames := slices.DeleteFunc(strings.Split(requestFrames, "\n"), func(frame string) bool { return !strings.Contains(frame, blank) })
		namings = append(namings, naming{name, strings.NewReplacer(blank, sayAloud(name), "KIND", kinds[name]).Replace(frames[random.IntN(len(frames))])})
	}
	for i, drawn := range random.Perm(len(files))[:namedFiles] {
		name := path.Base(files[drawn])
		if i%4 == 0 {
			name = path.Join(path.Base(path.Dir(files[drawn])), name)
		}
		add(name, "FILE")
	}
	for _, drawn := range random.Perm(len(identifiers))[:namedIdentifiers] {
		add(identifiers[drawn], "NAME")
	}
	return namings, nil
}

// sayAloud writes a name as a person says it. `oa say` knows how to say such words as "py", "url" and "json".
func sayAloud(name string) string {
	words := namePart.FindAllString(nameHump.ReplaceAllString(name, "$1$3 $2$4"), -1)
	for i, word := range words {
		switch word = strings.ToLower(word); {
		case word == ".":
			word = "dot"
		case word == "/":
			word = "slash"
		case !strings.ContainsAny(word, "aeiouy0123456789"):
			word = strings.Join(strings.Split(strings.ToUpper(word), ""), " ")
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// A hearing is the words of each sound on a tape, by the ways of listening.
type hearing struct{ unaided, biased, resolved []string }

func (b *bench) hear(ctx context.Context, o *oa, t tape) (h hearing, err error) {
	without, err := b.play(ctx, o, t, "", "--no-names")
	if err != nil {
		return h, err
	}
	with, err := b.play(ctx, o, t, "")
	for i := range with {
		var unaided, biased, resolved []string
		for _, e := range without[i] {
			unaided = append(unaided, e.Text)
		}
		for _, e := range with[i] {
			biased, resolved = append(biased, e.Verbatim), append(resolved, e.Text)
		}
		h = hearing{append(h.unaided, strings.Join(unaided, " ")), append(h.biased, strings.Join(biased, " ")), append(h.resolved, strings.Join(resolved, " "))}
	}
	return h, err
}

func (b *bench) resolvedNames(ctx context.Context, o *oa, t tape, names *jargon.Names) error {
	h, err := b.hear(ctx, o, t)
	if err != nil {
		return err
	}
	var right, unbiased, unaided int
	for i, name := range t.names {
		holds := func(text string) int {
			if slices.ContainsFunc(strings.Fields(text), func(word string) bool { return strings.TrimRight(word, ".,?!") == name }) {
				return 1
			}
			return 0
		}
		if holds(h.resolved[i]) == 0 {
			progress("%s was heard as %q and became %q", name, h.biased[i], h.resolved[i])
		}
		right, unbiased, unaided = right+holds(h.resolved[i]), unbiased+holds(names.Resolve(h.unaided[i], "en")), unaided+holds(h.unaided[i])
	}
	b.report.check("requests that resolve to the right name", outOf(right, len(t.names)), "≥ 45", right >= namesTarget)
	b.report.note("  without the bias", outOf(unbiased, len(t.names)))
	b.report.note("  by Whisper alone", outOf(unaided, len(t.names)))
	return nil
}

// plainSpeech takes a tape whose names are its words.
func (b *bench) plainSpeech(ctx context.Context, o *oa, what string, t tape, names *jargon.Names) error {
	h, err := b.hear(ctx, o, t)
	if err != nil {
		return err
	}
	var changed, unbiased int
	var with, without wordErrors
	for i, said := range t.names {
		if h.resolved[i] != h.biased[i] {
			changed++
			progress("%q became %q", h.biased[i], h.resolved[i])
		}
		if names.Resolve(h.unaided[i], "en") != h.unaided[i] {
			unbiased++
		}
		with.add(said, h.biased[i], "en")
		without.add(said, h.unaided[i], "en")
	}
	b.report.note(what+" that are given a name", fmt.Sprintf("%s (%d without the bias)", outOf(changed, len(t.names)), unbiased))
	b.report.note("  their word errors", fmt.Sprintf("%.1f%% (%.1f%% without the bias)", with.percent(), without.percent()))
	return nil
}

func (b *bench) readSpeech(ctx context.Context, o *oa, names *jargon.Names) error {
	if os.Getenv("OA_CORPUS") == "" {
		progress("leaving out LibriSpeech, since OA_CORPUS is not set")
		return nil
	}
	clips, err := readClips("speech", "librispeech/")
	if err != nil {
		return err
	}
	t, err := b.tapeOf(ctx, "speech", "librispeech/")
	if err != nil {
		return err
	}
	for i := range t.names {
		t.names[i] = clips[i*max(1, b.every)].text
	}
	return b.plainSpeech(ctx, o, "LibriSpeech clips", t, names)
}
