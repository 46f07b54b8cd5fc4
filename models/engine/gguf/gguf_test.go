package gguf

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/models/engine/gguf/gguftest"
)

func write(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.gguf")
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadGivesTheShape(t *testing.T) {
	h, err := Read(write(t, gguftest.File("llama", "data")))
	if err != nil || h.Architecture() != "llama" || h.MaxWindow() != 8192 || h.CachePerToken() != 196608 || h.Parameters != 2.048e9 {
		t.Errorf("Read = %+v, %v; cache per token %d", h, err, h.CachePerToken())
	}
}

func TestEveryCutOfTheHeaderIsAnError(t *testing.T) {
	whole := gguftest.File("llama", "")
	h, _ := Read(write(t, whole))
	for n := int64(0); n < h.end; n += 3 {
		if _, err := Read(write(t, whole[:n])); err == nil {
			t.Errorf("a header cut at %d was accepted", n)
		}
	}
	if _, err := Read(write(t, append(whole[:8:8], strings.Repeat("\xff", 64)...))); err == nil {
		t.Error("impossible counts were accepted")
	}
}

func TestCopyWithKeepsTheTensorsAligned(t *testing.T) {
	const key, data = "tokenizer.ggml.pre", "TENSORS"
	source := write(t, gguftest.File("llama", data))
	for length := range 40 {
		value, target := strings.Repeat("x", length), source+".copy"
		if err := CopyWith(source, target, key, value); err != nil {
			t.Fatal(err)
		}
		h, err := Read(target)
		content, _ := os.ReadFile(target)
		if err != nil || h.Text[key] != value || string(content[(h.end+31)/32*32:]) != data {
			t.Fatalf("with a value of %d bytes: %v, %q", length, err, content)
		}
	}
}

func TestShards(t *testing.T) {
	if got := Shards("Q4/m-00002-of-00002.gguf"); !slices.Equal(got, []string{"Q4/m-00001-of-00002.gguf", "Q4/m-00002-of-00002.gguf"}) {
		t.Errorf("Shards = %q", got)
	}
	if got := Shards("m.gguf"); !slices.Equal(got, []string{"m.gguf"}) {
		t.Errorf("Shards = %q", got)
	}
}
