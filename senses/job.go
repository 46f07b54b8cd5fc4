package senses

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

// A Job is a use of voice. Each needs only some of what `oa setup voice` installs.
type Job string

// The jobs. All have Parts.Runtime.
const (
	// Transcribing has FFmpeg, Whisper and Detector. It also serves for listening to a file.
	Transcribing Job = "transcribing"
	// Listening has Whisper and Detector.
	Listening Job = "listening"
	// Speaking has Espeak and Voice.
	Speaking Job = "speaking"
	// Talking is Listening and Speaking.
	Talking Job = "talking"
	// Everything is all of them.
	Everything Job = ""
)

// A kit is the parts with the oa-senses that uses them.
type kit struct {
	wire.Parts
	program string
}

// A part is one thing that a set-up installs.
type part struct {
	name string
	// jobs is nil for a part that all need.
	jobs  []Job
	field func(*kit) *string
	source
}

func partsFor(job Job) []part {
	hearing := []Job{Transcribing, Listening, Talking}
	all := []part{
		{"ONNX Runtime", nil, func(k *kit) *string { return &k.Runtime }, packaged{onnxRuntime()}},
		{"ffmpeg", []Job{Transcribing}, func(k *kit) *string { return &k.FFmpeg }, packaged{ffmpeg()}},
		{"espeak-ng", []Job{Speaking, Talking}, func(k *kit) *string { return &k.Espeak }, packaged{espeak()}},
		{programName, nil, func(k *kit) *string { return &k.program }, built{}},
		{"Silero", hearing, func(k *kit) *string { return &k.Detector }, silero{}},
		{"Whisper", hearing, func(k *kit) *string { return &k.Whisper }, chosen(whisperOf)},
		{"Piper voice", []Job{Speaking, Talking}, func(k *kit) *string { return &k.Voice }, chosen(voiceOf)},
	}
	return slices.DeleteFunc(all, func(p part) bool { return job != Everything && p.jobs != nil && !slices.Contains(p.jobs, job) })
}

// errAbsent is for a part that was never installed, which is no fault.
var errAbsent = errors.New("not installed")

func locate(c *feature.Caller, job Job) (kit, error) { return locateParts(c, job, partsFor(job)) }

// FindParts is Client.Link without the program.
func FindParts(c *feature.Caller, job Job) (wire.Parts, error) {
	found, err := locateParts(c, job, slices.DeleteFunc(partsFor(job), func(p part) bool { return p.name == programName }))
	return found.Parts, err
}

func locateParts(c *feature.Caller, job Job, parts []part) (found kit, err error) {
	for _, p := range parts {
		switch *p.field(&found), err = p.find(c); {
		case isUsage(err):
			return found, err
		case err != nil:
			return found, &feature.NeedsSetup{Feature: featureName, Job: string(job), Cause: fmt.Errorf("%s is %w", p.name, err)}
		}
	}
	return found, nil
}

// inCache returns a path in voice's own folder.
func inCache(c *feature.Caller, names ...string) string {
	return filepath.Join(c.Home.Cache, featureName, filepath.Join(names...))
}
