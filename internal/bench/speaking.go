package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/senses/sensestest/soundserver"
)

//go:embed testdata/sentences.txt
var plainSentences string

const (
	readBackTarget = 5
	// coldRuns start the program anew; each is followed by warmSentences and an interrupt.
	coldRuns      = 5
	warmSentences = 4
)

func (b *bench) speaking(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	sentences := strings.Split(strings.TrimSpace(plainSentences), "\n")
	// Reading back comes first, since it installs what is missing.
	return errors.Join(b.readBack(ctx, o, sentences), b.firstSound(ctx, o, sentences))
}

func (b *bench) readBack(ctx context.Context, o *oa, sentences []string) error {
	progress("saying %d sentences", len(sentences))
	var recordings []string
	for i, sentence := range sentences {
		recordings = append(recordings, filepath.Join(b.work, fmt.Sprintf("said-%d.wav", i)))
		cmd := o.command(ctx, "say", "--yes", "--out", recordings[i], sentence)
		cmd.Dir, cmd.Stderr = b.work, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("oa say: %w", err)
		}
	}
	progress("reading them back")
	cmd := o.with("OA_VOICE_MODEL=small", "OA_VOICE_LANGUAGE=en").command(ctx, append([]string{"transcribe", "--yes", "--json"}, recordings...)...)
	cmd.Dir, cmd.Stderr = b.work, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("oa transcribe: %w", err)
	}
	var total wordErrors
	transcripts := json.NewDecoder(strings.NewReader(string(out)))
	for _, sentence := range sentences {
		var heard struct{ Text string }
		if err := transcripts.Decode(&heard); err != nil {
			return fmt.Errorf("oa transcribe gave no text for %q: %w", sentence, err)
		}
		before := total.wrong
		if total.add(sentence, heard.Text, "en"); total.wrong > before {
			progress("%q was heard as %q", sentence, heard.Text)
		}
	}
	b.report.check(fmt.Sprintf("word errors when Whisper small reads back %d sentences", len(sentences)),
		fmt.Sprintf("%.1f%% (%s)", total.percent(), outOf(total.wrong, total.said)), "≤ 5%", total.percent() <= readBackTarget)
	return nil
}

type speechTimes struct{ cold, warm, silenced []time.Duration }

func (b *bench) firstSound(ctx context.Context, o *oa, sentences []string) error {
	server, err := soundserver.Start()
	if err != nil {
		return err
	}
	defer server.Close()
	speaker, err := server.Record(ctx, soundserver.Speaker)
	if err != nil {
		return err
	}
	defer speaker.Stop()
	progress("timing the first sound")
	var times speechTimes
	for some := range slices.Chunk(sentences[:coldRuns*(1+warmSentences)], 1+warmSentences) {
		if err := times.measure(ctx, o.with(server.Environ()...), b.work, speaker, some); err != nil {
			return err
		}
	}
	note := func(figure string, times []time.Duration) {
		b.report.note(figure, fmt.Sprintf("%d ms (slowest %d ms)", median(times).Milliseconds(), slices.Max(times).Milliseconds()))
	}
	note("from text to sound, with the voice loaded", times.warm)
	note("from starting oa say to sound", times.cold)
	note("from Ctrl-C to silence", times.silenced)
	return nil
}

// measure tells time by the recording, which runs on in silence.
func (t *speechTimes) measure(ctx context.Context, o *oa, dir string, speaker *soundserver.Recording, sentences []string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := o.command(ctx, "say")
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	text, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	from := len(speaker.Samples())
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	// sound waits until there has been sound since from, and then so many samples of silence.
	sound := func(silence int) (start, end time.Duration, err error) {
		err = speaker.Until(ctx, func(all []float32) bool {
			first, last := soundserver.Sounding(all[from:])
			start, end = time.Duration(first)*time.Second/soundserver.Rate, time.Duration(last)*time.Second/soundserver.Rate
			return last > 0 && len(all)-from-last >= silence
		})
		return start, end, err
	}
	times := &t.cold
	for _, sentence := range sentences {
		_, _ = io.WriteString(text, sentence+"\n")
		start, _, err := sound(soundserver.Rate)
		if err != nil {
			return err
		}
		*times, times, from = append(*times, start), &t.warm, len(speaker.Samples())
	}
	// These words have no gap that could pass for the silence.
	_, _ = io.WriteString(text, "All in all we were only on a lonely lane where no one will ever run.\n")
	if _, _, err := sound(0); err != nil {
		return err
	}
	time.Sleep(time.Second / 2)
	from = len(speaker.Samples()) - soundserver.Rate/10
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	_, end, err := sound(soundserver.Rate)
	t.silenced = append(t.silenced, end-time.Second/10)
	return err
}
