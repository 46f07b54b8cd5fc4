package senses

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

// A Job is a use of the senses. Each needs only some of what a set-up installs.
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
	// Everything is all of voice.
	Everything Job = ""

	// Seeing is what SetUpSight installs. Its two halves can each do without the other.
	Seeing    Job = "seeing"
	reading   Job = "reading"
	comparing Job = "comparing"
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
	native := []part{
		{"ONNX Runtime", nil, func(k *kit) *string { return &k.Runtime }, packaged{onnxRuntime()}},
		{programName, nil, func(k *kit) *string { return &k.program }, built{}},
	}
	// The models come first, since their absence is the quickest to find.
	switch job {
	case reading:
		return append(paddleParts(), native...)
	case comparing:
		return append([]part{meaningPart()}, native...)
	case Seeing:
		return native
	}
	hearing := []Job{Transcribing, Listening, Talking}
	all := []part{
		native[0],
		{"ffmpeg", []Job{Transcribing}, func(k *kit) *string { return &k.FFmpeg }, packaged{ffmpeg()}},
		{"espeak-ng", []Job{Speaking, Talking}, func(k *kit) *string { return &k.Espeak }, packaged{espeak()}},
		native[1],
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
			return found, job.needsSetup(fmt.Errorf("%s is %w", p.name, err))
		}
	}
	return found, nil
}

func (j Job) needsSetup(cause error) *feature.NeedsSetup {
	if j == Seeing || j == reading || j == comparing {
		return &feature.NeedsSetup{Feature: sightFeature, Job: string(Seeing), Optional: j == comparing, Cause: cause}
	}
	return &feature.NeedsSetup{Feature: featureName, Job: string(j), Cause: cause}
}

// inCache returns a path in the senses' own folder.
func inCache(c *feature.Caller, names ...string) string {
	return filepath.Join(c.Home.Cache, featureName, filepath.Join(names...))
}
