package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
)

// A transcription is one run of `oa transcribe`.
type transcription struct {
	*app
	format     senses.Format
	language   string
	timestamps bool
	// several files each get a heading.
	several bool
}

func (a *app) transcribeCommand() *cobra.Command {
	t := transcription{app: a}
	cmd := &cobra.Command{
		Use: "transcribe FILE…", Short: "Print the speech in audio or video files as text or subtitles", Args: takes(1, math.MaxInt),
		Example: "  oa transcribe meeting.m4a\n  oa transcribe --format srt talk.mp4 >talk.srt",
		RunE:    func(cmd *cobra.Command, files []string) error { return t.run(cmd.Context(), files) },
	}
	cmd.Flags().StringVar((*string)(&t.format), "format", string(senses.Text), "the `kind` of output: text, srt or vtt")
	cmd.Flags().StringVar(&t.language, "language", "", "the `code` of the language that is spoken, such as de, or auto")
	cmd.Flags().BoolVar(&t.timestamps, "timestamps", false, "begin each line of text with its time")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"text", "srt", "vtt"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (t *transcription) run(ctx context.Context, files []string) error {
	switch {
	case !slices.Contains([]senses.Format{senses.Text, senses.SRT, senses.VTT}, t.format):
		return feature.Usagef("--format is %q; make it text, srt or vtt", t.format)
	case t.language != "" && senses.CheckLanguage(t.language) != nil:
		return feature.Usagef("--language %v", senses.CheckLanguage(t.language))
	case t.timestamps && t.format == senses.Text:
		t.format = senses.Timed
	}
	t.several = len(files) > 1
	// Nothing is installed for the sake of a mistyped name.
	if !slices.ContainsFunc(files, func(file string) bool { return audio.Check(file) == nil }) {
		return t.each(ctx, files, audio.Check)
	}
	return t.withSenses(ctx, senses.Transcribing, func(c *feature.Caller, link senses.Link) error {
		return t.each(ctx, files, func(file string) error { return t.one(ctx, link, file, senses.LanguageOf(c, t.language)) })
	})
}

// A failedFile is the line of --json for a file with no transcript.
type failedFile struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// each goes on after a file has failed.
func (t *transcription) each(ctx context.Context, files []string, transcribe func(file string) error) (status error) {
	for _, file := range files {
		err := transcribe(file)
		if _, lost := t.stdout.Write(nil); ctx.Err() != nil || lost != nil {
			return cmp.Or(ctx.Err(), lost)
		}
		if err == nil {
			continue
		}
		if status = exitStatus(exitFailed); t.asJSON {
			_ = printJSON(t.stdout, failedFile{file, err.Error()})
		}
		t.notify("oa: " + file + ": " + err.Error())
	}
	return status
}

func (t *transcription) one(ctx context.Context, link senses.Link, file, language string) error {
	path, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	bar := progressBar{out: t.stderr, terminal: isTerminal(os.Stderr), label: printable(filepath.Base(file))}
	heading, entries := t.format.Heading(), 0
	if t.several {
		heading = "==> " + file + " <==\n" + heading
	}
	show := func(text string) {
		if bar.clear(); t.asJSON {
			return
		}
		if _, err := io.WriteString(t.stdout, printable(heading+text)); err != nil {
			stop()
		}
		heading = ""
	}
	transcript, err := senses.Transcribe(ctx, link, path, language, func(p senses.Progress) {
		if p.Segment != nil {
			entries++
			show(t.format.Entry(entries, *p.Segment))
		}
		bar.show(p)
	})
	if bar.clear(); err != nil {
		return err
	}
	if show(""); transcript.Warning != "" {
		t.notify(file + ": " + transcript.Warning)
	}
	if transcript.File = file; t.asJSON {
		return printJSON(t.stdout, transcript)
	}
	return nil
}

// A progressBar is a redrawn line on a terminal. Elsewhere it is a line for each tenth of a long recording.
type progressBar struct {
	out      io.Writer
	terminal bool
	label    string
	// drawn is zero while the line is clear.
	drawn  time.Time
	tenths int
}

func (b *progressBar) show(p senses.Progress) {
	const cells, long, redraw = 20, 5 * time.Minute, time.Second / 10
	if tenths := int(10 * p.Share()); !b.terminal && p.Total >= long && tenths > b.tenths {
		b.tenths = tenths
		fmt.Fprintln(b.out, b.label, p)
	}
	if !b.terminal || time.Since(b.drawn) < redraw {
		return
	}
	b.drawn = time.Now()
	full := int(cells * p.Share())
	line := fmt.Sprintf("%s%s %s  %s", strings.Repeat("█", full), strings.Repeat("░", cells-full), p, strings.ReplaceAll(b.label, "\n", " "))
	// A line that wraps cannot be redrawn.
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = ansi.Truncate(line, width-1, "…")
	}
	fmt.Fprint(b.out, "\r"+line+ansi.EraseLineRight)
}

func (b *progressBar) clear() {
	if !b.drawn.IsZero() {
		b.drawn = time.Time{}
		fmt.Fprint(b.out, "\r"+ansi.EraseLineRight)
	}
}
