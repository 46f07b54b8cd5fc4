//go:build unix

package senses

import (
	"context"
	"encoding/binary"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/ocr"
	"github.com/oa/oa/senses/wire"
)

// fakeRead names its detection model, and fails if the other was changed.
func fakeRead(_ context.Context, r wire.ReadRequest, _ func(wire.None)) ([]ocr.Line, error) {
	img, err := r.Picture.Unpack()
	model, _ := os.ReadFile(r.Parts.TextRecognition)
	if strings.Contains(string(model), "THE") {
		return nil, errors.New("a broken model")
	}
	return []ocr.Line{{Text: "paddle " + r.Parts.TextDetection, Box: img.Rect}}, err
}

// fakeEmbed gives each text its length and the size of its request.
func fakeEmbed(_ context.Context, r wire.EmbedRequest, _ func(wire.None)) ([]byte, error) {
	var vectors []float32
	for _, text := range r.Texts {
		vectors = append(vectors, float32(len(text)), float32(len(r.Texts)))
	}
	return binary.Append(nil, binary.LittleEndian, vectors)
}

// seeingMachine has a Tesseract that reads the same word anywhere, and counts its runs.
func seeingMachine(t *testing.T, variables ...string) (*machine, *strings.Builder) {
	m, said := newMachine(t, variables...), new(strings.Builder)
	m.console.Out = said
	m.script("tesseract", `echo >>"$0.runs"; printf '5\t1\t1\t1\t1\t1\t10\t10\t90\t30\t95\ttesseract\n'`)
	return m, said
}

// stripes look like a word.
func stripes() *image.Gray {
	img := image.NewGray(image.Rect(100, 200, 200, 240))
	for i := range 60 * 12 {
		img.Pix[(10+i/60)*img.Stride+20+i%60] = uint8(255 * (i / 2 % 2))
	}
	return img
}

func (m *machine) read() string {
	m.Helper()
	lines, err := sightOn(m.client).Read(m.Context(), m.Caller, stripes())
	if err != nil || len(lines) != 1 || !lines[0].Box.In(stripes().Rect) {
		m.Fatalf("read %+v, %v", lines, err)
	}
	return lines[0].Text
}

func (m *machine) sightFailures() (details string) {
	for _, f := range CheckSight(m.Context(), m.Caller) {
		if f.Level != doctor.OK {
			details += f.Detail + "; " + f.Repair + "\n"
		}
	}
	return details
}

func TestSightIsSetUpFromTheHubWithOneQuestion(t *testing.T) {
	m, said := seeingMachine(t)
	if got := m.read(); got != "tesseract" || m.sightFailures() != "" {
		t.Errorf("with no set-up it reads %q, and the doctor says %q", got, m.sightFailures())
	}
	m.must(m.setUpSight(t.Context()))
	m.must(m.setUpSight(t.Context()))
	if len(m.questions) != 1 || strings.Contains(m.questions[0], "Whisper") || !strings.Contains(said.String(), "read with PP-OCR") {
		t.Errorf("asked %q, and said %q", m.questions, said)
	}
	detection := strings.TrimPrefix(m.read(), "paddle ")
	if _, err := os.Stat(strings.TrimSuffix(detection, "onnx") + "yml"); err != nil || !strings.Contains(detection, "_det_") {
		t.Errorf("it reads with %s, %v", detection, err)
	}

	m.must(os.WriteFile(strings.Replace(detection, "_det_", "_rec_", 1), []byte("THE content of inference.onnx"), 0o644))
	if got, failures := m.read(), m.sightFailures(); got != "tesseract" || !strings.Contains(failures, "does not match") || !strings.Contains(failures, "oa setup desktop") {
		t.Errorf("with a damaged model it reads %q, and the doctor says %q", got, failures)
	}
	m.must(m.setUpSight(t.Context()))
	if failures := m.sightFailures(); failures != "" {
		t.Errorf("after the set-up: %s", failures)
	}
}

func TestTheSetUpSucceedsWithTesseractAlone(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(*machine)
		lost  []string
	}{
		"not on the hub": {func(m *machine) { m.lacks = "PaddlePaddle" }, []string{"PP-OCR"}},
		"wrong download": {func(m *machine) { m.spoils = "inference.yml" }, []string{"PP-OCR"}},
		"no runtime":     {func(m *machine) { m.script("pip3", "exit 1") }, []string{"PP-OCR", "MiniLM"}},
		"no oa-senses": {func(m *machine) {
			from, _ := findOrigin()
			m.must(errors.Join(os.Remove(from.program(m.Caller)), os.WriteFile(m.bin+"/go", []byte("#!/bin/sh\nexit 1"), 0o755)))
			m.script("cc", "")
			m.script("pkg-config", "")
		}, []string{"PP-OCR", "MiniLM"}},
	} {
		m, said := seeingMachine(t)
		c.spoil(m)
		if err := m.setUpSight(t.Context()); err != nil || m.read() != "tesseract" || !strings.Contains(said.String(), "read with Tesseract") {
			t.Errorf("%s: %v after %q", name, err, said)
		}
		for _, part := range []string{"PP-OCR", "MiniLM"} {
			if strings.Contains(said.String(), part+" cannot be had") != slices.Contains(c.lost, part) {
				t.Errorf("%s: it says %q", name, said)
			}
		}
		if len(c.lost) == 1 {
			m.console.Unanswered, m.console.Confirm = true, errors.New
			m.must(m.setUpSight(t.Context()))
		}
	}
}

func TestWhatIsMissingAsksForTheDesktopsSetUp(t *testing.T) {
	m := newMachine(t)
	_, err := m.ensure()
	m.must(err)
	for _, p := range partsFor(Everything) {
		if strings.Contains(p.name, "OCR") || p.name == meaningPart().name {
			t.Errorf("voice installs %s", p.name)
		}
	}
	s := sightOn(m.client)
	_, unread := s.Read(t.Context(), m.Caller, stripes())
	_, uncompared := s.Embed(t.Context(), m.Caller, []string{"a"})
	for _, err := range []error{unread, uncompared} {
		if need, ok := errors.AsType[*feature.NeedsSetup](err); !ok || need.Feature != "desktop" {
			t.Errorf("got %v", err)
		}
	}
	if m.lacks = "PaddlePaddle"; m.setUpSight(t.Context()) == nil {
		t.Error("the set-up succeeds with nothing that reads")
	}
	if _, err := new(Service).Sight().Read(t.Context(), m.Caller, stripes()); !errors.Is(err, errNotStarted) {
		t.Errorf("before the start: %v", err)
	}
}

func TestAFolderOfModelsIsUsedOrRefusedAndNeverPassedOver(t *testing.T) {
	m, _ := seeingMachine(t, "OA_OCR_MODEL=./models")
	if _, err := sightOn(m.client).Read(t.Context(), m.Caller, stripes()); !isUsage(err) {
		t.Errorf("a missing folder gives %v", err)
	}
	for _, name := range []string{"v5_det/inference.onnx", "my-rec.onnx", "direction.onnx"} {
		m.must(writeCached(filepath.Join(m.Dir, "models", name), nil))
	}
	m.must(m.setUpSight(t.Context()))
	if got := m.read(); got != "paddle "+m.Dir+"/models/v5_det/inference.onnx" || strings.Contains(m.questions[0], "PP-OCR") {
		t.Errorf("read %q after %q", got, m.questions)
	}
}

func TestReadingsAndVectorsAreKept(t *testing.T) {
	m, _ := seeingMachine(t, "OA_OCR_MODEL=tesseract")
	m.must(m.setUpSight(t.Context()))
	m.must(os.Remove(m.bin + "/tesseract.runs"))
	s, changed := sightOn(m.client), stripes()
	changed.Pix[0]++
	for _, img := range []image.Image{stripes(), changed, stripes()} {
		lines, err := s.Read(t.Context(), m.Caller, img)
		if m.must(err); lines[0].Words[0].Text != "tesseract" {
			t.Errorf("a caller's change has reached the next: %+v", lines)
		}
		lines[0].Words[0].Text = ""
	}
	if runs, _ := os.ReadFile(m.bin + "/tesseract.runs"); len(runs) != 2 {
		t.Errorf("%d runs for two pictures", len(runs))
	}
	_, err := s.Embed(t.Context(), m.Caller, []string{"a"})
	m.must(err)
	got, err := s.Embed(t.Context(), m.Caller, []string{"bb", "a", "ccc", "bb"})
	if want := [][]float32{{2, 2}, {1, 1}, {3, 2}, {2, 2}}; err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOnlyRecentValuesStay(t *testing.T) {
	var r recent[int, int]
	for i := range 100 {
		r.put(i, i, 8)
		r.get(0)
	}
	_, used := r.get(0)
	if _, unused := r.get(1); !used || unused || len(r.young)+len(r.old) > 8 {
		t.Errorf("it holds %v and %v", r.young, r.old)
	}
}

func TestATesseractThatATaskCouldHavePlantedNeverRuns(t *testing.T) {
	m, _ := seeingMachine(t)
	var err error
	m.Project.Root, err = filepath.EvalSymlinks(m.bin)
	m.must(err)
	m.Environ = append(m.Environ, "PATH="+m.bin+":"+t.TempDir())
	if path, err := findTesseract(t.Context(), m.Caller); err == nil {
		t.Errorf("found %s", path)
	}
	if checkOCRLanguage("../../eng") == nil || checkOCRLanguage("eng+chi_sim") != nil {
		t.Error("a language is a name, and no path")
	}
}
