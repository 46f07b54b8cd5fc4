//go:build cgo

package sound

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gordonklaus/portaudio"
)

// The devices' own buffers carry sound across the moments in which a busy machine does not run this process.
// Neither delays anything: sound is read as it arrives, and what the speaker holds is dropped when it is cut.
const (
	inputBuffer  = 500 * time.Millisecond
	outputBuffer = 200 * time.Millisecond
	// plugCheck is how often the sound server is asked whether a named device is still there.
	plugCheck = 2 * time.Second
)

// library guards PortAudio's global state. Each user initialises it and terminates it,
// since it looks for new devices only when it starts afresh.
var library sync.Mutex

// Devices lists the speakers and microphones. Having none is an error.
func Devices() ([]Device, error) {
	library.Lock()
	defer library.Unlock()
	cards, err := initialise()
	if err != nil {
		return nil, err
	}
	defer terminate()
	devices := slices.Concat(list(cards, false, true), list(cards, true, true))
	if len(devices) == 0 {
		return nil, fmt.Errorf("there is no sound device; %s", repair())
	}
	return devices, nil
}

// OpenMicrophone records until ctx ends or it is closed. The name is a device's, or a part of one, or "" for the default.
// notify, which may be nil, gets a sentence for the user when the device goes or comes back, or sound is dropped.
func OpenMicrophone(ctx context.Context, name string, notify func(string)) (*Microphone, error) {
	return newMicrophone(ctx, func() (stream, error) {
		s, err := open(name, true)
		if err != nil {
			return nil, err
		}
		if err := s.start(); err != nil {
			s.close()
			return nil, fmt.Errorf("start the microphone: %w; %s", err, repair())
		}
		return s, nil
	}, notify)
}

// OpenSpeaker opens a device, named as for OpenMicrophone, for sound of the given rate.
func OpenSpeaker(name string, rate int) (*Speaker, error) {
	return newSpeaker(func() (stream, error) { return open(name, false) }, rate)
}

func initialise() ([]*portaudio.DeviceInfo, error) {
	hush()
	if err := portaudio.Initialize(); err != nil {
		return nil, fmt.Errorf("no sound device can be used: %w; %s", err, repair())
	}
	cards, err := portaudio.Devices()
	if err != nil {
		terminate()
	}
	return cards, err
}

func terminate() { _ = portaudio.Terminate() }

func channelsOf(card *portaudio.DeviceInfo, input bool) int {
	if input {
		return card.MaxInputChannels
	}
	return card.MaxOutputChannels
}

func list(cards []*portaudio.DeviceInfo, input, askServer bool) (devices []Device) {
	usual, _ := portaudio.DefaultOutputDevice()
	if input {
		usual, _ = portaudio.DefaultInputDevice()
	}
	for i, card := range cards {
		// Windows offers each device through several interfaces.
		if channelsOf(card, input) == 0 || usual != nil && card.HostApi != usual.HostApi {
			continue
		}
		devices = append(devices, Device{Name: card.Name, Input: input, Default: card == usual, card: i})
		if askServer && card.Name == pulseCard {
			devices = append(devices, pulseDevices(i, input)...)
		}
	}
	return devices
}

// A portStream is a blocking stream, so no Go code runs on the threads that PortAudio cancels.
type portStream struct {
	device         Device
	rate, channels int
	port           *portaudio.Stream
	frames         []float32
	gone           atomic.Bool
	stopWatching   context.CancelFunc
}

func open(name string, input bool) (stream, error) {
	library.Lock()
	defer library.Unlock()
	cards, err := initialise()
	if err != nil {
		return nil, err
	}
	s := new(portStream)
	if s.device, err = choose(list(cards, input, name != ""), name, input); err == nil {
		err = s.connect(cards[s.device.card])
	}
	if err != nil {
		terminate()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stopWatching = stop
	if s.device.serial != "" {
		go func() {
			for !s.gone.Load() && sleep(ctx, plugCheck) {
				s.gone.Store(s.device.unplugged())
			}
		}()
	}
	return s, nil
}

// connect takes the card at its own rate, which it cannot refuse, and in stereo, since a microphone may be wired to either side.
func (s *portStream) connect(card *portaudio.DeviceInfo) (err error) {
	defer s.device.route()()
	s.rate = int(card.DefaultSampleRate)
	most := channelsOf(card, s.device.Input)
	for _, s.channels = range slices.Compact([]int{min(2, most), most}) {
		p := portaudio.StreamParameters{SampleRate: card.DefaultSampleRate, FramesPerBuffer: framesIn(block, s.rate)}
		if s.device.Input {
			p.Input = portaudio.StreamDeviceParameters{Device: card, Channels: s.channels, Latency: inputBuffer}
		} else {
			p.Output = portaudio.StreamDeviceParameters{Device: card, Channels: s.channels, Latency: outputBuffer}
		}
		if s.port, err = portaudio.OpenStream(p, &s.frames); err == nil {
			return nil
		}
	}
	return fmt.Errorf("open the %s %q: %w; close the program that holds it, or choose another", kind(s.device.Input), s.device.Name, err)
}

func (s *portStream) format() (rate, channels int) { return s.rate, s.channels }

func (s *portStream) start() error { return s.port.Start() }

func (s *portStream) abort() { _ = s.port.Abort() }

func (s *portStream) ready() (int, error) {
	available := s.port.AvailableToWrite
	if s.device.Input {
		available = s.port.AvailableToRead
	}
	if s.gone.Load() {
		return 0, errUnplugged
	}
	n, err := available()
	return n, overlookGap(err)
}

func (s *portStream) move(frames []float32) error {
	if s.frames = frames; s.device.Input {
		return overlookGap(s.port.Read())
	}
	return overlookGap(s.port.Write())
}

// overlookGap drops the errors that PortAudio has already recovered from.
func overlookGap(err error) error {
	if errors.Is(err, portaudio.InputOverflowed) || errors.Is(err, portaudio.OutputUnderflowed) {
		return nil
	}
	return err
}

func (s *portStream) close() {
	s.stopWatching()
	library.Lock()
	defer library.Unlock()
	_ = s.port.Close()
	terminate()
}
