package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/sensestest/soundserver"
)

//go:embed usualchain.py
var usualChainScript string

const (
	piperVersion = "1.3.0"
	// peerMicrophone is the usual chain's own, so that the two can take turns.
	peerMicrophone = "second"
)

// scriptedAnswers begin with clauses of the lengths that models write.
func scriptedAnswers() []string {
	return []string{
		"All of the tests passed, and nothing needs fixing.", "The build failed because a module is missing.", "Sure, I can do that now.",
		"There are twelve files in this folder.", "You are on the main branch, two commits ahead.",
	}
}

// A studio times answers at the devices.
type studio struct {
	*soundserver.Server
	speaker *soundserver.Recording
}

func openStudio(ctx context.Context) (s studio, err error) {
	if s.Server, err = soundserver.Start(); err != nil {
		return s, err
	}
	if s.speaker, err = s.Record(ctx, soundserver.Speaker); err == nil {
		err = s.Plug(peerMicrophone, 48000, 2)
	}
	if err != nil {
		s.Close()
	}
	return s, err
}

// ask returns the time from the last sound of a request at a microphone to the first at the speaker, once that is silent again.
func (s studio) ask(ctx context.Context, device string, request []float32) (time.Duration, error) {
	microphone, err := s.Record(ctx, device)
	if err != nil {
		return 0, err
	}
	defer microphone.Stop()
	// Both recordings run on in silence, so their lengths at one moment tie their clocks.
	time.Sleep(200 * time.Millisecond)
	said, played := len(microphone.Samples()), len(s.speaker.Samples())
	if err := s.Play(ctx, device, request); err != nil {
		return 0, err
	}
	first := 0
	for seen, last := played, 0; last == 0 || seen-last < 2*soundserver.Rate; {
		// Looking seldom leaves the processor to what is measured.
		time.Sleep(250 * time.Millisecond)
		all := s.speaker.Samples()
		if start, end := soundserver.Sounding(all[seen:]); end > 0 {
			if last = seen + end; first == 0 {
				first = seen + start
			}
		}
		if seen = len(all); ctx.Err() != nil || seen-played > 300*soundserver.Rate {
			return 0, errors.Join(errors.New("no answer came"), ctx.Err())
		}
	}
	_, end := soundserver.Sounding(microphone.Samples()[said:])
	return time.Duration(first-played-end) * time.Second / soundserver.Rate, nil
}

func (b *bench) talking(ctx context.Context) error {
	s, err := openStudio(ctx)
	if err != nil {
		return err
	}
	defer s.Close()
	var scripted, actual error
	if b.selected("scripted") {
		scripted = b.scriptedAnswerDelay(ctx, s)
	}
	if b.selected("real") {
		actual = b.realAnswerDelay(ctx, s)
	}
	return errors.Join(scripted, actual)
}

// converse switches o's microphone on in the studio. Chimes are off, so that only an answer can be the first sound.
func (b *bench) converse(ctx context.Context, o *oa, s studio) error {
	dir, err := b.newProject(ctx, files{"README.md": "# Notes\n", "parser.go": "package notes\n\nfunc parseNote() {}\n"})
	if err != nil {
		return err
	}
	t, err := o.with(s.Environ()...).with("OA_VOICE_SPEAK=true", "OA_VOICE_CUES=false").run(ctx, dir, io.Discard, "/listen auto")
	if err == nil && t.done.Status != "complete" {
		err = errors.New(t.done.Error)
	}
	return err
}

func (b *bench) scriptedAnswerDelay(ctx context.Context, s studio) error {
	answers := scriptedAnswers()
	server, err := modelserver.Start(modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		// The first request is the one that warms it.
		return modelserver.Say(answers[(r.Index+len(answers)-1)%len(answers)])
	}})
	if err != nil {
		return err
	}
	defer server.Close()
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	o = o.against(server, "openai")
	defer o.shutdown()
	var requests tape
	for request := range strings.Lines(spokenRequests) {
		if intent.Parse(request, nil).Kind != intent.Words {
			continue
		}
		sound, err := b.synthesise(ctx, o, request)
		if err != nil {
			return err
		}
		requests.add(strings.TrimSpace(request), sound)
	}
	if err := b.converse(ctx, o, s); err != nil {
		return err
	}
	devices := []string{soundserver.Microphone}
	if !b.noPeer {
		stop, err := b.startUsualChain(ctx, s, answers)
		if err != nil {
			return err
		}
		defer stop()
		devices = append(devices, peerMicrophone)
	}
	time.Sleep(3 * time.Second)
	delays := make([][]time.Duration, len(devices))
	for i, request := range requests.sounds {
		for side, device := range devices {
			delay, err := s.ask(ctx, device, request)
			if err != nil {
				return fmt.Errorf("%s, at %s: %w", requests.names[i], device, err)
			}
			progress("%-45s %-10s %d ms", requests.names[i], device, delay.Milliseconds())
			delays[side] = append(delays[side], delay)
		}
	}
	if asked := len(server.Requests()) - 1; asked < len(requests.sounds) {
		return fmt.Errorf("only %d of %d requests reached the model", asked, len(requests.sounds))
	}
	const figure = "from the end of a request to the answer's first sound"
	if b.noPeer {
		b.report.note(figure, delaysText(delays[0]))
		return nil
	}
	ratio := float64(median(delays[0])) / float64(median(delays[1]))
	b.report.check(figure, fmt.Sprintf("%s, %.2f of the usual chain's", delaysText(delays[0]), ratio), "≤ 0.5", ratio <= 0.5)
	b.report.note("  the usual chain", delaysText(delays[1]))
	return nil
}

func delaysText(times []time.Duration) string {
	return fmt.Sprintf("%d ms (%d to %d)", median(times).Milliseconds(), slices.Min(times).Milliseconds(), slices.Max(times).Milliseconds())
}

// startUsualChain returns once it has loaded its models and listens.
func (b *bench) startUsualChain(ctx context.Context, s studio, answers []string) (stop func(), err error) {
	python, err := b.installPython(ctx, "usual-chain-"+fasterWhisperVersion+"-"+piperVersion,
		"faster-whisper=="+fasterWhisperVersion, "safetensors", "piper-tts=="+piperVersion)
	if err != nil {
		return nil, err
	}
	parts, err := senses.FindParts(&feature.Caller{Home: config.Home{Cache: b.cache}, Environ: os.Environ()}, senses.Talking)
	if err == nil {
		err = os.WriteFile(filepath.Join(b.work, "fasterwhisper.py"), []byte(fasterWhisperScript), 0o600)
	}
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, python, slices.Concat([]string{"-c", usualChainScript, parts.Whisper, parts.Detector, parts.Voice, peerMicrophone + ".monitor"}, answers)...)
	cmd.Dir, cmd.Stderr = b.work, os.Stderr
	cmd.Env = slices.Concat(os.Environ(), s.Environ(), []string{"HF_HUB_OFFLINE=1", "ORT_DISABLE_TELEMETRY=1"})
	ready, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		stop()
		return nil, fmt.Errorf("the usual chain has ended; its own message is above: %w", err)
	}
	return stop, nil
}

// realAnswerDelay asks the first question as soon as the microphone is on, with no engine running, and the others of a warm one.
func (b *bench) realAnswerDelay(ctx context.Context, s studio) error {
	o, err := b.realOA(ctx)
	if err != nil {
		return err
	}
	defer o.shutdown()
	var requests [][]float32
	for _, country := range []string{"France", "Japan", "Canada", "Egypt", "Brazil", "Norway"} {
		sound, err := b.synthesise(ctx, o, "What is the capital of "+country+"?")
		if err != nil {
			return err
		}
		requests = append(requests, sound)
	}
	var first []time.Duration
	for _, wait := range []time.Duration{0, 30 * time.Second} {
		o.shutdown()
		if err := b.converse(ctx, o, s); err != nil {
			return err
		}
		time.Sleep(wait)
		delay, err := s.ask(ctx, soundserver.Microphone, requests[0])
		if err != nil {
			return err
		}
		first = append(first, delay)
	}
	var later []time.Duration
	for _, request := range requests[1:] {
		time.Sleep(5 * time.Second)
		delay, err := s.ask(ctx, soundserver.Microphone, request)
		if err != nil {
			return err
		}
		later = append(later, delay)
	}
	b.report.note("the same on the real model, asked as the microphone goes on (cold)", fmt.Sprint(first[0].Milliseconds(), " ms"))
	b.report.note("  first asked 30 s after that", fmt.Sprint(first[1].Milliseconds(), " ms"))
	b.report.note("  the next five questions (warm)", delaysText(later))
	return nil
}
