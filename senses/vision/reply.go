package vision

import (
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const number = `-?\d+(?:\.\d+)?`

var patterns = sync.OnceValue(func() (p struct{ label, position, number *regexp.Regexp }) {
	const pair = number + `\s*[, ]\s*` + number
	p.label = regexp.MustCompile(`"(?:label|text|text_content)"\s*:\s*"(?:[^"\\]|\\.)*"`)
	p.position = regexp.MustCompile(strings.Join([]string{
		`<\|box_start\|>\(` + pair + `\),\(` + pair + `\)`,
		`[\[(]\s*` + pair + `(?:\s*,\s*` + pair + `)?\s*[\])]`,
		`<point>\s*` + pair,
		`\bx\d*="` + number + `"\s+y\d*="` + number,
		`"x"\s*:\s*` + number + `\s*,\s*"y"\s*:\s*` + number,
	}, "|"))
	// The digit of a name such as x1 is no number.
	p.number = regexp.MustCompile(`(?:^|[^\w.-])(` + number + `)`)
	return p
})

// regionsIn reads the points and boxes of a reply about a picture that was sent at a size.
// It does not ask for valid JSON, which small models often fail to write.
func regionsIn(reply string, kind convention, sent image.Point) (regions []region) {
	// An agent's thoughts before its action may hold other numbers, and so may a label.
	if at := strings.LastIndex(reply, "Action:"); at >= 0 && (kind == uiTars10 || kind == uiTars15) {
		reply = reply[at:]
	}
	reply = patterns().label.ReplaceAllString(reply, "")
	for _, position := range patterns().position.FindAllString(reply, -1) {
		var n []float64
		for _, match := range patterns().number.FindAllStringSubmatch(position, -1) {
			value, _ := strconv.ParseFloat(match[1], 64) // One that is too large is infinite, and so out of range.
			n = append(n, value)
		}
		if len(n) == 2 {
			n = append(n, n...)
		}
		width, height := kind.extent(sent)
		if kind == "" && slices.Max(n) <= 1 {
			width, height = 1, 1
		}
		regions = append(regions, region{n[0] / width, n[1] / height, n[2] / width, n[3] / height})
	}
	return regions
}
