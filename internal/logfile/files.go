// Package logfile keeps the daemon's log within a size, and reads it across its files.
//
// The newest lines are in the file itself. A full one becomes FILE.N, where N counts up, and is never renamed
// again: so a reader always knows which file follows the one that it has open.
package logfile

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// stampLayout begins each entry. Further lines of an entry begin with continuation.
	stampLayout  = "2006-01-02 15:04:05.000 -07:00"
	continuation = "  | "
	// legacySuffix names the one older file that oa kept before it numbered them. It counts as number 0.
	legacySuffix = "old"
)

// stampOf also knows the two forms of earlier releases.
func stampOf(line string) (time.Time, bool) {
	for _, layout := range []string{stampLayout, time.DateTime, "2006/01/02 15:04:05"} {
		if at, err := time.ParseInLocation(layout, line[:min(len(line), len(layout))], time.Local); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// rotated returns the numbers of the full files, oldest first.
func rotated(path string) (numbers []int) {
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		suffix, ours := strings.CutPrefix(entry.Name(), filepath.Base(path)+".")
		if n, _ := strconv.Atoi(suffix); ours && n >= 0 && entry.Name() == filepath.Base(numbered(path, n)) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func numbered(path string, n int) string {
	if n == 0 {
		return path + "." + legacySuffix
	}
	return path + "." + strconv.Itoa(n)
}

// nextNumber is the one that the file in use will get.
func nextNumber(numbers []int) int {
	if len(numbers) == 0 {
		return 1
	}
	return numbers[len(numbers)-1] + 1
}

// isAt reports whether an open file is the one that path names.
func isAt(file *os.File, path string) bool {
	open, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(open, named)
}
