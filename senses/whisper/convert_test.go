package whisper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func graphFolders(dir string) []string {
	found, _ := filepath.Glob(filepath.Join(dir, graphsPrefix+"*"))
	return found
}

func TestGraphsAreWrittenOnceForEachSetOfWeights(t *testing.T) {
	dir := toyFolder(t)
	if err := os.Mkdir(filepath.Join(dir, graphsPrefix+"v0-abandoned.part"), 0o755); err != nil {
		t.Fatal(err)
	}
	open := func() {
		if _, _, _, err := prepare(dir, false); err != nil {
			t.Error(err)
		}
	}
	var together sync.WaitGroup
	together.Go(open)
	together.Go(open)
	together.Wait()
	first := graphFolders(dir)
	if len(first) != 1 {
		t.Fatalf("graphs = %q", first)
	}
	write(t, first[0], "mark", nil)
	if open(); !exists(filepath.Join(first[0], "mark")) {
		t.Error("the graphs were written again")
	}
	if err := os.Chtimes(filepath.Join(dir, "model.safetensors"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if open(); len(graphFolders(dir)) != 1 || slices.Equal(graphFolders(dir), first) {
		t.Errorf("after new weights, graphs = %q", graphFolders(dir))
	}
}

func TestABadFolderIsExplainedAndGetsNoGraphs(t *testing.T) {
	deeper, headless := toy, toy
	deeper.DecoderLayers, headless.EncoderHeads = 2, 0
	for _, test := range []struct{ file, content, want string }{
		{"config.json", `{"model_type": "llama"}`, `"llama", not Whisper`},
		{"config.json", `{"model_`, "config.json is damaged"},
		{"config.json", string(marshal(t, headless)), "sizes that no Whisper has"},
		{"config.json", string(marshal(t, deeper)), "lack model.decoder.layers.1."},
		{"tokenizer.json", `{}`, "tokenizer is not"},
		{"model.safetensors", "<html>", "not a safetensors file"},
	} {
		dir := toyFolder(t)
		write(t, dir, test.file, []byte(test.content))
		if _, _, _, err := prepare(dir, false); err == nil || !strings.Contains(err.Error(), test.want) || graphFolders(dir) != nil {
			t.Errorf("got %v and %q, want %q", err, graphFolders(dir), test.want)
		}
	}
}
