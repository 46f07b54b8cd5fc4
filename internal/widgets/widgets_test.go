package widgets

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/sight"
)

// A sketch is a flat form, with the lines that OCR would read in it.
type sketch struct {
	*image.RGBA
	lines []sight.Line
}

func (s *sketch) fill(area image.Rectangle, shade uint8) {
	draw.Draw(s, area, image.NewUniform(color.Gray{shade}), image.Point{}, draw.Src)
}

func (s *sketch) frame(x, y, w, h int) {
	s.fill(image.Rect(x, y, x+w, y+h), 120)
	s.fill(image.Rect(x, y, x+w, y+h).Inset(1), 255)
}

// write draws a text, which is read as it is unless read is given.
func (s *sketch) write(x, y int, shade uint8, text string, read ...string) {
	pen := font.Drawer{Dst: s, Src: image.NewUniform(color.Gray{shade}), Face: basicfont.Face7x13, Dot: fixed.P(x, y+10)}
	pen.DrawString(text)
	line := sight.Line{Text: append(read, text)[0]}
	for word := range strings.FieldsSeq(line.Text) {
		box := image.Rect(x, y, x+7*len(word), y+12)
		line.Words, line.Box, x = append(line.Words, sight.Word{Text: word, Box: box}), line.Box.Union(box), box.Max.X+7
	}
	s.lines = append(s.lines, line)
}

func TestAFormIsTakenApart(t *testing.T) {
	s := &sketch{RGBA: image.NewRGBA(image.Rect(-50, 0, 400, 330))}
	s.fill(s.Rect, 230)
	for i, label := range []string{"Name:", "Town", "Code", "Password", "Size"} {
		s.write(0, 15+30*i, 0, label)
		s.frame(100, 10+30*i, 150, 22)
	}
	s.write(104, 45, 0, "Oslo")
	s.write(55, 310, 0, "Street:Elm")
	s.frame(103, 308, 150, 18)
	s.write(104, 310, 0, "Elm", "")
	s.lines = s.lines[:len(s.lines)-1]
	s.write(104, 75, 0, "******", "kkkkkk")
	s.write(104, 105, 0, "shown")
	s.write(104, 135, 0, "Large")
	for row := range 5 {
		s.fill(image.Rect(235+row, 139+row, 244-row, 140+row), 0)
	}
	s.write(100, 165, 0, "Remarks")
	s.frame(100, 182, 150, 22)
	s.frame(100, 215, 150, 22)
	s.write(104, 220, 160, "Search")
	s.frame(100, 250, 12, 12)
	s.fill(image.Rect(105, 253, 107, 259), 0)
	s.write(118, 250, 0, "Urgent")
	// The box was read as a letter of its label.
	s.lines[len(s.lines)-1] = sight.Line{Text: "MUrgent", Box: image.Rect(100, 250, 160, 262)}
	s.write(250, 250, 0, "Open it")
	s.frame(100, 280, 60, 24)
	s.write(116, 286, 0, "Save")

	var got []string
	for _, e := range Elements(s.RGBA, s.lines) {
		if e.Role != aim.Text {
			got = append(got, fmt.Sprintf("%s %s=%s %t %v", e.Role, e.Name, e.Value, e.Checked, e.Box.Min))
		}
		if all := e.Name + e.Value + e.Hint; !e.Seen || strings.Contains(all, "kkk") || strings.Contains(all, "shown") {
			t.Errorf("a secret shows, or it is not marked as seen: %+v", e)
		}
	}
	want := []string{
		"field Name= false (101,11)", "field Town=Oslo false (101,41)", "password field Code= false (101,71)",
		"password field Password= false (101,101)", "drop-down Size=Large false (101,131)", "field Remarks= false (101,183)",
		"field Search= false (101,216)", "check box Urgent= true (100,250)", "button Save= false (101,281)",
		"field Street=Elm false (104,309)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestAnyPictureAndAnyLinesAreSafe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	box := func() image.Rectangle {
		return image.Rect(0, 0, random.IntN(90), random.IntN(30)).Add(image.Pt(random.IntN(160)-20, random.IntN(120)-20))
	}
	for range 300 {
		s := &sketch{RGBA: image.NewRGBA(image.Rect(0, 0, random.IntN(150), random.IntN(100)))}
		for range 6 {
			s.fill(box(), uint8(random.IntN(256)))
			s.lines = append(s.lines, sight.Line{Text: []string{"", "Q", "|", "Some words"}[random.IntN(4)], Box: box()})
		}
		for _, e := range Elements(s.RGBA, s.lines) {
			if e.Role != aim.Text && !e.Box.In(s.Rect) {
				t.Fatalf("%+v lies outside %v", e, s.Rect)
			}
		}
	}
}
