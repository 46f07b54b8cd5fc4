package piper

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// An espeak gives phonemes. The program marks no end of an answer but by ending, so each
// phrase has a process of its own, which is started ahead and waits with its dictionary loaded.
type espeak struct {
	program, language string

	mu     sync.Mutex
	spare  *espeakRun
	closed bool
}

// A waiting run needs no keeper: it ends with its input, and so with this process.
type espeakRun struct {
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr bytes.Buffer
}

func (e *espeak) start() (run *espeakRun, err error) {
	run = &espeakRun{cmd: exec.Command(e.program, "-q", "--ipa", "-b", "1", "-v", e.language, "--stdin")}
	run.cmd.Stdout, run.cmd.Stderr = &run.stdout, &run.stderr
	if run.stdin, err = run.cmd.StdinPipe(); err == nil {
		err = run.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start espeak-ng: %w; run `oa setup voice`", err)
	}
	return run, nil
}

// prepare leaves a failure for phrase to meet again, and report.
func (e *espeak) prepare() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.spare == nil && !e.closed {
		e.spare, _ = e.start()
	}
}

func (e *espeak) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.spare != nil {
		_ = e.spare.stdin.Close()
		_ = e.spare.cmd.Wait()
	}
	e.spare, e.closed = nil, true
}

func (e *espeak) take() (run *espeakRun) {
	e.mu.Lock()
	defer e.mu.Unlock()
	run, e.spare = e.spare, nil
	return run
}

func (r *espeakRun) finish(ctx context.Context, text string) error {
	defer context.AfterFunc(ctx, func() { _ = r.cmd.Process.Kill() })()
	_, _ = io.WriteString(r.stdin, text+"\n")
	_ = r.stdin.Close()
	return r.cmd.Wait()
}

func (e *espeak) phrase(ctx context.Context, text string) (string, error) {
	run := e.take()
	// A spare may have been killed while it waited.
	if run == nil || run.finish(ctx, text) != nil {
		var err error
		if run, err = e.start(); err != nil {
			return "", err
		}
		if err := run.finish(ctx, text); err != nil {
			return "", fmt.Errorf("espeak-ng cannot read this voice's language, %q (%w: %s); update espeak-ng, or choose another voice",
				e.language, err, bytes.TrimSpace(run.stderr.Bytes()))
		}
	}
	return strings.Join(strings.Fields(dropLanguageMarks(run.stdout.String())), " "), nil
}

// dropLanguageMarks removes the (en) that stands before a borrowed word.
func dropLanguageMarks(phonemes string) string {
	for {
		before, rest, _ := strings.Cut(phonemes, "(")
		_, after, found := strings.Cut(rest, ")")
		if !found {
			return phonemes
		}
		phonemes = before + after
	}
}

// phonemes puts back the punctuation, which espeak-ng drops and the voice needs for its tune.
func (e *espeak) phonemes(ctx context.Context, text string) (string, error) {
	var all []string
	for text != "" {
		var phrase, mark string
		phrase, mark, text = cutPhrase(text)
		if !strings.ContainsFunc(phrase, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			continue
		}
		phonemes, err := e.phrase(ctx, phrase)
		if err != nil {
			return "", err
		}
		if phonemes != "" {
			all = append(all, phonemes+mark)
		}
	}
	return strings.Join(all, " "), nil
}

// markOf returns the punctuation that voices know for r, or "".
func markOf(r rune) string {
	for _, marks := range []string{".。…।", ",，、،", "?？؟", "!！", ":：", ";；"} {
		if strings.ContainsRune(marks, r) {
			return marks[:1]
		}
	}
	return ""
}

// cutPhrase passes over the point in 3.5 and the comma in 1,000.
func cutPhrase(text string) (phrase, mark, rest string) {
	for i, r := range text {
		if mark = markOf(r); mark == "" {
			continue
		}
		if rest = text[i+utf8.RuneLen(r):]; rest == "" || rest[0] == ' ' || r >= utf8.RuneSelf {
			return text[:i], mark, rest
		}
	}
	return text, "", ""
}
