package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/wire"
)

const sayExamples = `  oa say "The build is green."
  oa "explain this repository" | oa say
  oa say --voice en_GB-cori-high --out hello.wav "Good morning."
  oa say --voices german`

func (a *app) sayCommand() *cobra.Command {
	var out string
	var voices, devices bool
	cmd := &cobra.Command{
		Use: "say [TEXT]", Short: "Say a text aloud; with none, say what is piped in as it arrives", Example: sayExamples, Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			for flag, key := range map[string]string{"voice": senses.VoiceName.Name(), "device": senses.Output.Name(), "speed": senses.Speed.Name()} {
				if cmd.Flags().Changed(flag) {
					a.settings[key] = cmd.Flags().Lookup(flag).Value.String()
				}
			}
			text := strings.Join(args, " ")
			switch {
			case voices:
				return a.listVoices(cmd.Context(), text)
			case devices:
				return a.listDevices(cmd.Context(), senses.Speaking)
			case out == "-" && (a.asJSON || isTerminal(os.Stdout)):
				return feature.Usagef("--out - writes sound to stdout; pipe it to a program, and leave out --json")
			case len(args) == 0 && isTerminal(os.Stdin), len(args) > 0 && strings.TrimSpace(text) == "":
				return feature.Usagef(`give the text, as in oa say "Hello.", or pipe it in`)
			case len(args) == 0:
				return a.say(cmd.Context(), os.Stdin, out)
			}
			return a.say(cmd.Context(), strings.NewReader(text), out)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&out, "out", "o", "", "write a WAV `file` and play nothing; - for stdout")
	flags.String("voice", "", "the Piper `voice`: a name, a file or a URL, with #SPEAKER if it has several")
	flags.String("device", "", "the sound device's `name`, or a part of it")
	flags.String("speed", "", "the pace, in `percent` from 50 to 300")
	flags.BoolVar(&voices, "voices", false, "list the voices, or those with TEXT in their name or language")
	flags.BoolVar(&devices, "devices", false, "list the speakers and microphones")
	return cmd
}

// The lines of `oa say --json`.
type (
	clauseLine struct {
		Type string `json:"type"`
		wire.Clause
	}
	saidLine struct {
		Type string `json:"type"`
		wire.Said
	}
)

func (a *app) say(ctx context.Context, text io.Reader, out string) error {
	return a.withSenses(ctx, senses.Speaking, func(c *feature.Caller, link senses.Link) error {
		var listener senses.Listener
		if a.asJSON {
			listener.Clause = func(clause wire.Clause) { _ = printJSON(a.stdout, clauseLine{"clause", clause}) }
		}
		file := soundFile{path: out, stdout: a.stdout}
		if out != "" {
			listener.Sound = file.write
		}
		said, err := senses.Say(ctx, link, c.Settings, text, listener)
		if a.asJSON {
			_ = printJSON(a.stdout, saidLine{"done", said})
		}
		switch err = cmp.Or(err, file.close()); {
		case errors.Is(err, senses.ErrNotText):
			return feature.Usagef("%v", err)
		case err == nil && said.Seconds == 0:
			return errors.New("the text has no words that this voice can say")
		}
		return err
	})
}

// A soundFile is made with its first sound, so a run that fails before that leaves an older file alone.
type soundFile struct {
	path   string
	stdout io.Writer
	file   *os.File
	wav    *audio.WAV
}

func (f *soundFile) write(sound wire.Sound) (err error) {
	if f.wav == nil {
		to := f.stdout
		if f.path != "-" {
			if f.file, err = os.Create(f.path); err != nil {
				return fmt.Errorf("%w; give --out a file in a folder that you can write to", err)
			}
			to = f.file
		}
		f.wav = audio.NewWAV(to, sound.Rate)
	}
	return f.wav.Write(sound.Samples)
}

func (f *soundFile) close() (err error) {
	if f.wav != nil {
		err = f.wav.Close()
	}
	if f.file != nil {
		err = cmp.Or(err, f.file.Close())
	}
	return err
}

func (a *app) listVoices(ctx context.Context, filter string) error {
	c, err := a.caller()
	if err != nil {
		return err
	}
	voices, notice, err := senses.FindVoices(ctx, c, filter)
	if notice != "" {
		a.notify(notice)
	}
	if err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(a.stdout, voices)
	}
	_, err = fmt.Fprint(a.stdout, senses.VoiceTable(voices))
	return err
}
