package sound

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// cancellerPrefix begins the names of a canceller's devices. The owner's process id follows.
const cancellerPrefix = "oa-echo-"

// unloadScript removes a canceller when its input ends, which the death of this process also brings about.
// It goes by name, since a restarted server gives a module's number to another.
const unloadScript = `trap '' HUP INT TERM
read -r _
pactl list short modules | while read -r id rest; do
	case $rest in *"source_name=$1.in "*) pactl unload-module "$id" ;; esac
done`

// A wiring is the server's devices that a canceller stands between.
type wiring struct{ microphone, speaker Device }

// A canceller is the sound server's WebRTC echo canceller: what is played to its sink is taken out of its source.
type canceller struct {
	name   string
	keeper *exec.Cmd
	leash  io.Closer
}

func (c *canceller) end(input bool) string {
	if input {
		return c.name + ".in"
	}
	return c.name + ".out"
}

// serverDevice finds what a name means to the sound server. usual is the user's PULSE_SINK or PULSE_SOURCE.
func serverDevice(name, usual string, input bool) (Device, error) {
	if slices.Contains([]string{"", "default", pulseCard, "pipewire"}, name) {
		if name = usual; name == "" || name[0] == '@' {
			var err error
			if name, err = serverDefault(input); err != nil {
				return Device{}, fmt.Errorf("no PipeWire or PulseAudio answers pactl (%w)", err)
			}
		}
	}
	d, err := choose(pulseDevices(0, input), name, input)
	if err != nil {
		return d, fmt.Errorf("the sound server has no %s %q", kind(input), name)
	}
	return d, nil
}

func serverDefault(input bool) (string, error) {
	info, err := pactl("info")
	_, rest, _ := strings.Cut(info, map[bool]string{true: "Default Source: ", false: "Default Sink: "}[input])
	name, _, _ := strings.Cut(rest, "\n")
	return name, err
}

func loadCanceller(w wiring) (*canceller, error) {
	removeOrphans()
	c := &canceller{name: fmt.Sprintf("%s%d-%.6s", cancellerPrefix, os.Getpid(), rand.Text())}
	c.keeper = exec.Command("/bin/sh", "-c", unloadScript, "sh", c.name)
	var err error
	if c.leash, err = c.keeper.StdinPipe(); err == nil {
		err = c.keeper.Start()
	}
	if err != nil {
		return nil, err
	}
	sink, _ := serverDefault(false)
	source, _ := serverDefault(true)
	// The module's own role is "phone", which would draw other programs' calls to it.
	const properties = "'device.description=oa-echo-canceller device.intended_roles=none priority.session=0'"
	_, err = pactl("load-module", "module-echo-cancel", "source_name="+c.end(true), "sink_name="+c.end(false),
		"source_master="+strconv.Quote(w.microphone.Name), "sink_master="+strconv.Quote(w.speaker.Name),
		"source_properties="+properties, "sink_properties="+properties, "aec_method=webrtc", "rate=32000", "channels=1",
		// The plain filter is too short for a room. Gain control would turn the user's microphone up and down, and
		// Whisper does better with noise than with what suppressing it leaves.
		"aec_args='extended_filter=1 analog_gain_control=0 digital_gain_control=0 noise_suppression=0 voice_detection=0'")
	if err != nil {
		c.unload()
		return nil, fmt.Errorf("the sound server cannot load module-echo-cancel with WebRTC (%w)", err)
	}
	// Some servers are set to switch to every new device.
	for input, before := range map[bool]string{false: sink, true: source} {
		if now, _ := serverDefault(input); strings.HasPrefix(now, c.name) {
			_, _ = pactl("set-default-"+pulseKind(input), before)
		}
	}
	return c, nil
}

func (c *canceller) loaded() bool {
	sources, _ := pactl("list", "short", "sources")
	return strings.Contains(sources, "\t"+c.end(true)+"\t")
}

func (c *canceller) unload() {
	_ = c.leash.Close()
	_ = c.keeper.Wait()
}

// removeOrphans unloads the cancellers whose owners died with their keepers. One that is being
// recorded from stays, since its owner may be in a container, where process ids mean something else.
func removeOrphans() {
	modules, _ := pactl("list", "short", "modules")
	for line := range strings.Lines(modules) {
		_, rest, ours := strings.Cut(line, "source_name="+cancellerPrefix)
		rest, _, _ = strings.Cut(rest, " ")
		owner, _, _ := strings.Cut(rest, "-")
		if pid, err := strconv.Atoi(owner); ours && err == nil && !alive(pid) && !recorded(cancellerPrefix+rest) {
			_, _ = pactl("unload-module", strings.Fields(line)[0])
		}
	}
}

func recorded(source string) bool {
	sources, _ := pactl("list", "short", "sources")
	_, rest, _ := strings.Cut(sources, "\t"+source+"\t")
	line, _, _ := strings.Cut(rest, "\n")
	return strings.HasSuffix(line, "RUNNING")
}

func alive(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
