package rewrite

import (
	"strings"
)

// A pair joins an old line to the new line that stands for it. A side that has none is -1.
type pair struct {
	old, new int
	// same is set when the two differ at most in their indentation.
	same bool
}

// likeEnough is the similarity from which a new line is an old one changed, not another line.
const likeEnough = 0.45

// align pairs the lines of two texts in order, so that the pairs are as alike as they can be.
func align(old, fresh document) []pair {
	oldGrams, newGrams := gramsOf(old), gramsOf(fresh)
	gain := func(i, j int) float64 {
		a, b := strings.TrimSpace(old[i]), strings.TrimSpace(fresh[j])
		switch {
		case a == "" && b == "":
			return 0.1
		case a == b:
			return 1.2
		}
		if likeness := similarity(oldGrams[i], newGrams[j]); likeness >= likeEnough {
			return likeness
		}
		return -1
	}
	best := make([][]float64, len(old)+1)
	for i := len(old); i >= 0; i-- {
		best[i] = make([]float64, len(fresh)+1)
		for j := len(fresh) - 1; j >= 0 && i < len(old); j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+gain(i, j))
		}
	}
	var pairs []pair
	for i, j := 0, 0; i < len(old) || j < len(fresh); {
		switch {
		case i < len(old) && j < len(fresh) && best[i][j] == best[i+1][j+1]+gain(i, j):
			pairs = append(pairs, pair{i, j, strings.TrimSpace(old[i]) == strings.TrimSpace(fresh[j])})
			i, j = i+1, j+1
		case i < len(old) && (j == len(fresh) || best[i][j] == best[i+1][j]):
			pairs = append(pairs, pair{i, -1, false})
			i++
		default:
			pairs = append(pairs, pair{-1, j, false})
			j++
		}
	}
	return pairs
}

// grams counts a line's pairs of neighbouring bytes.
type grams map[[2]byte]int

func gramsOf(lines document) []grams {
	all := make([]grams, len(lines))
	for i, line := range lines {
		all[i] = grams{}
		line = strings.TrimSpace(line)
		for at := 1; at < len(line); at++ {
			all[i][[2]byte{line[at-1], line[at]}]++
		}
	}
	return all
}

// similarity is Dice's coefficient, from 0 to 1.
func similarity(a, b grams) float64 {
	shared, total := 0, 0
	for gram, count := range a {
		shared += min(count, b[gram])
		total += count
	}
	for _, count := range b {
		total += count
	}
	return 2 * float64(shared) / float64(max(total, 1))
}

// reindent gives the new lines the file's own indentation. Models turn tabs into
// spaces and move a method to the margin; the lines that they kept show how.
func reindent(old, fresh document, pairs []pair) document {
	votes := map[string]map[string]int{}
	for _, p := range pairs {
		if p.old >= 0 && p.new >= 0 && !blank(old[p.old]) {
			from := indentOf(fresh[p.new])
			if votes[from] == nil {
				votes[from] = map[string]int{}
			}
			votes[from][indentOf(old[p.old])]++
		}
	}
	if faithful(votes) {
		return fresh
	}
	step := "    "
	if strings.Contains(old.text(span{0, len(old)}), "\n\t") {
		step = "\t"
	}
	moved := make(document, len(fresh))
	for i, line := range fresh {
		if !blank(line) {
			moved[i] = mapIndent(indentOf(line), votes, step) + strings.TrimLeft(line, " \t")
		}
	}
	return moved
}

// faithful reports whether the model kept the file's indentation, so that where it differs it is meant to.
func faithful(votes map[string]map[string]int) bool {
	for from, to := range votes {
		if to[from] == 0 {
			return false
		}
	}
	return true
}

func mapIndent(indent string, votes map[string]map[string]int, step string) string {
	for known := len(indent); known >= 0; known-- {
		winner, most := "", 0
		for to, count := range votes[indent[:known]] {
			if count > most || count == most && to < winner {
				winner, most = to, count
			}
		}
		if most > 0 {
			return winner + strings.ReplaceAll(indent[known:], "    ", step)
		}
	}
	return indent
}
