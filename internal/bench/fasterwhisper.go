package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	fasterWhisperVersion = "1.2.1"
	fasterWhisperName    = "faster-whisper " + fasterWhisperVersion
)

//go:embed fasterwhisper.py
var fasterWhisperScript string

// A fasterWhisper is the peer, with its model loaded.
type fasterWhisper struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

// installPython keeps an environment with a peer's packages in oa's cache.
func (b *bench) installPython(ctx context.Context, name string, packages ...string) (python string, err error) {
	prefix := filepath.Join(b.cache, "bench", name)
	python = filepath.Join(prefix, "bin", "python")
	finished := filepath.Join(prefix, "installed")
	if _, err := os.Stat(finished); err == nil {
		return python, nil
	}
	progress("installing %s into %s", name, prefix)
	for _, argv := range [][]string{
		{"python3", "-m", "venv", prefix},
		append([]string{python, "-m", "pip", "install", "--quiet", "--no-compile", "--only-binary", ":all:"}, packages...),
	} {
		if out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("install %s: %w: %s; pass --no-peer to go without it", name, err, out)
		}
	}
	return python, os.WriteFile(finished, nil, 0o644)
}

func (b *bench) startFasterWhisper(ctx context.Context, weights string) (*fasterWhisper, error) {
	python, err := b.installPython(ctx, "faster-whisper-"+fasterWhisperVersion, "faster-whisper=="+fasterWhisperVersion, "safetensors")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, python, "-I", "-c", fasterWhisperScript, weights, filepath.Join(b.work, "faster-whisper"))
	cmd.Env, cmd.Stderr = append(os.Environ(), "HF_HUB_OFFLINE=1", "ORT_DISABLE_TELEMETRY=1"), os.Stderr
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	return &fasterWhisper{cmd, requests, json.NewDecoder(answers)}, errors.Join(inErr, outErr, cmd.Start())
}

func (f *fasterWhisper) recognise(c clip) (text string, took time.Duration, err error) {
	var answer struct {
		Text    string
		Seconds float64
	}
	if err = json.NewEncoder(f.requests).Encode(map[string]string{"path": c.path, "language": c.language}); err == nil {
		err = f.answers.Decode(&answer)
	}
	if err != nil {
		return "", 0, fmt.Errorf("%s has ended; its own message is above: %w", fasterWhisperName, err)
	}
	return answer.Text, time.Duration(answer.Seconds * float64(time.Second)), nil
}

func (f *fasterWhisper) close() {
	_ = f.requests.Close()
	_ = f.cmd.Wait()
}
