//go:build cgo

package sound

// PortAudio is called directly. Its Go binding passes a stream's number as a pointer,
// which Go's runtime forbids, and which ends any program that is built with -race.

// #cgo pkg-config: portaudio-2.0
// #include <portaudio.h>
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"
	"unsafe"
)

// library guards PortAudio's global state. Each user initialises it and terminates it,
// since it looks for new devices only when it starts afresh.
var library sync.Mutex

func initialise() error {
	hush()
	if err := failure(C.Pa_Initialize()); err != nil {
		return fmt.Errorf("no sound device can be used: %w; %s", err, repair())
	}
	return nil
}

func terminate() { C.Pa_Terminate() }

// failure passes over a gap in the sound, from which PortAudio has already recovered.
func failure(code C.PaError) error {
	switch {
	case code >= 0, code == C.paInputOverflowed, code == C.paOutputUnderflowed:
		return nil
	case code == C.paUnanticipatedHostError:
		// The host may give no text.
		return errors.New(cmp.Or(C.GoString(C.Pa_GetLastHostErrorInfo().errorText), "the device stopped"))
	}
	return errors.New(C.GoString(C.Pa_GetErrorText(code)))
}

// cards lists PortAudio's devices of one direction.
func cards(input bool) (devices []Device) {
	usual := C.Pa_GetDefaultOutputDevice()
	if input {
		usual = C.Pa_GetDefaultInputDevice()
	}
	for i := range C.Pa_GetDeviceCount() {
		info := C.Pa_GetDeviceInfo(i)
		// Windows offers each device through several interfaces.
		if _, channels := formatOf(int(i), input); channels > 0 && (usual < 0 || info.hostApi == C.Pa_GetDeviceInfo(usual).hostApi) {
			devices = append(devices, Device{Name: C.GoString(info.name), Input: input, Default: i == usual, card: int(i)})
		}
	}
	return devices
}

// formatOf returns a card's own rate, and the most channels that it has.
func formatOf(card int, input bool) (rate, channels int) {
	info := C.Pa_GetDeviceInfo(C.PaDeviceIndex(card))
	if input {
		return int(info.defaultSampleRate), int(info.maxInputChannels)
	}
	return int(info.defaultSampleRate), int(info.maxOutputChannels)
}

// A port is a blocking stream, so no Go code runs on the threads that PortAudio cancels.
type port struct {
	handle         unsafe.Pointer
	input          bool
	rate, channels int
}

func openPort(d Device, rate, channels int, buffer time.Duration) (port, error) {
	var in *C.PaStreamParameters
	out := &C.PaStreamParameters{
		device: C.PaDeviceIndex(d.card), channelCount: C.int(channels), sampleFormat: C.paFloat32, suggestedLatency: C.PaTime(buffer.Seconds()),
	}
	if d.Input {
		in, out = out, nil
	}
	var handle unsafe.Pointer
	code := C.Pa_OpenStream(&handle, in, out, C.double(rate), C.ulong(framesIn(block, rate)), C.paNoFlag, nil, nil) //nolint:gocritic // The finding is in cgo's own code.
	return port{handle, d.Input, rate, channels}, failure(code)
}

func (p port) format() (rate, channels int) { return p.rate, p.channels }

func (p port) start() error { return failure(C.Pa_StartStream(p.handle)) }

func (p port) abort() { C.Pa_AbortStream(p.handle) }

func (p port) close() { C.Pa_CloseStream(p.handle) }

func (p port) ready() (int, error) {
	var n C.long
	if p.input {
		n = C.Pa_GetStreamReadAvailable(p.handle)
	} else {
		n = C.Pa_GetStreamWriteAvailable(p.handle)
	}
	return max(0, int(n)), failure(C.PaError(n))
}

func (p port) move(frames []float32) error {
	if len(frames) == 0 {
		return nil
	}
	data, count := unsafe.Pointer(&frames[0]), C.ulong(len(frames)/p.channels)
	if p.input {
		return failure(C.Pa_ReadStream(p.handle, data, count))
	}
	return failure(C.Pa_WriteStream(p.handle, data, count))
}
