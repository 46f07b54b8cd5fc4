package senses

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

func table(rows [][]string) string {
	var text strings.Builder
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = display.Printable(cell)
		}
		fmt.Fprintln(out, strings.Join(row, "\t"))
	}
	_ = out.Flush()
	return text.String()
}

// DeviceTable has a line for each device.
func DeviceTable(devices []wire.Device) string {
	var rows [][]string
	for _, d := range devices {
		kind, note := "speaker", d.Description
		if d.Input {
			kind = "microphone"
		}
		if d.Default {
			note = "the system's default"
		}
		rows = append(rows, []string{kind, d.Name, note})
	}
	return table(rows)
}

// FindVoices returns the voices with filter in their name or language. The notice says so if those are only the installed ones.
func FindVoices(ctx context.Context, c *feature.Caller, filter string) (voices []Voice, notice string, err error) {
	all, err := Voices(ctx, c)
	if err != nil {
		if len(all) == 0 {
			return nil, "", fmt.Errorf("no voice is installed, and the list of others cannot be had: %w", err)
		}
		notice = "Only the installed voices are listed: " + err.Error()
	}
	voices = slices.DeleteFunc(all, func(v Voice) bool {
		return !strings.Contains(strings.ToLower(v.Name+" "+v.Language), strings.ToLower(filter))
	})
	if len(voices) == 0 {
		return nil, notice, fmt.Errorf("no voice has %q in its name or language; `oa say --voices` lists them all", filter)
	}
	return voices, notice, nil
}

// VoiceTable has a line for each voice.
func VoiceTable(voices []Voice) string {
	var rows [][]string
	for _, v := range voices {
		var notes []string
		if v.Bytes > 0 {
			notes = append(notes, humanize.Bytes(uint64(v.Bytes)))
		}
		if len(v.Speakers) > 1 {
			notes = append(notes, fmt.Sprint(len(v.Speakers), " speakers"))
		}
		if v.Installed {
			notes = append(notes, "installed")
		}
		rows = append(rows, []string{v.Name, v.Language, strings.Join(notes, ", ")})
	}
	return table(rows)
}

func listVoices(ctx context.Context, c *feature.Caller, filter string) (string, error) {
	voices, notice, err := FindVoices(ctx, c, filter)
	inUse := "The voice is " + VoiceName.Get(c.Settings) + ". `/voice NAME` chooses another, and takes the path or URL of an .onnx file too."
	return strings.TrimSpace(VoiceTable(voices) + inUse + "\n" + notice), err
}

// meantVoice takes a part of a name too, such as "amy". An installed voice wins, and then one of medium quality.
func meantVoice(ctx context.Context, c *feature.Caller, name string) (string, error) {
	if checkVoiceName(name) == nil {
		return name, nil
	}
	part, speaker := cutSpeaker(name)
	fits := func(v Voice) bool { return strings.Contains(strings.ToLower(v.Name), strings.ToLower(part)) }
	voices := only(installedVoices(c), fits)
	if len(voices) == 0 {
		all, _ := Voices(ctx, c)
		voices = only(all, fits)
	}
	if medium := only(voices, func(v Voice) bool { return strings.HasSuffix(v.Name, "-medium") }); len(medium) == 1 {
		voices = medium
	}
	switch {
	case len(voices) == 0:
		return "", feature.Usagef("no voice is called %q; `oa /voice list` shows them, and the path or URL of an .onnx file adds your own", name)
	case len(voices) > 1:
		return "", feature.Usagef("%q fits %d voices; `oa /voice list %s` shows them", name, len(voices), part)
	}
	return strings.TrimSuffix(voices[0].Name+"#"+speaker, "#"), nil
}

func only(voices []Voice, fits func(Voice) bool) []Voice {
	return slices.DeleteFunc(slices.Clone(voices), func(v Voice) bool { return !fits(v) })
}

// voiceArguments offers only what is installed, since a key press must not reach the network.
func voiceArguments(_ context.Context, c *feature.Caller) (found []feature.Argument, _ error) {
	for _, v := range installedVoices(c) {
		found = append(found, feature.Argument{Value: v.Name, Detail: "installed"})
	}
	return found, nil
}
