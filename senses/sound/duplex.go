//go:build cgo

package sound

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A Duplex is a microphone and the speaker that it can hear, with an echo canceller between
// them where one is wanted and can be had. It follows the devices as they come and go.
type Duplex struct {
	*Microphone
	microphone, speaker    string
	usualSource, usualSink string
	cancel                 bool

	// first is the server's name for the microphone that was opened first.
	first   string
	circuit atomic.Pointer[circuit]
	// watchers may be using the canceller.
	watchers sync.WaitGroup
}

// A circuit is how the devices are joined, from one opening of the microphone to the next.
type circuit struct {
	// canceller is nil for the reason in lack.
	canceller *canceller
	lack      error
	stale     atomic.Bool
}

var errUnwanted = errors.New("none was asked for")

// OpenDuplex takes names and notify as OpenMicrophone does.
func OpenDuplex(ctx context.Context, microphone, speaker string, cancel bool, notify func(string)) (d *Duplex, err error) {
	d = &Duplex{microphone: microphone, speaker: speaker, cancel: cancel}
	// A stream that is being opened has these changed.
	library.Lock()
	d.usualSource, d.usualSink = os.Getenv("PULSE_SOURCE"), os.Getenv("PULSE_SINK")
	library.Unlock()
	d.Microphone, err = newMicrophone(ctx, d.connect, notify)
	return d, err
}

// Uncancelled says why the microphone hears the speaker, or is nil.
func (d *Duplex) Uncancelled() error { return d.circuit.Load().lack }

// OpenSpeaker may be called for several at once, which the system mixes. A speaker outlasts Close.
func (d *Duplex) OpenSpeaker(rate int) (*Speaker, error) {
	return newSpeaker(func() (s stream, err error) {
		c := d.circuit.Load()
		cancelled := c.canceller != nil && !c.stale.Load()
		if cancelled {
			s, err = c.canceller.open(false, rate)
		} else {
			s, err = open(d.speaker, false)
		}
		return speakerEnd{s, d, c, cancelled}, err
	}, rate)
}

// Close returns when the canceller is unloaded.
func (d *Duplex) Close() error {
	defer d.watchers.Wait()
	return d.Microphone.Close()
}

func (d *Duplex) wiring() (w wiring, err error) {
	if w.microphone, err = serverDevice(d.microphone, d.usualSource, true); err == nil {
		w.speaker, err = serverDevice(d.speaker, d.usualSink, false)
	}
	return w, err
}

func (d *Duplex) connect() (stream, error) {
	w, err := d.wiring()
	if d.circuit.Load() == nil {
		d.first = w.microphone.Name
	}
	// A server with no microphone makes a speaker's monitor the default. A film would then give orders.
	switch name := w.microphone.Name; {
	case name != d.first && strings.HasSuffix(name, ".monitor"):
		return nil, errors.New("the only input left is what the computer plays")
	case name == w.speaker.Name+".monitor" && d.microphone == "" && d.usualSource == "":
		return nil, fmt.Errorf("there is no microphone: the default input is what the computer plays; plug one in, or set voice.microphone to %s if you mean that", name)
	}
	c := &circuit{lack: err}
	var s stream
	if !d.cancel {
		c.lack = errUnwanted
	} else if err == nil {
		c.canceller, c.lack = loadCanceller(w)
	}
	if c.lack == nil {
		if s, c.lack = started(c.canceller.open(true, captureRate)); c.lack != nil {
			c.canceller.unload()
			c.canceller = nil
		}
	}
	if c.lack != nil {
		if s, err = started(open(d.microphone, true)); err != nil {
			return nil, err
		}
	}
	d.circuit.Store(c)
	ctx, stop := context.WithCancel(context.Background())
	d.watchers.Go(func() {
		if watch(ctx, func() bool { now, _ := d.wiring(); return now != w || c.canceller != nil && !c.canceller.loaded() }) {
			c.stale.Store(true)
		}
	})
	return microphoneEnd{s, c, stop}, nil
}

func (c *canceller) open(input bool, rate int) (stream, error) {
	return openFound(func() (Device, error) {
		all := cards(input)
		i := slices.IndexFunc(all, func(d Device) bool { return d.Name == pulseCard })
		if i < 0 {
			return Device{}, errors.New("ALSA's pulse plug-in (libasound2-plugins) is not installed")
		}
		return Device{Name: c.end(input), Input: input, card: all[i].card, rate: rate}, nil
	})
}

// A microphoneEnd owns its circuit.
type microphoneEnd struct {
	stream
	circuit      *circuit
	stopWatching context.CancelFunc
}

func (e microphoneEnd) ready() (int, error) {
	if e.circuit.stale.Load() {
		return 0, errRewired
	}
	return e.stream.ready()
}

func (e microphoneEnd) close() {
	e.stopWatching()
	e.circuit.stale.Store(true)
	e.stream.close()
	if e.circuit.canceller != nil {
		e.circuit.canceller.unload()
	}
}

// A speakerEnd fails once the microphone has a new circuit, since its sound would pass the canceller by, or once its own canceller goes.
type speakerEnd struct {
	stream
	duplex    *Duplex
	circuit   *circuit
	cancelled bool
}

func (e speakerEnd) ready() (int, error) {
	if e.duplex.circuit.Load() != e.circuit || e.cancelled && e.circuit.stale.Load() {
		return 0, errRewired
	}
	return e.stream.ready()
}
