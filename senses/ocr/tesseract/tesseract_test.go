package tesseract

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

func TestAMissingLanguageIsNamedEvenBesideOneThatLoads(t *testing.T) {
	program, err := exec.LookPath("tesseract")
	if err != nil {
		t.Skip(err)
	}
	children, err := proc.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer children.Close()
	e := Engine{Children: children, Program: program, Environ: os.Environ(), Language: "eng"}
	if err := e.Try(t.Context()); err != nil {
		t.Fatal(err)
	}
	e.Language = "eng+no_such"
	if err := e.Try(t.Context()); !errors.Is(err, ErrLanguage) || !strings.Contains(err.Error(), "tesseract-ocr-no-such") {
		t.Errorf("got %v", err)
	}
}
