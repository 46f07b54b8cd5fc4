// Package engine finds, installs and runs the programs that serve a model:
// Ollama and llama.cpp's llama-server. An engine that it starts listens on
// loopback only, sees none of the user's secrets or settings, and ends with oa.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/models/hardware"
)

// A Kind is an engine, named as in the settings.
type Kind string

// The engines.
const (
	Ollama   Kind = "ollama"
	LlamaCpp Kind = "llamacpp"
)

// An Engine is an installed engine.
type Engine struct {
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
}

// oldestOllama is the oldest that is expected to load the catalog's small models from a plain GGUF file.
const oldestOllama = "0.18.0"

const ollamaReleases = "https://github.com/ollama/ollama/releases/latest/download"

// Program describes the engine's build for a GPU, or for none. archiveURL, unless "", replaces the address of Ollama's releases.
func (k Kind) Program(gpu hardware.Vendor, archiveURL string) install.Program {
	build := "=*=cpu*"
	switch gpu {
	case hardware.NVIDIA:
		build = "=*=cuda*"
	case hardware.Apple:
		build = "" // Its only builds use Metal.
	}
	if k == LlamaCpp {
		// Its releases come with no hash file, so it has no archive.
		p := install.Program{
			Name: "llama.cpp", Commands: []string{"llama-server"}, Dirs: []string{`${LOCALAPPDATA}\Microsoft\WinGet\Links`}, Size: 200e6,
			Conda: "llama.cpp" + build, Apt: "llama.cpp", Dnf: "llama-cpp", Brew: "llama.cpp", Winget: "ggml.llamacpp",
			Check: func(ctx context.Context, path string) error { _, err := llamaFlags(ctx, path); return err },
		}
		switch gpu {
		case hardware.NVIDIA:
			p.Size = 1e9
		case hardware.AMD:
			p.Conda = "llama.cpp=*=vulkan*"
		}
		return p
	}
	p := install.Program{
		Name: "ollama", Dirs: []string{`${LOCALAPPDATA}\Programs\Ollama`}, Size: 30e6,
		Conda: "ollama" + build, Dnf: "ollama", Pacman: "ollama", Brew: "ollama", Winget: "Ollama.Ollama",
		Archive: ollamaArchive(runtime.GOOS, runtime.GOARCH, gpu, cmp.Or(archiveURL, ollamaReleases)),
		Check:   func(ctx context.Context, path string) error { return RequireOllama(ctx, path, oldestOllama) },
	}
	switch gpu {
	case hardware.NVIDIA:
		p.Size, p.Pacman, p.Dnf = 1.5e9, "ollama-cuda", ""
	case hardware.AMD:
		p.Size, p.Pacman, p.Conda = 2e9, "ollama-rocm", ""
	}
	return p
}

func ollamaArchive(system, arch string, gpu hardware.Vendor, baseURL string) *install.Archive {
	stem, suffix := "ollama-"+system+"-"+arch, ".tar.zst"
	switch system {
	case "darwin":
		stem, suffix = "ollama-darwin", ".tgz"
	case "windows":
		suffix = ".zip"
	}
	archive := &install.Archive{BaseURL: baseURL, Files: []string{stem + suffix}, Sums: "sha256sum.txt"}
	if gpu == hardware.AMD {
		archive.Files = append(archive.Files, stem+"-rocm"+suffix)
	}
	return archive
}

// RequireOllama fails unless the Ollama at path is at least the version named; "" names any.
func RequireOllama(ctx context.Context, path, least string) error {
	out, err := ask(ctx, path, "--version")
	if err != nil {
		return err
	}
	at := strings.LastIndex(out, "version is ")
	if at < 0 {
		return fmt.Errorf("%s does not name its version", path)
	}
	version, _, _ := strings.Cut(out[at+len("version is "):], "\n")
	version = strings.TrimSpace(version)
	// A build from source calls itself 0.0.0.
	if version != "0.0.0" && slices.Compare(versionNumbers(version), versionNumbers(least)) < 0 {
		return fmt.Errorf("it needs Ollama %s or later, and this is %s", least, version)
	}
	return nil
}

func versionNumbers(version string) (numbers []int) {
	release, _, _ := strings.Cut(version, "-")
	for part := range strings.SplitSeq(release, ".") {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}

// ask runs an engine to learn about it.
func ask(ctx context.Context, path, flag string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, flag)
	// With a server at its address, Ollama would give that server's version. Nothing can listen on port 0.
	cmd.Env = append(cleanEnv(os.Getenv, os.TempDir()), "OLLAMA_HOST=127.0.0.1:0")
	cmd.WaitDelay = time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %.300s", path, flag, err, out)
	}
	return string(out), nil
}

// Relevant reports whether an engine is given the variable of this name.
func Relevant(name string) bool { return slices.Contains(inherited(), name) }

// inherited names what a program needs to run and to find its GPU.
func inherited() []string {
	return []string{
		"PATH", "LD_LIBRARY_PATH", "SystemRoot", "SystemDrive", "ProgramFiles", "TEMP", "TMP",
		"CUDA_VISIBLE_DEVICES", "CUDA_PATH", "HIP_VISIBLE_DEVICES", "HIP_PATH", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION",
		"GGML_VK_VISIBLE_DEVICES", "OLLAMA_VULKAN", "OLLAMA_FLASH_ATTENTION", "OLLAMA_KV_CACHE_TYPE", "OLLAMA_GPU_OVERHEAD",
	}
}

func cleanEnv(getenv func(string) string, home string) []string {
	env := []string{"HOME=" + home, "USERPROFILE=" + home, "LOCALAPPDATA=" + home}
	for _, name := range inherited() {
		if value := getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
