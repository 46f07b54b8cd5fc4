package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/models/hardware"
)

func TestTheBuildFollowsTheGPU(t *testing.T) {
	for gpu, want := range map[hardware.Vendor]string{"": "ollama=*=cpu*", hardware.NVIDIA: "ollama=*=cuda*", hardware.Apple: "ollama", hardware.AMD: ""} {
		if got := Ollama.Program(gpu, "").Conda; got != want {
			t.Errorf("GPU %q takes %q, want %q", gpu, got, want)
		}
	}
	if got := ollamaArchive("linux", "amd64", hardware.AMD, "").Files; !slices.Equal(got, []string{"ollama-linux-amd64.tar.zst", "ollama-linux-amd64-rocm.tar.zst"}) {
		t.Errorf("AMD takes %q", got)
	}
}

func TestLlamaGetsOnlyFlagsThatItKnows(t *testing.T) {
	l := Launch{Window: 4096, Machine: hardware.Machine{VRAM: 8 << 30}}
	old := strings.Join(llamaArgs(l, []string{"--jinja", "--n-gpu-layers"}), " ")
	recent := strings.Join(llamaArgs(l, []string{"--jinja", "--n-gpu-layers", "--fit", "--offline"}), " ")
	if !strings.HasSuffix(old, "--jinja --n-gpu-layers 999") || !strings.HasSuffix(recent, "--jinja --offline") {
		t.Errorf("old: %s\nrecent: %s", old, recent)
	}
}

func TestPreTokenizer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokenizer.json")
	for want, pre := range map[string]string{
		"smollm": `{"type":"Sequence","pretokenizers":[{"type":"Digits","individual_digits":true},{"type":"ByteLevel","use_regex":true}]}`,
		"gpt-2":  `{"type":"ByteLevel"}`,
		"":       `{"type":"Sequence","pretokenizers":[{"type":"Split"},{"type":"ByteLevel","use_regex":false}]}`,
	} {
		err := os.WriteFile(path, []byte(`{"pre_tokenizer":`+pre+`}`), 0o644)
		if got := preTokenizer([]Input{{Path: path}}); err != nil || got != want {
			t.Errorf("got %q, want %q (%v)", got, want, err)
		}
	}
}

func TestF27TheLogIsBounded(t *testing.T) {
	dir := t.TempDir()
	log := boundedLog{filepath.Join(dir, "engine.log"), 100}
	for range 100 {
		_, _ = log.Write([]byte("a line of the log\n"))
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > 100 {
			t.Errorf("%s has %d bytes", entry.Name(), info.Size())
		}
	}
	if len(entries) != 2 {
		t.Errorf("files = %v", entries)
	}
}
