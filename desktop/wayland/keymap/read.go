package keymap

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/screen"
)

// punctuationNames are XKB's for the characters of punctuation.
const (
	punctuation      = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	punctuationNames = "space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma minus period " +
		"slash colon semicolon less equal greater question at bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde"
)

// Sure returns the ASCII characters that a keymap, as a compositor sends it, has on the first two levels of every layout.
// Every layout counts, because only the focused program is told which is active.
func Sure(text string) map[screen.Key]bool {
	_, symbols, _ := strings.Cut(text, "xkb_symbols")
	// A list of symbols follows the key's brace, or "symbols[Group2]=".
	list := regexp.MustCompile(`(?:\{|symbols\[\w+\]\s*=)\s*\[([^\]]*)\]`)
	var keys [][][]string
	layouts := 0
	for _, key := range regexp.MustCompile(`key\s*<[^>]+>\s*\{(?s:.*?)\};`).FindAllString(symbols, -1) {
		var groups [][]string
		for _, match := range list.FindAllStringSubmatch(key, -1) {
			levels := strings.Split(match[1], ",")
			groups = append(groups, levels[:min(2, len(levels))])
		}
		if groups != nil {
			keys, layouts = append(keys, groups), max(layouts, len(groups))
		}
	}
	names := strings.Fields(punctuationNames)
	found := map[screen.Key]uint{}
	for _, groups := range keys {
		for layout := range layouts {
			for _, name := range groups[layout%len(groups)] {
				found[ascii(strings.TrimSpace(name), names)] |= 1 << layout
			}
		}
	}
	sure := map[screen.Key]bool{}
	for k, in := range found {
		if k != 0 && in == 1<<layouts-1 {
			sure[k] = true
		}
	}
	return sure
}

// ascii returns 0 for any other symbol.
func ascii(name string, names []string) screen.Key {
	if len(name) == 1 {
		return screen.Key(name[0])
	}
	if i := slices.Index(names, name); i >= 0 {
		return screen.Key(punctuation[i])
	}
	if n, err := strconv.ParseUint(name, 0, 7); err == nil {
		return screen.Key(n)
	}
	return 0
}
