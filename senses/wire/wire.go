// Package wire is the protocol between oa and oa-senses, on the child's stdin
// and stdout. Requests run side by side. Each gets any number of events, in
// order, and then one result; cancelling it still brings the result, which can
// say how far the work got.
//
// Each operation has a file here with its types, and one in package worker.
package wire

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"
)

// An Op names an operation, and fixes the types of its request, its events and its result.
type Op[Request, Event, Result any] string

// None stands in an Op for what it does not have.
type None struct{}

// Parts are the paths of what is installed. Only those that a job needs are set.
type Parts struct {
	// Runtime is ONNX Runtime's library.
	Runtime string `json:"runtime,omitempty"`
	FFmpeg  string `json:"ffmpeg,omitempty"`
	Espeak  string `json:"espeak,omitempty"`
	// Whisper is a model's folder, and Detector is Silero's file.
	Whisper  string `json:"whisper,omitempty"`
	Detector string `json:"detector,omitempty"`
	// Voice is a Piper model. Its description has the same name and ".json".
	Voice string `json:"voice,omitempty"`
	// TextDetection and TextRecognition are PP-OCR's files, and Meaning is MiniLM's folder.
	TextDetection   string `json:"textDetection,omitempty"`
	TextRecognition string `json:"textRecognition,omitempty"`
	Meaning         string `json:"meaning,omitempty"`
}

type kind string

const (
	request kind = "request"
	cancel  kind = "cancel"
	event   kind = "event"
	result  kind = "result"
)

// A frame is one line of JSON.
type frame struct {
	ID    uint64          `json:"id"`
	Kind  kind            `json:"kind"`
	Op    string          `json:"op,omitempty"`
	Body  json.RawMessage `json:"body,omitempty"`
	Error string          `json:"error,omitempty"`
}

type frameWriter struct {
	mu  sync.Mutex
	out io.Writer
}

// write begins a new line too, in case native code has printed half of one.
func (w *frameWriter) write(f frame) error {
	line, err := json.Marshal(f)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err = w.out.Write(append(append([]byte{'\n'}, line...), '\n'))
	return err
}

// readFrames passes on the frames until the stream ends. It skips other lines, which are a native library's chatter.
func readFrames(in io.Reader, take func(frame)) {
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var f frame
		if json.Unmarshal(line, &f) == nil && f.ID != 0 {
			take(f)
		}
	}
}
