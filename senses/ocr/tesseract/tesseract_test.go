package tesseract

import (
	"errors"
	"image"
	"image/draw"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

func installed(t *testing.T) Engine {
	program, err := exec.LookPath("tesseract")
	if err != nil {
		t.Skip(err)
	}
	children, err := proc.Open("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(children.Close)
	return Engine{Children: children, Program: program, Environ: os.Environ(), Language: "eng"}
}

func TestTheLettersOfASignAreRead(t *testing.T) {
	e := installed(t)
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{150, 250, 400, 1000} {
		face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: float64(size), DPI: 72})
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{"CLOSED", "Back soon", ""} {
			img := image.NewRGBA(image.Rect(0, 0, 6*size, 3*size/2))
			draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
			pen := font.Drawer{Dst: img, Src: image.Black, Face: face, Dot: fixed.P(size/2, size)}
			pen.DrawString(text)
			lines, err := e.Read(t.Context(), img)
			if text == "" && len(lines) == 0 && err == nil {
				continue
			}
			if len(lines) != 1 || lines[0].Text != text || !image.Pt(pen.Dot.X.Floor()-size/4, 3*size/4).In(lines[0].Box) {
				t.Errorf("%q at %d: %v, %v", text, size, lines, err)
			}
		}
	}
}

func TestAMissingLanguageIsNamedEvenBesideOneThatLoads(t *testing.T) {
	e := installed(t)
	if err := e.Try(t.Context()); err != nil {
		t.Fatal(err)
	}
	e.Language = "eng+no_such"
	if err := e.Try(t.Context()); !errors.Is(err, ErrLanguage) || !strings.Contains(err.Error(), "tesseract-ocr-no-such") {
		t.Errorf("got %v", err)
	}
}
