package whisper

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/senses/onnx"
)

const (
	graphsPrefix = "oa-graphs-"
	encoderFile  = "encoder.onnx"
	decoderFile  = "decoder.onnx"
)

// prepare does all of opening a model that needs no runtime.
func prepare(dir string, forGPU bool) (c config, v *vocabulary, graphs string, err error) {
	if c, err = readConfig(dir); err != nil {
		return c, nil, "", err
	}
	if v, err = readVocabulary(dir, c); err != nil {
		return c, nil, "", err
	}
	c.ForGPU, c.BatchRange = forGPU, onnx.BatchRange()
	graphs, err = ensureGraphs(dir, c)
	return c, v, graphs, err
}

// ensureGraphs returns the folder of the model's graphs, and writes it if need be. Its name follows
// the graphs' version and the weights, and it appears only when it is complete.
func ensureGraphs(dir string, c config) (string, error) {
	files, err := onnx.WeightFiles(dir)
	if err != nil {
		return "", err
	}
	stamp := fmt.Append(nil, c)
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return "", err
		}
		stamp = fmt.Appendln(stamp, info.Size(), info.ModTime().UnixNano())
	}
	graphs := filepath.Join(dir, fmt.Sprintf("%sv%d-%.6x", graphsPrefix, graphVersion, sha256.Sum256(stamp)))
	if exists(graphs) {
		return graphs, nil
	}
	lock := flock.New(filepath.Join(dir, ".oa-graphs.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(graphs) {
		return graphs, nil
	}
	removeGraphs(dir)
	return graphs, writeGraphs(graphs, c, files)
}

func writeGraphs(graphs string, c config, files []string) error {
	checkpoint, err := onnx.ReadCheckpoint(files)
	if err != nil {
		return err
	}
	unfinished := graphs + ".part"
	if err := os.Mkdir(unfinished, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(unfinished)
	if err := writeGraph(filepath.Join(unfinished, encoderFile), c, checkpoint, (*builder).encoder); err != nil {
		return err
	}
	if err := writeGraph(filepath.Join(unfinished, decoderFile), c, checkpoint, (*builder).decoder); err != nil {
		return err
	}
	return errors.Join(os.Rename(unfinished, graphs), atomicfile.SyncDir(filepath.Dir(graphs)))
}

// removeGraphs frees the space of outdated and unfinished graphs. Those that are in use may have to stay.
func removeGraphs(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), graphsPrefix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
