package docx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const levels = 9

// A numbering counts the items of a document's lists. The file holds only the rules, and not the numbers.
type numbering struct {
	// lists and patterns are its num and abstractNum elements, by id.
	lists, patterns map[string]*node
	styles          map[string]*node
	// counts belong to a pattern, so that lists which share one go on from each other.
	counts map[*node]*[levels]count
	// begun holds the overrides whose own start has been used.
	begun map[*node]bool
}

type count struct {
	value   int
	running bool
}

func newNumbering(root *node, styles map[string]*node) *numbering {
	n := &numbering{map[string]*node{}, map[string]*node{}, styles, map[*node]*[levels]count{}, map[*node]bool{}}
	for _, c := range root.all() {
		switch c.name {
		case "num":
			n.lists[c.attr("numId")] = c
		case "abstractNum":
			n.patterns[c.attr("abstractNumId")] = c
		}
	}
	return n
}

func atLevel(parent *node, name string, level int) *node {
	for _, c := range parent.all() {
		if c.name == name && c.attr("ilvl") == strconv.Itoa(level) {
			return c
		}
	}
	return nil
}

// label counts a paragraph, and returns its number or bullet with its depth. It is "" outside a list.
func (n *numbering) label(properties *node, lineage []*node) (label string, depth int) {
	id, depth, styleID := properties.value("numPr", "numId"), properties.number(-1, "numPr", "ilvl"), ""
	for _, style := range lineage {
		if depth < 0 {
			depth = style.number(-1, "pPr", "numPr", "ilvl")
		}
		if id == "" {
			id, styleID = style.value("pPr", "numPr", "numId"), style.attr("styleId")
		}
	}
	list := n.lists[id]
	pattern := n.patterns[list.value("abstractNumId")]
	if link := pattern.value("numStyleLink"); link != "" {
		pattern = n.patterns[n.lists[n.styles[link].value("pPr", "numPr", "numId")].value("abstractNumId")]
	}
	if list == nil || pattern == nil || id == "0" {
		return "", 0
	}
	rule := func(level int) *node {
		return cmp.Or(atLevel(list, "lvlOverride", level).child("lvl"), atLevel(pattern, "lvl", level))
	}
	for level := 0; depth < 0 && styleID != "" && level < levels; level++ {
		if rule(level).value("pStyle") == styleID {
			depth = level
		}
	}
	depth = min(max(depth, 0), levels-1)
	counts := n.advance(list, pattern, depth, rule)
	if rule(depth).value("numFmt") == "bullet" {
		return "-", depth
	}
	// Each %1 in it may grow manifold.
	label = fmt.Sprintf("%.255s", rule(depth).value("lvlText"))
	for level := range depth + 1 {
		format := rule(level).value("numFmt")
		if rule(depth).isOn("isLgl") {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(level+1), numeral(counts[level].value, format))
	}
	return strings.TrimSpace(label), depth
}

func (n *numbering) advance(list, pattern *node, depth int, rule func(int) *node) *[levels]count {
	if n.counts[pattern] == nil {
		n.counts[pattern] = new([levels]count)
	}
	counts := n.counts[pattern]
	for level := range counts {
		override := atLevel(list, "lvlOverride", level)
		restarts := override.child("startOverride") != nil && !n.begun[override]
		switch c := &counts[level]; {
		case level > depth:
			// lvlRestart names the deepest level, from 1, that starts this one anew.
			c.running = c.running && depth >= rule(level).number(level, "lvlRestart")
		case !c.running, restarts && level == depth:
			*c, n.begun[override] = count{override.number(rule(level).number(0, "start"), "startOverride"), true}, true
		case level == depth:
			c.value++
		}
	}
	return counts
}

func numeral(n int, format string) string {
	var text string
	switch {
	case format == "none", format == "bullet":
		return ""
	case format == "decimalZero":
		return fmt.Sprintf("%02d", n)
	case strings.HasSuffix(format, "Letter") && n > 0 && n < 800:
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case strings.HasSuffix(format, "Roman") && n > 0 && n < 4000:
		values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
		for i, sign := range strings.Fields("m cm d cd c xc l xl x ix v iv i") {
			text, n = text+strings.Repeat(sign, n/values[i]), n%values[i]
		}
	default:
		return strconv.Itoa(n)
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
