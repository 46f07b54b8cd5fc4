package logfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func newWriter(t *testing.T, path string, limit int64) *Writer {
	w := &Writer{path: path, limit: limit, redact: func(text string) string { return strings.ReplaceAll(text, "hunter2", "[redacted]") }}
	t.Cleanup(func() { _ = w.file.Close() })
	return w
}

func texts(t *testing.T, r *Reader) []string {
	t.Helper()
	lines, err := r.Lines()
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range lines {
		if _, stamped := stampOf(line); stamped {
			lines[i] = line[len(stampLayout)+1:]
		}
	}
	return lines
}

func TestAFollowerGetsEachLineOnceThroughRotations(t *testing.T) {
	const total, limit = 5000, 500
	path := filepath.Join(t.TempDir(), "daemon.log")
	// The writer may be this far ahead, which is up to three files: what is deleted unread cannot be read.
	ahead := make(chan struct{}, 30)
	writers := []*Writer{newWriter(t, path, limit), newWriter(t, path, limit)}
	go func() {
		for i := range total {
			ahead <- struct{}{}
			fmt.Fprintln(writers[i/7%2], i)
		}
	}()
	r := NewReader(path)
	defer r.Close()
	for next, deadline := 0, time.Now().Add(time.Minute); next < total; {
		for _, text := range texts(t, r) {
			if text != fmt.Sprint(next) {
				t.Fatalf("line %d is %q", next, text)
			}
			next++
			<-ahead
		}
		if time.Now().After(deadline) {
			t.Fatalf("line %d never came", next)
		}
	}
	numbers := rotated(path)
	if info, err := os.Stat(numbered(path, numbers[0])); len(numbers) != fullFiles || err != nil || info.Size() > limit {
		t.Errorf("the full files are %v, the oldest %v, %v", numbers, info, err)
	}
}

func TestAFollowerOutlastsWhatTheOwnerDoesToTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "daemon.log")
	w, r := newWriter(t, path, maxFile), NewReader(path)
	defer r.Close()
	for _, step := range []struct {
		before func() error
		write  string
		want   []string
	}{
		{func() error { return os.WriteFile(path+".old", []byte("no end"), 0o600) }, "key hunter2\nmore", []string{"no end", "key [redacted]", continuation + "more"}},
		{func() error { return os.Truncate(path, 0) }, "emptied", []string{"emptied"}},
		{func() error { return os.Remove(path) }, "deleted", []string{"deleted"}},
	} {
		if err := step.before(); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(w, step.write)
		if got := texts(t, r); !slices.Equal(got, step.want) {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestSinceKeepsACrashThatHasNoTime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "daemon.log")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	now, r := time.Now(), NewReader(path)
	lines := []string{now.AddDate(0, 0, -1).Format(stampLayout) + " old", continuation + "old too", "panic: x", now.Format(stampLayout) + " new"}
	if got := r.Since(now.Add(-time.Hour), lines); !slices.Equal(got, lines[2:]) {
		t.Errorf("before a new entry: %q", got)
	}
	if got := r.Since(now.Add(-time.Hour), lines[:3]); !slices.Equal(got, lines[2:3]) {
		t.Errorf("at the end: %q", got)
	}
	if got := r.Since(now.Add(time.Hour), lines[:3]); len(got) > 0 {
		t.Errorf("after the last change: %q", got)
	}
}
