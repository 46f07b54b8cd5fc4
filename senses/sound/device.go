package sound

import (
	"fmt"
	"runtime"
	"strings"
)

// A Device is a microphone or a speaker. A card that is both is listed twice.
type Device struct {
	Name string
	// Description is the sound server's name for people, where it has one.
	Description string
	Input       bool
	Default     bool

	// card is the index of PortAudio's device.
	card int
	// serial is set for a device of the sound server, and changes when it is plugged in again.
	serial string
	// rate is set for an end of an echo canceller, which takes mono at any rate.
	rate int
}

func kind(input bool) string {
	if input {
		return "microphone"
	}
	return "speaker"
}

// choose takes the default for "", else the device of that name, else the only one with that in its name or description.
func choose(devices []Device, name string, input bool) (Device, error) {
	var all, near []Device
	for _, d := range devices {
		if d.Input != input {
			continue
		}
		if name == "" && d.Default || name != "" && (strings.EqualFold(d.Name, name) || strings.EqualFold(d.Description, name)) {
			return d, nil
		}
		if strings.Contains(strings.ToLower(d.Name+"\n"+d.Description), strings.ToLower(name)) {
			near = append(near, d)
		}
		all = append(all, d)
	}
	switch {
	case len(all) == 0:
		return Device{}, fmt.Errorf("there is no %s; %s", kind(input), repair())
	case len(near) == 1, name == "":
		return near[0], nil
	case len(near) == 0:
		return Device{}, fmt.Errorf("there is no %s named %q; plug it in, or choose one of %s", kind(input), name, names(all))
	}
	return Device{}, fmt.Errorf("%q fits more than one %s; choose one of %s", name, kind(input), names(near))
}

func names(devices []Device) string {
	quoted := make([]string, len(devices))
	for i, d := range devices {
		quoted[i] = fmt.Sprintf("%q", d.Name)
	}
	return strings.Join(quoted, ", ")
}

func repair() string {
	if runtime.GOOS == "linux" {
		return "plug one in, check that PipeWire or PulseAudio runs (`pactl info`), and install ALSA's plug-in for it (pipewire-alsa or libasound2-plugins)"
	}
	return "plug one in, and check that the system's sound and privacy settings let this terminal use it"
}
