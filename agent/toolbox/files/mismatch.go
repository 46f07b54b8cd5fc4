package files

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/toolbox/textfile"
)

const (
	maxPlacesNamed = 10
	// maxCompared is how many of the wanted lines choose the nearest text.
	maxCompared = 20
	// leastLikeness is the share of letter pairs below which lines have nothing to do with each other.
	leastLikeness = 0.25
)

// mismatch words a failed match of what in c's text.
func (c *change) mismatch(what string, err error, room int) error {
	message := what + " in " + c.shown + " " + err.Error()
	if room > 0 && len(message) > room {
		message = textfile.Clip(message, room) + "\n[Cut; file_read shows the rest]"
	}
	return errors.New(message)
}

func ambiguous(count int, line func(i int) int) error {
	var lines []string
	for i := range min(count, maxPlacesNamed) {
		lines = append(lines, strconv.Itoa(line(i)))
	}
	if count > maxPlacesNamed {
		lines = append(lines, "…")
	}
	return fmt.Errorf("matches %d places (lines %s); add a line from before or after the one you mean", count, strings.Join(lines, ", "))
}

func ambiguousAt(text string, edits []textfile.Edit) error {
	return ambiguous(len(edits), func(i int) int { return 1 + strings.Count(text[:edits[i].Start], "\n") })
}

func ambiguousAmong(found []match) error {
	return ambiguous(len(found), func(i int) int { return found[i].first + 1 })
}

// notFound shows the text most like want, ready to be copied.
func (s *source) notFound(want []string, replacement string) error {
	var done string
	// A short replacement is found anywhere, and proves nothing.
	if len(replacement) >= 8 && strings.Contains(s.text, replacement) {
		done = " The new text is there already."
	}
	first, ok := s.nearest(want)
	if !ok {
		return fmt.Errorf("was not found.%s Read the file with file_read and copy the text exactly", done)
	}
	nearest := s.lines[first:min(first+len(want), len(s.lines))]
	return fmt.Errorf("was not found.%s Copy the text exactly. The nearest is at line %d:\n%s", done, first+1, strings.Join(nearest, "\n"))
}

// nearest returns where the run of lines most like want starts.
func (s *source) nearest(want []string) (first int, ok bool) {
	var wanted []letterPairs
	for _, line := range want[:min(len(want), maxCompared)] {
		wanted = append(wanted, pairsOf(line))
	}
	// scores[i] belongs to the run that starts at line i.
	scores := make([]float32, len(s.lines))
	for i, line := range s.lines {
		pairs := pairsOf(line)
		for j := range min(len(wanted), i+1) {
			if likeness := pairs.likeness(&wanted[j]); likeness >= leastLikeness {
				scores[i-j] += likeness
			}
		}
	}
	if len(scores) == 0 {
		return 0, false
	}
	best := slices.Max(scores)
	return slices.Index(scores, best), best > 0
}

// letterPairs is the set of a line's adjacent bytes, hashed. Comparing two takes
// constant time, where an edit distance would be too slow for a large file.
type letterPairs [16]uint64

func pairsOf(line string) (set letterPairs) {
	var last uint32
	for i := range len(line) {
		if line[i] > ' ' {
			bit := (last<<8 | uint32(line[i])) * 0x9E3779B1 >> 22
			set[bit/64] |= 1 << (bit % 64)
			last = uint32(line[i])
		}
	}
	return set
}

func (a *letterPairs) likeness(b *letterPairs) float32 {
	shared, total := 0, 0
	for i := range a {
		shared += bits.OnesCount64(a[i] & b[i])
		total += bits.OnesCount64(a[i]) + bits.OnesCount64(b[i])
	}
	return 2 * float32(shared) / float32(max(total, 1))
}
