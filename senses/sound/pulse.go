package sound

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// PortAudio sees PulseAudio, and PipeWire in its place, as one ALSA device of this name.
// The headsets and cards behind it are known only to the server, which pactl asks.
const pulseCard = "pulse"

// plugCheck is how often a sound server that does not answer is asked again.
const plugCheck = 2 * time.Second

func pactl(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	out, err := pactlCommand(ctx, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		complaint, _, _ := strings.Cut(string(failed.Stderr), "\n")
		err = errors.New(complaint)
	}
	return string(out), err
}

func pactlCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "pactl", args...)
	// The headings have to be English, and the descriptions whole.
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANGUAGE=C")
	return cmd
}

// watch returns true once stale does, or false when ctx ends. It asks whenever the server's devices or defaults may have changed.
func watch(ctx context.Context, stale func() bool) bool {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	changed := make(chan struct{}, 1)
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	go func() {
		for again := true; again; again = subscribe(ctx, signal) && sleep(ctx, plugCheck) {
			// Nothing tells when a subscription has begun, and what happens before is not reported.
			time.AfterFunc(plugCheck, signal)
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-changed:
			if stale() {
				return ctx.Err() == nil
			}
		}
	}
}

// subscribe lasts as long as the server does, and reports whether there is a pactl.
func subscribe(ctx context.Context, changed func()) bool {
	cmd := pactlCommand(ctx, "subscribe")
	events, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return false
	}
	for lines := bufio.NewScanner(events); lines.Scan(); {
		event := lines.Text()
		device := strings.Contains(event, " on sink #") || strings.Contains(event, " on source #")
		if device && !strings.Contains(event, "'change'") || strings.Contains(event, " on server") {
			changed()
		}
	}
	_ = cmd.Wait()
	return true
}

func pulseKind(input bool) string {
	if input {
		return "source"
	}
	return "sink"
}

// pulseDevices returns none where there is no server or no pactl. It leaves out oa's own echo cancellers.
func pulseDevices(card int, input bool) (devices []Device) {
	listing, _ := pactl("list", pulseKind(input)+"s")
	for line := range strings.Lines(listing) {
		line = strings.TrimRight(line, "\n")
		if _, serial, ok := strings.Cut(line, " #"); ok && line[0] != '\t' {
			devices = append(devices, Device{Input: input, card: card, serial: serial})
		} else if name, ok := strings.CutPrefix(line, "\tName: "); ok && devices != nil {
			devices[len(devices)-1].Name = name
		} else if description, ok := strings.CutPrefix(line, "\tDescription: "); ok && devices != nil {
			devices[len(devices)-1].Description = description
		}
	}
	return slices.DeleteFunc(devices, func(d Device) bool { return strings.HasPrefix(d.Name, cancellerPrefix) })
}

// route makes the next stream to the server go to d. It returns what undoes that.
func (d Device) route() (restore func()) {
	if d.serial == "" && d.rate == 0 {
		return func() {}
	}
	variable := "PULSE_" + strings.ToUpper(pulseKind(d.Input))
	before, set := os.LookupEnv(variable)
	if _ = os.Setenv(variable, d.Name); !set {
		// The server would refuse an empty name.
		return func() { _ = os.Unsetenv(variable) }
	}
	return func() { _ = os.Setenv(variable, before) }
}

// unplugged has to ask, since the server moves a stream to another device without a word.
func (d Device) unplugged() bool {
	listing, err := pactl("list", "short", pulseKind(d.Input)+"s")
	return err == nil && !slices.ContainsFunc(strings.Split(listing, "\n"), func(line string) bool {
		return strings.HasPrefix(line, d.serial+"\t")
	})
}
