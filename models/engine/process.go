package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/hardware"
)

// A Launch says how to run an engine.
type Launch struct {
	Engine Engine
	// Home stands in for the user's home folder, and holds the log.
	Home string
	// Model is the name that requests use.
	Model string
	// Store is Ollama's models folder.
	Store string
	// Weights, Projector, Window and Machine are for llama.cpp, which loads one GGUF file as it starts.
	Weights string
	// Projector, unless "", is the second file, with which it sees.
	Projector string
	Window    int
	Machine   hardware.Machine
	// Getenv gives the few variables that an engine inherits; Env adds to them.
	Getenv func(string) string
	Env    []string
	// Port and Key keep an earlier run's address, if that port is free. Zero values take new ones.
	Port int
	Key  string
}

// A Process is a running engine.
type Process struct {
	URL  string
	Port int
	// Key is "" for Ollama, which takes none.
	Key string

	launch Launch
	child  *proc.Child
	tail   *proc.Tail
	http   *http.Client
}

// startLimit allows for llama.cpp reading a large model from a slow disk.
const startLimit = 10 * time.Minute

// Start runs an engine and waits until it answers. ctx bounds only the wait.
func Start(ctx context.Context, children *proc.Manager, l Launch) (*Process, error) {
	var err error
	if l.Port, err = freePort(l.Port); err != nil {
		return nil, fmt.Errorf("find a port for %s: %w", l.Engine.Kind, err)
	}
	if err := os.MkdirAll(l.Home, 0o700); err != nil {
		return nil, err
	}
	address := "127.0.0.1:" + strconv.Itoa(l.Port)
	p := &Process{
		URL: "http://" + address, Port: l.Port, launch: l, tail: &proc.Tail{Size: 2000},
		http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
	cmd := exec.Command(l.Engine.Path, "serve")
	cmd.Dir, cmd.Env = l.Home, cleanEnv(l.Getenv, l.Home)
	health := "/api/version"
	if l.Engine.Kind == LlamaCpp {
		flags, err := llamaFlags(ctx, l.Engine.Path)
		if err != nil {
			return nil, err
		}
		// In the environment, the key is hidden from other users' process lists.
		p.Key, health = cmp.Or(l.Key, rand.Text()), "/health"
		cmd.Args, cmd.Env = append(cmd.Args[:1], llamaArgs(l, flags)...), append(cmd.Env, "LLAMA_API_KEY="+p.Key)
	} else {
		// Another daemon may share the store, so this one must not prune it.
		cmd.Env = append(cmd.Env, "OLLAMA_HOST="+address, "OLLAMA_MODELS="+l.Store, "OLLAMA_NO_CLOUD=1", "OLLAMA_NOPRUNE=1",
			"OLLAMA_NUM_PARALLEL=1", "OLLAMA_MAX_LOADED_MODELS=1", "OLLAMA_KEEP_ALIVE=-1")
		if l.Window > 0 {
			cmd.Env = append(cmd.Env, "OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(l.Window))
		}
	}
	cmd.Env = append(cmd.Env, l.Env...)
	output := io.MultiWriter(p.tail, boundedLog{filepath.Join(l.Home, string(l.Engine.Kind)+".log"), 1 << 20})
	cmd.Stdout, cmd.Stderr = output, output
	if p.child, err = children.Start(cmd); err != nil {
		return nil, fmt.Errorf("start %s: %w", l.Engine.Path, err)
	}
	if err := p.await(ctx, health); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Process) await(ctx context.Context, route string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, errSlowStart)
	defer cancel()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-p.Done():
			return p.Err()
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), errSlowStart) {
				return fmt.Errorf("%s %w: %s", p.launch.Engine.Kind, errSlowStart, p.tail)
			}
			return ctx.Err()
		case <-time.After(pause):
		}
		probe, done := context.WithTimeout(ctx, 2*time.Second)
		_, err := p.call(probe, route, nil)
		done()
		if err == nil {
			return nil
		}
	}
}

var errSlowStart = errors.New("did not answer in time")

// Done is closed when the engine has ended.
func (p *Process) Done() <-chan struct{} { return p.child.Done() }

// Err is nil while the engine runs. Afterwards it says how it ended, with its last output.
func (p *Process) Err() error {
	select {
	case <-p.Done():
		return fmt.Errorf("%s ended (%w): %s", p.launch.Engine.Kind, cmp.Or(p.child.Wait(), errors.New("exit status 0")), p.tail)
	default:
		return nil
	}
}

// Pid is the engine's process id.
func (p *Process) Pid() int { return p.child.Pid() }

// Stop ends the engine and its descendants.
func (p *Process) Stop() { p.child.Stop(3 * time.Second) }

func freePort(preferred int) (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(preferred))
	if err != nil && preferred != 0 {
		return freePort(0)
	} else if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// A boundedLog appends to a file and keeps one older generation. It opens the file for
// each write, so that daemons can share it, and never fails: a full disk must not stop the engine.
type boundedLog struct {
	path  string
	limit int64
}

func (l boundedLog) Write(data []byte) (int, error) {
	if info, err := os.Stat(l.path); err == nil && info.Size()+int64(len(data)) > l.limit {
		_ = os.Rename(l.path, l.path+".1")
	}
	if f, err := os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err == nil {
		_, _ = f.Write(data)
		_ = f.Close()
	}
	return len(data), nil
}
