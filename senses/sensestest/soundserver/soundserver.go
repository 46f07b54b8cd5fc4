// Package soundserver runs a private PulseAudio whose devices lead nowhere, so that tests and
// benchmarks play and record for real and never touch the machine's own sound.
//
// Each device is a sink NAME that can be played to, and a source NAME.monitor that hears it.
package soundserver

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// The devices that a server starts with. Speaker is the default output, and Microphone's monitor the default input.
const (
	Speaker    = "speaker"
	Microphone = "microphone"
)

// Rate is that of the mono samples that Play takes and Record gives.
const Rate = 16000

// ErrMissing means that the programs are not installed.
var ErrMissing = errors.New("pulseaudio, pulseaudio-utils and libasound2-plugins are not all installed")

// A Server is one running PulseAudio.
type Server struct {
	dir     string
	daemon  *exec.Cmd
	modules map[string]string
}

// New starts a server for the length of the test, or skips the test.
func New(t testing.TB) *Server {
	t.Helper()
	s, err := Start()
	if errors.Is(err, ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// Use points the test's own process at the server.
func (s *Server) Use(t testing.TB) {
	for _, entry := range s.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// Environ is the variables that point a program at this server and hide all other devices.
func (s *Server) Environ() []string {
	return []string{
		"PULSE_SERVER=unix:" + filepath.Join(s.dir, "socket"), "PULSE_SINK=@DEFAULT_SINK@", "PULSE_SOURCE=@DEFAULT_SOURCE@",
		"PULSE_COOKIE=" + filepath.Join(s.dir, "cookie"), "ALSA_CONFIG_PATH=" + filepath.Join(s.dir, "alsa.conf"),
		"JACK_DEFAULT_SERVER=" + filepath.Base(s.dir), "JACK_NO_START_SERVER=1",
	}
}

// Start starts a server, which the caller closes.
func Start() (*Server, error) {
	plugins, _ := filepath.Glob("/usr/lib*/*/alsa-lib/libasound_module_pcm_pulse.so")
	flat, _ := filepath.Glob("/usr/lib*/alsa-lib/libasound_module_pcm_pulse.so")
	for _, program := range []string{"pulseaudio", "pactl", "pacat"} {
		if _, err := exec.LookPath(program); err != nil || len(plugins)+len(flat) == 0 {
			return nil, ErrMissing
		}
	}
	// A test's own folder may be too long for a socket's name.
	dir, err := os.MkdirTemp("", "oa-sound-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir}
	err = os.WriteFile(filepath.Join(dir, "alsa.conf"), []byte("pcm.default { type pulse }\npcm.pulse { type pulse }\n"), 0o600)
	if err == nil {
		err = s.Restart()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Restart starts the server anew at the same address, with its first two devices.
func (s *Server) Restart() error {
	s.Kill()
	socket := filepath.Join(s.dir, "socket")
	_ = os.Remove(socket)
	var log bytes.Buffer
	daemon := exec.Command("pulseaudio", "-n", "--daemonize=no", "--use-pid-file=no", "--exit-idle-time=120", "--disable-shm", "--realtime=no",
		"--log-target=stderr", "-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket)
	daemon.Env = []string{"HOME=" + s.dir, "XDG_RUNTIME_DIR=" + s.dir, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(s.dir, "no-bus")}
	daemon.Stderr = &log
	if err := daemon.Start(); err != nil {
		return err
	}
	s.daemon, s.modules = daemon, map[string]string{}
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if _, err := s.control("info"); err == nil {
			break
		} else if time.Now().After(deadline) {
			s.Kill()
			return fmt.Errorf("pulseaudio did not start: %w: %s", err, &log)
		}
	}
	err := errors.Join(s.Plug(Speaker, 48000, 2), s.Plug(Microphone, 48000, 2))
	_, sinkErr := s.control("set-default-sink", Speaker)
	_, sourceErr := s.control("set-default-source", Microphone+".monitor")
	return errors.Join(err, sinkErr, sourceErr)
}

// Kill ends the server as a crash would.
func (s *Server) Kill() {
	if s.daemon != nil {
		_ = s.daemon.Process.Kill()
		_ = s.daemon.Wait()
		s.daemon = nil
	}
}

// Close ends the server and removes its files.
func (s *Server) Close() {
	s.Kill()
	_ = os.RemoveAll(s.dir)
}

// Plug adds a device.
func (s *Server) Plug(name string, rate, channels int) (err error) {
	s.modules[name], err = s.control("load-module", "module-null-sink", "norewinds=1", "sink_name="+name,
		"sink_properties=device.description=Virtual-"+name, fmt.Sprint("rate=", rate), fmt.Sprint("channels=", channels))
	return err
}

// Unplug removes a device.
func (s *Server) Unplug(name string) error {
	_, err := s.control("unload-module", s.modules[name])
	return err
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(s.Environ(), "HOME="+s.dir)
	return cmd
}

func (s *Server) control(args ...string) (string, error) {
	out, err := s.command(context.Background(), "pactl", args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("pactl %s: %w: %s", args[0], err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *Server) pacat(ctx context.Context, args ...string) *exec.Cmd {
	return s.command(ctx, "pacat", append(args, "--raw", "--format=float32le", "--channels=1", fmt.Sprint("--rate=", Rate))...)
}

// Play makes a sound at a device, in real time, and returns when it is over.
func (s *Server) Play(ctx context.Context, device string, samples []float32) error {
	data, _ := binary.Append(nil, binary.LittleEndian, samples)
	cmd := s.pacat(ctx, "--playback", "--device="+device)
	cmd.Stdin = bytes.NewReader(data)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("pacat: %w: %s", err, out)
	}
	return nil
}

// A Recording is what a device has played since Record returned, the silence included.
type Recording struct {
	stop context.CancelFunc
	done chan struct{}

	mu      sync.Mutex
	samples []float32
}

// Record listens at a device, with about 10 ms of delay, until Stop.
func (s *Server) Record(ctx context.Context, device string) (*Recording, error) {
	ctx, stop := context.WithCancel(ctx)
	r := &Recording{stop: stop, done: make(chan struct{})}
	cmd := s.pacat(ctx, "--record", "--latency-msec=10", "--device="+device+".monitor")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stop()
		return nil, err
	}
	go func() {
		defer close(r.done)
		r.collect(out)
		_ = cmd.Wait()
	}()
	if err := r.Until(ctx, func(samples []float32) bool { return len(samples) > 0 }); err != nil {
		r.Stop()
		return nil, err
	}
	return r, nil
}

func (r *Recording) collect(from io.Reader) {
	for block := make([]float32, Rate/200); binary.Read(from, binary.LittleEndian, block) == nil; {
		r.mu.Lock()
		r.samples = append(r.samples, block...)
		r.mu.Unlock()
	}
}

// Samples returns the recording so far.
func (r *Recording) Samples() []float32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.samples
}

// Until returns once the recording so far satisfies reached, and gives up after two minutes.
func (r *Recording) Until(ctx context.Context, reached func(samples []float32) bool) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for !reached(r.Samples()) {
		select {
		case <-r.done:
			return errors.New("the recording has ended")
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends the recording and returns it.
func (r *Recording) Stop() []float32 {
	r.stop()
	<-r.done
	return r.samples
}

// Sounding returns the part of samples from the first that can be heard to the last; both are 0 for silence.
func Sounding(samples []float32) (start, end int) {
	for i, sample := range samples {
		if max(sample, -sample) > 0.01 {
			if end == 0 {
				start = i
			}
			end = i + 1
		}
	}
	return start, end
}
