package main

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

const (
	opencodeVersion = "1.18.33"
	opencodeName    = "opencode " + opencodeVersion
)

//go:embed opencode.json
var opencodeConfig string

// opencodePlugin makes opencode take its plugin package as installed. No setting stops it from fetching that.
const opencodePlugin = `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`

// installOpencode returns the makers' own program, which their install script would only link into place.
func (b *bench) installOpencode(ctx context.Context) (string, error) {
	if _, err := exec.LookPath("rg"); err != nil {
		return "", errors.New("opencode would download ripgrep; install it, or pass --no-peer")
	}
	prefix, err := b.npmInstall(ctx, "opencode-"+opencodeVersion, "opencode-ai@"+opencodeVersion)
	if err != nil {
		return "", err
	}
	platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	program := filepath.Join(prefix, "node_modules", "opencode-"+platform, "bin", "opencode")
	return exec.LookPath(program)
}

// runOpencode has opencode make the calls in dir, from an empty home, and returns the closed server.
func (b *bench) runOpencode(ctx context.Context, dir string, calls []call) (*scripted, error) {
	program, err := b.installOpencode(ctx)
	if err != nil {
		return nil, err
	}
	server, err := startScripted(dialect{"read", "edit", "bash", "filePath", "oldString", "newString"}, calls)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	home, err := os.MkdirTemp(b.work, "opencode-")
	if err == nil {
		err = files{
			"opencode.json":      strings.Replace(opencodeConfig, "SERVER", server.URL, 1),
			"package-lock.json":  opencodePlugin,
			"node_modules/.keep": "",
		}.write(filepath.Join(home, ".config", "opencode"))
	}
	if err != nil {
		return nil, err
	}
	var stray atomic.Pointer[string]
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stray.Store(&r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()

	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "run", scriptedTask)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, opencodeEnviron(home, dir, proxy.URL), 5*time.Second
	out, err := cmd.CombinedOutput()
	if host := stray.Load(); host != nil {
		return nil, fmt.Errorf("opencode asked for %s, and was refused; its figures would include that", *host)
	}
	if err != nil {
		return nil, fmt.Errorf("opencode: %w: %s", err, bytes.TrimSpace(out[max(0, len(out)-1000):]))
	}
	return server, nil
}

// opencodeEnviron holds none of the user's keys or settings.
func opencodeEnviron(home, dir, proxy string) []string {
	environ := []string{
		"HOME=" + home, "TMPDIR=" + home, "PWD=" + dir, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash", "OPENCODE_PURE=1", "DO_NOT_TRACK=1",
		"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy, "NO_PROXY=127.0.0.1", "npm_config_registry=" + proxy,
	}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE", "EXTERNAL_SKILLS"} {
		environ = append(environ, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return environ
}
