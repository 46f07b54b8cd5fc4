package soundserver

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/senses/audio"
)

// FeedBack lets Microphone hear Speaker as in a room: 100 ms late, about 7 dB down, and with 0.4 s
// of reverberation. What is played to Microphone is a person there. It lasts until the server restarts.
//
// The server does all of it, so a busy machine does not stretch the delay. Microphone is plugged
// in again at Rate for that, so call it before anything listens.
func (s *Server) FeedBack() error {
	response := filepath.Join(s.dir, "walls.wav")
	file, err := os.Create(response)
	if err != nil {
		return err
	}
	wav := audio.NewWAV(file, Rate)
	err = errors.Join(wav.Write(walls()), wav.Close(), file.Close())
	if err == nil {
		err = s.Unplug(Microphone)
	}
	if err == nil {
		err = s.Plug(Microphone, Rate, 2)
	}
	for _, command := range [][]string{
		{"set-default-source", Microphone + ".monitor"},
		{"load-module", "module-virtual-surround-sink", "sink_name=walls", "sink_master=" + Microphone, "hrir=" + response},
		{"load-module", "module-loopback", "source=" + Speaker + ".monitor", "sink=walls", "latency_msec=110", "adjust_time=0"},
	} {
		if err == nil {
			_, err = s.control(command...)
		}
	}
	return err
}

// walls is the room's response to a click: the direct sound, and a quarter of its energy in noise that falls by 60 dB.
func walls() []float32 {
	const firstReflection, length = Rate / 200, Rate * 4 / 10
	random := rand.New(rand.NewPCG(1, 1))
	response := make([]float32, length)
	var energy float64
	for i := firstReflection; i < length; i++ {
		response[i] = float32(random.NormFloat64() * math.Pow(10, -3*float64(i)/length))
		energy += float64(response[i] * response[i])
	}
	for i := range response {
		response[i] /= float32(2 * math.Sqrt(energy))
	}
	response[0] = 0.99
	return response
}

// Cancellers counts the echo cancellers that are loaded.
func (s *Server) Cancellers() (int, error) {
	modules, err := s.control("list", "short", "modules")
	return strings.Count(modules, "\tmodule-echo-cancel\t"), err
}

// Pactl runs pactl on the server.
func (s *Server) Pactl(args ...string) (string, error) { return s.control(args...) }

// Pid is the server's process.
func (s *Server) Pid() int { return s.daemon.Process.Pid }
