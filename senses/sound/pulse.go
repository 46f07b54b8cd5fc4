package sound

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// PortAudio sees PulseAudio, and PipeWire in its place, as one ALSA device of this name.
// The headsets and cards behind it are known only to the server, which pactl asks.
const pulseCard = "pulse"

func pactl(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "pactl", args...)
	// The headings have to be English, and the descriptions whole.
	cmd.Env = append(os.Environ(), "LC_ALL=C.UTF-8", "LANGUAGE=C")
	out, err := cmd.Output()
	return string(out), err
}

func pulseKind(input bool) string {
	if input {
		return "source"
	}
	return "sink"
}

// pulseDevices returns none where there is no server or no pactl.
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
	return devices
}

// route makes the next stream to the server go to d. It returns what undoes that.
func (d Device) route() (restore func()) {
	if d.serial == "" {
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
