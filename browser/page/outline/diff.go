package outline

import (
	"fmt"
	"slices"
	"strings"
)

// mostRemoved is how many lines that have gone are quoted. The model has seen them, so a few are enough to say which.
const mostRemoved = 4

// Diff returns what changed: "+" marks a line that is new or has moved, "~" one that was altered, and "-" one that has gone.
func Diff(before, after []Line) (changes []string) {
	stayedBefore, stayedAfter := common(before, after)
	altered, newKeys, newTexts := map[ID]*Line{}, map[ID]bool{}, map[string]bool{}
	for i, line := range before {
		if !stayedBefore[i] {
			altered[line.key] = &before[i]
		}
	}
	for i, line := range after {
		if stayedAfter[i] {
			continue
		}
		change := "+ " + line.Text
		if old := altered[line.key]; old != nil {
			change = "~ " + alteration(*old, line)
		}
		changes, newKeys[line.key], newTexts[line.Text] = append(changes, change), true, true
	}
	removed := 0
	for i, line := range before {
		if stayedBefore[i] || newKeys[line.key] || newTexts[line.Text] {
			continue
		}
		if removed++; removed <= mostRemoved {
			changes = append(changes, "- "+Clip(strings.TrimSpace(line.Text), 80))
		}
	}
	if removed > mostRemoved {
		changes = append(changes, fmt.Sprintf("- and %d more", removed-mostRemoved))
	}
	return changes
}

// alteration returns only the controls that differ, if nothing else of the line does.
func alteration(old, line Line) string {
	if len(old.tokens) != len(line.tokens) {
		return line.Text
	}
	var differ []string
	patched := old.Text
	for i, token := range line.tokens {
		if token != old.tokens[i] {
			differ, patched = append(differ, token), strings.Replace(patched, old.tokens[i], token, 1)
		}
	}
	// A control with no name needs the words round it.
	if len(differ) == 0 || patched != line.Text || slices.ContainsFunc(differ, func(token string) bool { return !strings.Contains(token, ` "`) }) {
		return line.Text
	}
	return strings.Join(differ, " ")
}

// common marks the most lines that both have in the same order, as patience sorting finds them.
// Equal lines are paired by their element where they can be, and otherwise in turn.
func common(before, after []Line) (inBefore, inAfter []bool) {
	type identity struct {
		text string
		key  ID
	}
	partner := slices.Repeat([]int{-1}, len(after))
	taken := make([]bool, len(before))
	for _, identify := range []func(Line) identity{
		func(l Line) identity { return identity{l.Text, l.key} },
		func(l Line) identity { return identity{text: l.Text} },
	} {
		free := map[identity][]int{}
		for i, line := range before {
			if !taken[i] {
				free[identify(line)] = append(free[identify(line)], i)
			}
		}
		for j, line := range after {
			if id := identify(line); partner[j] < 0 && len(free[id]) > 0 {
				partner[j], free[id] = free[id][0], free[id][1:]
				taken[partner[j]] = true
			}
		}
	}
	var tails []int
	previous := slices.Repeat([]int{-1}, len(after))
	for j, i := range partner {
		if i < 0 {
			continue
		}
		pile, _ := slices.BinarySearchFunc(tails, i, func(tail, wanted int) int { return partner[tail] - wanted })
		if pile > 0 {
			previous[j] = tails[pile-1]
		}
		if pile == len(tails) {
			tails = append(tails, j)
		}
		tails[pile] = j
	}
	inBefore, inAfter = make([]bool, len(before)), make([]bool, len(after))
	if len(tails) > 0 {
		for j := tails[len(tails)-1]; j >= 0; j = previous[j] {
			inBefore[partner[j]], inAfter[j] = true, true
		}
	}
	return inBefore, inAfter
}
