package jargon

import (
	"bytes"
	"strings"
	"sync"
)

// costs say how unlikely each slip of the ear is. Taking a consonant for an unrelated one costs 10.
type costs struct {
	swap [256][256]uint8
	drop [256]uint8
}

var slips = sync.OnceValue(newCosts)

func newCosts() *costs {
	c := new(costs)
	for a := range c.swap {
		c.swap[a], c.drop[a] = [256]uint8(bytes.Repeat([]byte{10}, 256)), 8
		c.swap[a][a] = 0
	}
	c.confuse(7, "pbtdkg fvTszSCJ tdCJ lrw mnl pbfv")
	c.confuse(5, "aeiouAEIOU ptk bdg fT sT tT dT bv vw sS SCJ raeiou yEi wUOu lO gJ kC")
	c.confuse(3, "aeiou aA eEA iIE oO uU pb td kg fv CJ mn")
	c.confuse(1, "sz")
	c.soften(4, "aeiouhwy")
	c.soften(6, "AEIOUrltd")
	return c
}

// confuse lowers the cost of taking one phoneme for another of its group.
func (c *costs) confuse(cost uint8, groups string) {
	for group := range strings.FieldsSeq(groups) {
		for i := range len(group) * len(group) {
			swap := &c.swap[group[i/len(group)]][group[i%len(group)]]
			*swap = min(*swap, cost)
		}
	}
}

func (c *costs) soften(cost uint8, phonemes string) {
	for i := range len(phonemes) {
		c.drop[phonemes[i]] = cost
	}
}

// dropAt is the cost of losing one phoneme. One that is doubled across two words is said once.
func (c *costs) dropAt(sound string, i int) int {
	if i > 0 && c.swap[sound[i]][sound[i-1]] <= 3 && !isVowel(sound[i]) {
		return 1 + int(c.swap[sound[i]][sound[i-1]])
	}
	return int(c.drop[sound[i]])
}

// weightOf is the cost of losing all of a sound.
func weightOf(sound string) (weight int) {
	c := slips()
	for i := range len(sound) {
		weight += c.dropAt(sound, i)
	}
	return weight
}

// A route is the cheapest way to a place in the heard sound, and where in that it began.
type route struct{ cost, from int }

// align extends each route in row, which has one for each place in heard, by all of want.
func align(row []route, heard string, drops []int, want string) {
	c := slips()
	for j := range len(heard) {
		if cost := row[j].cost + drops[j]; cost < row[j+1].cost {
			row[j+1] = route{cost, row[j].from}
		}
	}
	for i := range len(want) {
		swap, drop := &c.swap[want[i]], c.dropAt(want, i)
		diagonal := row[0]
		row[0].cost += drop
		for j := range len(heard) {
			best := route{diagonal.cost + int(swap[heard[j]]), diagonal.from}
			diagonal = row[j+1]
			if cost := diagonal.cost + drop; cost < best.cost {
				best = route{cost, diagonal.from}
			}
			if cost := row[j].cost + drops[j]; cost < best.cost {
				best = route{cost, row[j].from}
			}
			row[j+1] = best
		}
	}
}

func dropsOf(sound string) []int {
	drops := make([]int, len(sound))
	for i := range drops {
		drops[i] = slips().dropAt(sound, i)
	}
	return drops
}

const unreachable = 1 << 20

func distance(heard, want string) int {
	row := make([]route, len(heard)+1)
	for j := range len(heard) {
		row[j+1].cost = unreachable
	}
	align(row, heard, dropsOf(heard), want)
	return row[len(heard)].cost
}

// SoundAlike reports whether a recogniser could write one for the other, as "cooper netties" for "Kubernetes".
func SoundAlike(a, b string) bool {
	if lettersOf(a) == "" || lettersOf(b) == "" {
		return false
	}
	for _, one := range soundsOf(a) {
		for _, other := range soundsOf(b) {
			if 100*distance(one, other) <= 40*max(weightOf(one), weightOf(other)) {
				return true
			}
		}
	}
	return lettersOf(a) == lettersOf(b)
}
