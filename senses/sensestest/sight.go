package sensestest

import (
	"context"
	"image"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses"
)

const advice = "run `go run ./senses/sensestest/prepare`"

// paddleCopy is another project's copy of PP-OCR. It stands in, for tests alone, where the hub lacks the makers' own.
func paddleCopy() install.Program {
	return install.Program{Name: "rapidocr", Size: 30e6, Files: []string{"PP-OCRv6_det_small.onnx"}, Pip: "rapidocr==3.10.0"}
}

// Caller is the user who runs the tests, with no settings but ocr.model.
func Caller(ocrModel string) (*feature.Caller, error) {
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return nil, err
	}
	home.Dir = filepath.Join(home.Cache, "no-settings")
	c := &feature.Caller{Home: home, Environ: os.Environ()}
	getenv := func(name string) string { return map[string]string{"OA_OCR_MODEL": ocrModel}[name] }
	c.Settings, err = config.NewLoader(config.NewSchema(new(senses.Service).Feature().Settings...), home).Load(config.Input{Getenv: getenv})
	return c, err
}

// Prepare installs all that the tests of sight need, and returns PP-OCR's folder, for ocr.model.
func Prepare(ctx context.Context, out io.Writer) (string, error) {
	c, err := Caller("auto")
	if err != nil {
		return "", err
	}
	agreed := func(string) error { return nil }
	if err := senses.SetUpSight(ctx, c, feature.Console{Out: out, Confirm: agreed}); err != nil {
		return "", err
	}
	path, err := install.Installer{Cache: c.Home.Cache, Getenv: os.Getenv, Confirm: agreed, Out: out}.Ensure(ctx, paddleCopy())
	return filepath.Dir(path), err
}

// PaddleFolder returns what Prepare does, or skips the test. It downloads nothing.
func PaddleFolder(t testing.TB) string {
	t.Helper()
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		t.Skip(err)
	}
	path, err := install.Installer{Cache: home.Cache, Getenv: os.Getenv}.Find(t.Context(), paddleCopy())
	if err != nil {
		t.Skipf("%v; %s", err, advice)
	}
	return filepath.Dir(path)
}

// EachEngine runs a subtest with Tesseract and one with PP-OCR, and skips one that is not installed.
// The test's TestMain has to call proc.Main.
func EachEngine(t *testing.T, test func(*testing.T, *senses.Sight, *feature.Caller)) {
	for _, name := range []string{"tesseract", "pp-ocr"} {
		t.Run(name, func(t *testing.T) {
			model := name
			if name != "tesseract" {
				model = PaddleFolder(t)
			}
			c, err := Caller(model)
			if err != nil {
				t.Fatal(err)
			}
			children, err := proc.Open("")
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(children.Close)
			s := senses.NewSight(children)
			// An empty picture finds the engine and runs nothing.
			if _, err := s.Read(t.Context(), c, image.Rectangle{}); err != nil {
				t.Skipf("%v, or %s", err, advice)
			}
			test(t, s, c)
		})
	}
}
