//go:build cgo

package sound

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

// The devices' own buffers carry sound across the moments in which a busy machine does not run this process.
// Neither delays anything: sound is read as it arrives, and what the speaker holds is dropped when it is cut.
const (
	inputBuffer  = 500 * time.Millisecond
	outputBuffer = 200 * time.Millisecond
)

// Devices lists the speakers and microphones. Having none is an error.
func Devices() ([]Device, error) {
	library.Lock()
	defer library.Unlock()
	if err := initialise(); err != nil {
		return nil, err
	}
	defer terminate()
	devices := slices.Concat(list(false, true), list(true, true))
	if len(devices) == 0 {
		return nil, fmt.Errorf("there is no sound device; %s", repair())
	}
	return devices, nil
}

// OpenMicrophone records until ctx ends or it is closed. The name is a device's, or a part of one, or "" for the default.
// notify, which may be nil, gets a sentence for the user when the device goes or comes back, or sound is dropped.
func OpenMicrophone(ctx context.Context, name string, notify func(string)) (*Microphone, error) {
	return newMicrophone(ctx, func() (stream, error) { return started(open(name, true)) }, notify)
}

func started(s stream, err error) (stream, error) {
	if err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		s.close()
		return nil, fmt.Errorf("start the microphone: %w; %s", err, repair())
	}
	return s, nil
}

// OpenSpeaker opens a device, named as for OpenMicrophone, for sound of the given rate.
func OpenSpeaker(name string, rate int) (*Speaker, error) {
	return newSpeaker(func() (stream, error) { return open(name, false) }, rate)
}

func list(input, askServer bool) (devices []Device) {
	for _, d := range cards(input) {
		if devices = append(devices, d); askServer && d.Name == pulseCard {
			devices = append(devices, pulseDevices(d.card, input)...)
		}
	}
	return devices
}

// A portStream is a port that keeps the library open, and notices when the sound server loses its device.
type portStream struct {
	port
	gone         atomic.Bool
	stopWatching context.CancelFunc
}

func open(name string, input bool) (stream, error) {
	return openFound(func() (Device, error) { return choose(list(input, name != ""), name, input) })
}

// openFound calls find while the library is open.
func openFound(find func() (Device, error)) (stream, error) {
	library.Lock()
	defer library.Unlock()
	if err := initialise(); err != nil {
		return nil, err
	}
	s := new(portStream)
	d, err := find()
	if err == nil {
		s.port, err = connect(d)
	}
	if err != nil {
		terminate()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stopWatching = stop
	if d.serial != "" {
		go func() { s.gone.Store(watch(ctx, d.unplugged)) }()
	}
	return s, nil
}

// connect takes the card at its own rate, which it cannot refuse, and in stereo, since a microphone may be wired to either side.
func connect(d Device) (p port, err error) {
	defer d.route()()
	buffer := outputBuffer
	if d.Input {
		buffer = inputBuffer
	}
	rate, most := formatOf(d.card, d.Input)
	if d.rate != 0 {
		rate, most = d.rate, 1
	}
	for _, channels := range slices.Compact([]int{min(2, most), most}) {
		if p, err = openPort(d, rate, channels, buffer); err == nil {
			return p, nil
		}
	}
	return p, fmt.Errorf("open the %s %q: %w; close the program that holds it, or choose another", kind(d.Input), d.Name, err)
}

func (s *portStream) ready() (int, error) {
	if s.gone.Load() {
		return 0, errUnplugged
	}
	return s.port.ready()
}

func (s *portStream) close() {
	s.stopWatching()
	library.Lock()
	defer library.Unlock()
	s.port.close()
	terminate()
}
