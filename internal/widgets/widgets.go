// Package widgets makes out controls from pixels, for programs that have no accessibility tree.
package widgets

import (
	"image"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/sight"
)

// Elements returns what a picture shows, given the lines that were read in it.
func Elements(_ *image.RGBA, lines []sight.Line) (elements []aim.Element) {
	for _, line := range lines {
		e := aim.Element{Role: aim.Text, Name: line.Text, Box: line.Box, Seen: true}
		for _, word := range line.Words {
			e.Words = append(e.Words, aim.Word(word))
		}
		elements = append(elements, e)
	}
	return elements
}
