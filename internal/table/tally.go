package table

import (
	"hash/crc64"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A tally gathers the facts of one column in bounded memory.
type tally struct {
	filled int
	counts [kindCount]int
	// examples are the first cell of each kind.
	examples       [kindCount]*example
	numbers, dates spread
	values         map[string]*int
	// overflowed is set once there were too many values to count each. The counts are then lower bounds.
	overflowed bool
}

type example struct {
	text string
	row  int
}

// roomForValues shares a fixed number of counters among the columns.
func roomForValues(columns int) int { return min(5000, max(8, 100_000/max(1, columns))) }

func (t *tally) add(c cell, row, room int) {
	k, r := classify(c)
	switch k {
	case emptyKind:
		return
	case yearKind, numberKind:
		k = numberKind
		t.numbers.add(r, c.text)
	case dateKind:
		t.dates.add(r, c.text)
	default:
	}
	t.filled++
	if t.counts[k]++; t.counts[k] == 1 {
		t.examples[k] = &example{quote(c.text), row}
	}
	value := strings.TrimSpace(c.text)
	switch k {
	case booleanKind:
		value = strings.ToLower(value)
	case textKind:
		value = norm.NFC.String(value)
	default:
	}
	t.count(value, room)
}

// count is the method of Misra and Gries: a value in more than one row of room is never lost.
func (t *tally) count(value string, room int) {
	if len(value) > 2*quotedBytes {
		value = clip(value, quotedBytes+4) + strconv.FormatUint(crc64.Checksum([]byte(value), crc64.MakeTable(crc64.ECMA)), 36)
	}
	switch count := t.values[value]; {
	case count != nil:
		*count++
	case t.values == nil:
		t.values = map[string]*int{strings.Clone(value): new(1)}
	case len(t.values) < room:
		t.values[strings.Clone(value)] = new(1)
	default:
		t.overflowed = true
		for other, count := range t.values {
			if *count--; *count == 0 {
				delete(t.values, other)
			}
		}
	}
}

// addsUpTo allows for a total that was rounded otherwise than its parts.
func (t *tally) addsUpTo(c cell) bool {
	k, r := classify(c)
	for convention, e := range t.numbers.extents {
		if k >= yearKind && r.ok[convention] && e.count > 0 && r.values[convention] != 0 &&
			math.Abs(e.total()-r.values[convention]) < 0.51*math.Pow10(-min(r.decimals[convention], 6)) {
			return true
		}
	}
	return false
}

// A spread is the extent of a column's numbers or dates by each convention.
type spread struct {
	extents [2]extent
	// only has a value that can be read by no other convention, and either one that the two read differently.
	only   [2]string
	either string
	// unit is that of the first value with one, and otherUnit one that differs.
	unit, otherUnit string
}

func (s *spread) add(r reading, text string) {
	for convention := range s.extents {
		if !r.ok[convention] {
			continue
		}
		s.extents[convention].add(r.values[convention], r.decimals[convention])
		if !r.ok[1-convention] && s.only[convention] == "" {
			s.only[convention] = quote(text)
		}
	}
	if s.either == "" && r.ok[0] && r.ok[1] && r.values[0] != r.values[1] {
		s.either = quote(text)
	}
	if s.unit == "" {
		s.unit = strings.Clone(r.unit)
	} else if r.unit != "" && r.unit != s.unit {
		s.otherUnit = strings.Clone(r.unit)
	}
}

type extent struct {
	count, decimals int
	least, most     float64
	// lost is what rounding has taken from sum, as in Neumaier's summation.
	sum, lost float64
}

func (e *extent) add(value float64, decimals int) {
	if e.count++; e.count == 1 {
		e.least, e.most = value, value
	}
	e.least, e.most, e.decimals = min(e.least, value), max(e.most, value), max(e.decimals, decimals)
	sum := e.sum + value
	if math.Abs(e.sum) >= math.Abs(value) {
		e.lost += e.sum - sum + value
	} else {
		e.lost += value - sum + e.sum
	}
	e.sum = sum
}

// total has no more decimals than its parts.
func (e *extent) total() float64 {
	total, _ := strconv.ParseFloat(strconv.FormatFloat(e.sum+e.lost, 'f', min(e.decimals, 340), 64), 64)
	return total
}
