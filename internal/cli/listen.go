package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/jargon"
	"github.com/oa/oa/senses/wire"
)

// A listening is one run of `oa listen`.
type listening struct {
	*app
	input, device, language string
	finalOnly, noNames      bool

	status listenStatus
	seq    int
	// last is the text of the last turn.
	last string
}

func (a *app) listenCommand() *cobra.Command {
	l := listening{app: a}
	var devices bool
	cmd := &cobra.Command{
		Use: "listen", Short: "Print what the microphone hears, a line for each turn, and submit nothing", Args: takes(0, 0),
		Example: "  oa listen\n  oa listen --input request.wav --json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if devices {
				return a.listDevices(cmd.Context(), senses.Listening)
			}
			err := l.run(cmd.Context(), cmd.Flags().Changed("input"))
			l.printDone(cmd.Context(), err)
			return err
		},
	}
	cmd.Flags().StringVar(&l.input, "input", "", "listen to this `file` in place of the microphone")
	cmd.Flags().StringVar(&l.device, "device", "", "the microphone's `name`, or a part of it")
	cmd.Flags().BoolVar(&devices, "devices", false, "list the microphones and speakers")
	cmd.Flags().StringVar(&l.language, "language", "", "the `code` of the language that is spoken, such as de, or auto")
	cmd.Flags().BoolVar(&l.finalOnly, "final-only", false, "give no words until a turn ends, which takes less work")
	cmd.Flags().BoolVar(&l.noNames, "no-names", false, "do not expect the project's names and your vocabulary")
	return cmd
}

func (l *listening) run(ctx context.Context, fromFile bool) (err error) {
	switch {
	case fromFile && l.input == "":
		// A script's empty variable must not switch the microphone on.
		return feature.Usagef("--input is empty; name a file, or leave the flag out to use the microphone")
	case fromFile && l.device != "":
		return feature.Usagef("--input takes the place of the microphone; leave out --device")
	case l.language != "" && senses.CheckLanguage(l.language) != nil:
		return feature.Usagef("--language %v", senses.CheckLanguage(l.language))
	case !fromFile:
		return l.withSenses(ctx, senses.Listening, func(c *feature.Caller, link senses.Link) error {
			_, err := l.listen(ctx, c, link, wire.ListenRequest{Device: cmp.Or(l.device, senses.Microphone.Get(c.Settings))})
			return err
		})
	}
	path, err := filepath.Abs(l.input)
	if err = cmp.Or(err, audio.Check(path)); err != nil {
		return fmt.Errorf("%s: %w", l.input, err)
	}
	return l.withSenses(ctx, senses.Transcribing, func(c *feature.Caller, link senses.Link) error {
		recording, err := l.listen(ctx, c, link, wire.ListenRequest{Input: path})
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", l.input, err)
		case recording.Damage != "":
			l.notify(l.input + " is damaged or cut off: " + recording.Damage)
		case l.last == "" && l.status.phrase != "":
			l.notify(fmt.Sprintf("Nothing in %s followed the wake phrase, %q.", l.input, l.status.phrase))
		case l.last == "":
			l.notify("No speech was heard in " + l.input + ".")
		}
		return nil
	})
}

func (l *listening) listen(ctx context.Context, c *feature.Caller, link senses.Link, r wire.ListenRequest) (wire.Recording, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.Parts, r.Options = link.Parts, senses.HowToListen(c, l.language)
	if !l.noNames {
		r.Jargon = senses.JargonOf(c, nil)
		if _, err := jargon.Entries(r.Jargon.Vocabulary); err != nil {
			l.notify(fmt.Sprintf("Your vocabulary is left out: %v.", err))
		}
	}
	l.status = listenStatus{out: l.stderr, phrase: r.Options.WakePhrase, asleep: r.Options.WakePhrase != ""}
	drawn := r.Input == "" && isTerminal(os.Stderr)
	r.Options.FinalOnly = l.finalOnly || !l.asJSON && !drawn
	open := false
	recording, err := senses.Call(ctx, link, wire.Listen, r, func(news wire.Listened) {
		l.status.clear()
		switch {
		case news.Open:
			open = true
			l.notify("The microphone is on. " + l.status.invitation() + "; Ctrl+C switches it off.")
		case news.Event == nil:
			l.notify(news.Notice)
		case l.print(*news.Event) != nil:
			stop()
		}
		if drawn {
			l.status.draw(news.Event)
		}
	})
	if l.status.clear(); open {
		l.notify("The microphone is off.")
	}
	_, lost := l.stdout.Write(nil)
	return recording, cmp.Or(lost, err)
}

// A listenLine is a line of --json. Its Text and Final hide the event's, to be there even when empty or false.
type listenLine struct {
	Seq  int            `json:"seq"`
	Time time.Time      `json:"time"`
	Type hear.EventType `json:"type"`
	*hear.Event
	Text   *string        `json:"text,omitempty"`
	Final  *bool          `json:"final,omitempty"`
	Status history.Status `json:"status,omitempty"`
	Error  string         `json:"error,omitempty"`
}

func (l *listening) print(e hear.Event) (err error) {
	if e.Final {
		l.last = e.Text
	}
	switch line := (listenLine{Type: e.Type, Event: &e}); {
	case l.asJSON:
		switch e.Type {
		case hear.Heard:
			line.Text, line.Final = &e.Text, &e.Final
		case hear.Waiting:
			line.Text = &e.Text
		}
		err = l.printLine(line)
	case e.Final:
		_, err = fmt.Fprintln(l.stdout, printable(e.Text))
	case e.Type == hear.Wake:
		l.notify("Heard the wake phrase.")
	}
	return err
}

func (l *listening) printLine(line listenLine) error {
	l.seq++
	line.Seq, line.Time = l.seq, time.Now()
	return printJSON(l.stdout, line)
}

func (l *listening) printDone(ctx context.Context, err error) {
	done := listenLine{Type: "done", Status: history.Complete, Text: &l.last}
	if ctx.Err() != nil {
		done.Status = history.Stopped
	} else if err != nil {
		done.Status, done.Error = history.Failed, err.Error()
	}
	if l.asJSON {
		_ = l.printLine(done)
	}
}

// A listenStatus is the terminal's last line while the microphone is on.
type listenStatus struct {
	out           io.Writer
	phrase, words string
	asleep, drawn bool
}

func (s *listenStatus) invitation() string {
	if s.asleep {
		return fmt.Sprintf("Begin with %q", s.phrase)
	}
	return "Speak now"
}

// draw takes nil for no change.
func (s *listenStatus) draw(e *hear.Event) {
	wait := ""
	switch {
	case e == nil:
	case e.Type == hear.Wake, e.Type == hear.Asleep:
		s.asleep = e.Type == hear.Asleep
	case e.Final, e.Type == hear.Dropped:
		s.words = ""
	case e.Type == hear.Waiting:
		s.words, wait = e.Text, fmt.Sprintf(" (waits %.0f s)", e.Until-e.At)
	default:
		s.words = cmp.Or(e.Text, s.words, "…")
	}
	const mark = "● REC "
	line := cmp.Or(printable(s.words), s.invitation()) + wait
	// A line that wraps cannot be redrawn, and the newest words matter most.
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 && ansi.StringWidth(mark+line) >= width {
		line = ansi.TruncateLeft(line, ansi.StringWidth(mark+line)-width+3, "…")
	}
	s.drawn = true
	fmt.Fprint(s.out, mark+line)
}

func (s *listenStatus) clear() {
	if s.drawn {
		s.drawn = false
		fmt.Fprint(s.out, "\r"+ansi.EraseLineRight)
	}
}
