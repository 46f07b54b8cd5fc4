package docx

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"
)

// formula writes an equation in one line, as (a+b)/2 or x^2.
func formula(n *node) string {
	if n == nil {
		return ""
	}
	part := func(sign, name string) string {
		text := formula(n.child(name))
		if text == "" {
			return ""
		} else if utf8.RuneCountInString(text) > 1 && strings.Trim(text, "0123456789") != "" {
			text = "(" + text + ")"
		}
		return sign + text
	}
	each := func(name, joint string) string {
		var parts []string
		for _, c := range n.children {
			if name == "" || c.name == name {
				parts = append(parts, formula(c))
			}
		}
		return strings.Join(parts, joint)
	}
	sign := func(name, usual string) string {
		if given := n.child(n.name+"Pr", name); given != nil {
			// It is one character, and may be repeated without end.
			return fmt.Sprintf("%.1s", given.attr("val"))
		}
		return usual
	}
	switch n.name {
	case "t":
		return n.text
	case "f":
		return part("", "num") + part("/", "den")
	case "sSup", "sSub", "sSubSup", "limLow":
		return formula(n.child("e")) + cmp.Or(part("_", "sub"), part("_", "lim")) + part("^", "sup")
	case "rad":
		return part("", "deg") + part("√", "e")
	case "nary":
		return sign("chr", "∫") + part("_", "sub") + part("^", "sup") + " " + formula(n.child("e"))
	case "d":
		return sign("begChr", "(") + each("e", sign("sepChr", "|")) + sign("endChr", ")")
	case "func":
		return formula(n.child("fName")) + " " + formula(n.child("e"))
	case "m":
		return each("mr", "; ")
	case "mr", "eqArr":
		return each("e", ", ")
	}
	return each("", "")
}
