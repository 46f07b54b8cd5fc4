package widgets

import (
	"image"
	"slices"

	"github.com/oa/oa/internal/aim"
)

// MarkGreyed gives an Obstacle to the buttons and toggles whose caption is much fainter than the window's other text.
// It is for one window, since two may have themes of different contrast.
func MarkGreyed(img *image.RGBA, elements []aim.Element) []aim.Element {
	const faint = 90
	var all []int
	contrasts := make([]int, len(elements))
	for i, e := range elements {
		for _, word := range e.Words {
			contrasts[i] = max(contrasts[i], contrast(img, word.Box))
		}
		if contrasts[i] > 0 {
			all = append(all, contrasts[i])
		}
	}
	if len(all) == 0 {
		return elements
	}
	slices.Sort(all)
	usual := all[len(all)*3/4]
	greyed := func(i int) bool { return contrasts[i] > 0 && contrasts[i] < faint && 5*contrasts[i] < 2*usual }
	for i, e := range elements {
		caption := i
		if e.Role == aim.CheckBox || e.Role == aim.Radio {
			caption = slices.IndexFunc(elements, func(label aim.Element) bool {
				return label.Role == aim.Text && label.Name == e.Name && label.Box.Min.Y < e.Box.Max.Y && e.Box.Min.Y < label.Box.Max.Y
			})
		} else if e.Role != aim.Button {
			continue
		}
		if caption >= 0 && greyed(caption) {
			elements[i].Obstacle = "disabled"
		}
	}
	return elements
}

// contrast is the widest range of any colour channel.
func contrast(img *image.RGBA, box image.Rectangle) (widest int) {
	box = box.Intersect(img.Bounds())
	for channel := range 3 {
		low, high := 255, 0
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				value := int(img.Pix[img.PixOffset(x, y)+channel])
				low, high = min(low, value), max(high, value)
			}
		}
		widest = max(widest, high-low)
	}
	return widest
}
