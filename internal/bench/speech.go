package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/wire"
)

// A clip is a recording with what is said in it.
type clip struct {
	path, language, text string
	seconds              float64
}

// readClips returns the clips of a set in OA_CORPUS whose names begin with prefix.
func readClips(set, prefix string) (clips []clip, err error) {
	dir, err := filepath.Abs(filepath.Join(os.Getenv("OA_CORPUS"), set))
	if err != nil {
		return nil, err
	}
	table, err := os.ReadFile(filepath.Join(dir, "transcripts.tsv"))
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(fields) == 4 && strings.HasPrefix(fields[0], prefix) {
			if seconds, err := strconv.ParseFloat(fields[1], 64); err == nil {
				clips = append(clips, clip{filepath.Join(dir, fields[0]), fields[2], fields[3], seconds})
			}
		}
	}
	if len(clips) == 0 {
		return nil, errors.Join(fmt.Errorf("there are no clips in %s; set OA_CORPUS to the folder of the test data", filepath.Join(dir, prefix)), err)
	}
	return clips, nil
}

// A speechBench has both recognisers loaded. Its peer is nil with --no-peer.
type speechBench struct {
	*report
	link senses.Link
	peer *fasterWhisper
}

func (b *bench) speech(ctx context.Context) error {
	english, err := readClips("speech", "librispeech/")
	if err != nil {
		return err
	}
	others, othersErr := readClips("speech", "fleurs/")
	noises, noisesErr := readClips("noise", "")
	home, homeErr := config.FindHome(os.Getenv)
	if err := errors.Join(othersErr, noisesErr, homeErr); err != nil {
		return err
	}
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	s := speechBench{report: &b.report}
	caller := &feature.Caller{Home: home, Environ: append(os.Environ(), "GOMAXPROCS=2")}
	console := feature.Console{Out: os.Stderr, Confirm: func(string) error { return nil }}
	if s.link, err = senses.NewClient(children).Ensure(ctx, caller, console, senses.Transcribing); err != nil {
		return err
	}
	if !b.noPeer {
		if s.peer, err = b.startFasterWhisper(ctx, s.link.Parts.Whisper); err != nil {
			return err
		}
		defer s.peer.close()
	}
	if err := s.utterances(ctx, english); err != nil {
		return err
	}
	if err := s.accuracy(ctx, "LibriSpeech", english, 1); err != nil {
		return err
	}
	if err := s.accuracy(ctx, "FLEURS", others, 2); err != nil {
		return err
	}
	return s.noise(ctx, noises)
}

func (s speechBench) utterances(ctx context.Context, clips []clip) error {
	var ours, theirs []time.Duration
	var ourErrors, theirErrors wordErrors
	for _, c := range clips {
		if c.seconds > 5 {
			continue
		}
		text, took, err := s.recognise(ctx, c)
		if err != nil {
			return err
		}
		ours = append(ours, took)
		ourErrors.add(c.text, text, c.language)
		if s.peer != nil {
			if text, took, err = s.peer.recognise(c); err != nil {
				return err
			}
			theirs = append(theirs, took)
			theirErrors.add(c.text, text, c.language)
		}
	}
	if len(ours) == 0 {
		return errors.New("no clip is as short as 5 seconds")
	}
	describe := func(times []time.Duration, e wordErrors) string {
		var sum time.Duration
		for _, t := range times {
			sum += t
		}
		return fmt.Sprintf("%d ms (mean %d), %.1f%% word errors", median(times).Milliseconds(), sum.Milliseconds()/int64(len(times)), e.percent())
	}
	s.note(fmt.Sprintf("%d utterances of up to 5 s", len(ours)), describe(ours, ourErrors))
	if s.peer != nil {
		s.note("the same, "+fasterWhisperName, describe(theirs, theirErrors))
		ratio := float64(median(theirs)) / float64(median(ours))
		s.check("oa's speed against it", fmt.Sprintf("%.2f times", ratio), "at least 3 times", ratio >= 3)
	}
	return nil
}

func (s speechBench) accuracy(ctx context.Context, name string, clips []clip, allowed float64) error {
	progress("%s: %d clips", name, len(clips))
	var ours, theirs wordErrors
	for _, c := range clips {
		text, err := s.transcribe(ctx, c.path, c.language)
		if err != nil {
			return err
		}
		ours.add(c.text, text, c.language)
		if s.peer != nil {
			if text, _, err = s.peer.recognise(c); err != nil {
				return err
			}
			theirs.add(c.text, text, c.language)
		}
	}
	figure, value := "word errors, "+name, fmt.Sprintf("%.1f%% of %d", ours.percent(), ours.said)
	if s.peer == nil {
		s.note(figure, value)
		return nil
	}
	s.check(figure, value, fmt.Sprintf("at most faster-whisper's %.1f%% + %g", theirs.percent(), allowed), ours.percent() <= theirs.percent()+allowed)
	return nil
}

func (s speechBench) noise(ctx context.Context, clips []clip) error {
	heard := 0
	for _, c := range clips {
		text, err := s.transcribe(ctx, c.path, "")
		if err != nil {
			return err
		}
		if text != "" {
			progress("%s gives %q", filepath.Base(c.path), text)
			heard++
		}
	}
	s.check("noise clips that give text", outOf(heard, len(clips)), "at most 1", heard <= 1)
	return nil
}

func (s speechBench) transcribe(ctx context.Context, path, language string) (string, error) {
	var texts []string
	_, err := senses.Call(ctx, s.link, wire.Transcribe, wire.TranscribeRequest{Parts: s.link.Parts, Path: path, Language: language}, func(t wire.Transcribed) {
		if t.Segment != nil {
			texts = append(texts, t.Segment.Text)
		}
	})
	return strings.Join(texts, " "), err
}

func (s speechBench) recognise(ctx context.Context, c clip) (text string, took time.Duration, err error) {
	file, err := audio.Open(ctx, s.link.Parts.FFmpeg, c.path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	utterance := wire.Utterance{Parts: s.link.Parts, Language: c.language}
	for samples := make([]float32, audio.SampleRate); err == nil; {
		var n int
		if n, err = file.Read(samples); err == nil {
			utterance.Samples, err = binary.Append(utterance.Samples, binary.LittleEndian, samples[:n])
		}
	}
	if !errors.Is(err, io.EOF) {
		return "", 0, err
	}
	if _, err := senses.Call(ctx, s.link, wire.Load, s.link.Parts, nil); err != nil {
		return "", 0, err
	}
	started := time.Now()
	text, err = senses.Call(ctx, s.link, wire.Recognise, utterance, nil)
	return text, time.Since(started), err
}
