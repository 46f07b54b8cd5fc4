package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/specimen"
	"github.com/oa/oa/senses/sensestest"
)

// A desk is a private desktop with an oa of its own.
type desk struct {
	*desktoptest.Desktop
	oa    *oa
	dir   string
	scale int
}

func (b *bench) newDesk(ctx context.Context, scale int) (*desk, error) {
	dir, err := b.newProject(ctx, files{"README.md": "# Desk\n"})
	if err != nil {
		return nil, err
	}
	d, err := desktoptest.Start(desktoptest.Options{Scale: scale})
	if err != nil {
		return nil, err
	}
	o, err := b.newOA(append(d.Environ(), "OA_TRUST_PROJECT=1"))
	return &desk{d, o, dir, scale}, err
}

func (d *desk) close() {
	d.oa.shutdown()
	d.Close()
}

type toolReply struct {
	OK     bool
	Output string
}

func (d *desk) tool(ctx context.Context, name, args string) (reply toolReply) {
	cmd := d.oa.command(ctx, "tool", "--json", name, args)
	cmd.Dir, cmd.Stderr = d.dir, os.Stderr
	if out, _ := cmd.Output(); json.Unmarshal(out, &reply) != nil {
		reply.Output = string(out)
	}
	return reply
}

// click returns what the program did about it, and how long after the start of `oa tool` it did that.
func (d *desk) click(ctx context.Context, s *specimen.Specimen, phrase string) (reply toolReply, reactions []string, took time.Duration) {
	args, _ := json.Marshal(map[string]string{"target": phrase})
	started := time.Now()
	reply = d.tool(ctx, "desktop_click", string(args))
	for i, line := range s.Drain(100 * time.Millisecond) {
		if reactions = append(reactions, strings.TrimPrefix(line.Text, "hit ")); i == 0 {
			took = line.Time.Sub(started)
		}
	}
	if strings.Contains(reply.Output, "a menu of") {
		_, _ = d.Output("xdotool", "key", "Escape", "sleep", "0.2")
	}
	return reply, reactions, took
}

// A tally counts clicks of one sort.
type tally struct {
	right, tried int
	times        []time.Duration
}

func (t *tally) add(phrase string, right bool, reply toolReply, reactions []string, took time.Duration) {
	if t.tried++; !right {
		first, _, _ := strings.Cut(reply.Output, "\nWhat is there")
		progress("%q gave %q: %s", phrase, reactions, first)
		return
	}
	if t.right++; took > 0 {
		t.times = append(t.times, took)
	}
}

func (t *tally) try(ctx context.Context, d *desk, s *specimen.Specimen, targets ...target) {
	for _, want := range targets {
		reply, reactions, took := d.click(ctx, s, want.phrase)
		t.add(want.phrase, slices.Equal(reactions, []string{want.reaction}), reply, reactions, took)
	}
}

func (b *bench) clicks(ctx context.Context) error {
	paddle, err := sensestest.Prepare(ctx, os.Stderr)
	if err != nil {
		return err
	}
	for _, scale := range []int{1, 2} {
		d, err := b.newDesk(ctx, scale)
		if err != nil {
			return err
		}
		if b.wants("tree") {
			err = b.clicksByTree(ctx, d)
		}
		if err == nil && b.wants("tk") {
			err = b.clicksByPixels(ctx, d, paddle)
		}
		if d.close(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (b *bench) wants(step string) bool { return b.only == nil || slices.Contains(b.only, step) }

// show starts a specimen, and lets oa connect and meet it before anything is timed.
func (d *desk) show(ctx context.Context, kind specimen.Kind) (*specimen.Specimen, error) {
	s, err := specimen.Start(ctx, d.Desktop, kind, d.scale)
	if err == nil {
		d.tool(ctx, "desktop_wait", fmt.Sprintf(`{"window":%q}`, kind))
		d.tool(ctx, "desktop_describe", "{}")
		s.Drain(time.Second)
	}
	return s, err
}

func (b *bench) clicksByTree(ctx context.Context, d *desk) error {
	var named, described, absent tally
	for _, g := range galleries() {
		s, err := d.show(ctx, g.kind)
		if err != nil {
			return err
		}
		before := len(named.times)
		for _, name := range g.named {
			named.try(ctx, d, s, target{name, name})
		}
		described.try(ctx, d, s, g.described...)
		for _, phrase := range g.absent {
			reply, reactions, _ := d.click(ctx, s, phrase)
			absent.add(phrase, !reply.OK && reactions == nil, reply, reactions, 0)
		}
		if s.Close(); len(named.times) > before {
			b.report.note(fmt.Sprintf("scale %d, request to click in %s, median", d.scale, g.kind), millis(median(named.times[before:])))
		}
	}
	if err := cmp.Or(d.calculate(ctx, &named), d.answerDialogs(ctx, &named)); err != nil {
		return err
	}
	at := fmt.Sprintf("scale %d, ", d.scale)
	right, tried := named.right+described.right, named.tried+described.tried
	b.report.check(at+"controls hit", outOf(right, tried), "at least 98%", 100*right >= 98*tried)
	b.report.note(at+"of those, by role, ordinal, relation or synonym", outOf(described.right, described.tried))
	b.report.check(at+"absent targets not clicked", outOf(absent.right, absent.tried), "all", absent.right == absent.tried)
	b.timely(at+"request to click, median", append(named.times, described.times...), 300*time.Millisecond)
	return nil
}

func (b *bench) timely(figure string, times []time.Duration, most time.Duration) {
	if len(times) > 0 {
		b.report.check(figure, millis(median(times)), "at most "+most.String(), median(times) <= most)
	}
}

// calculate judges by the display, which galculator copies to the clipboard. That cannot be timed.
func (d *desk) calculate(ctx context.Context, t *tally) error {
	s, err := specimen.Of(d.Run("galculator"))
	if err != nil {
		return err
	}
	defer s.Close()
	d.tool(ctx, "desktop_wait", `{"target":"sqrt"}`)
	for _, key := range calculatorKeys() {
		reply, _, _ := d.click(ctx, s, key.phrase)
		_, _ = d.Output("xdotool", "key", "ctrl+c", "sleep", "0.2")
		shown, _ := d.Output("xclip", "-o", "-selection", "clipboard")
		t.add(key.phrase, strings.TrimSpace(shown) == key.reaction, reply, []string{shown}, 0)
	}
	return nil
}

func (d *desk) answerDialogs(ctx context.Context, t *tally) error {
	args := []string{"--question", "--switch", "--text", "A file of that name exists."}
	for _, name := range dialogButtons() {
		args = append(args, "--extra-button", name)
	}
	for _, name := range dialogButtons() {
		s, err := specimen.Of(d.Run("zenity", args...))
		if err != nil {
			return err
		}
		d.tool(ctx, "desktop_wait", `{"target":"Skip"}`)
		t.try(ctx, d, s, target{name, name})
		s.Close()
	}
	return nil
}

func (b *bench) clicksByPixels(ctx context.Context, d *desk, paddle string) error {
	for _, engine := range []struct{ name, setting string }{{"Tesseract", "tesseract"}, {"PP-OCR", paddle}} {
		d.oa = d.oa.with("OA_OCR_MODEL=" + engine.setting)
		s, err := d.show(ctx, specimen.Tk)
		if err != nil {
			return err
		}
		var t tally
		for i, want := range tkTargets() {
			// oa remembers what it has read, so each request meets a window of a new size.
			_, _ = d.Output("xdotool", "getactivewindow", "windowsize", fmt.Sprint((660+i)*d.scale), fmt.Sprint(380*d.scale), "sleep", "0.2")
			t.try(ctx, d, s, want)
		}
		s.Close()
		at := fmt.Sprintf("scale %d, Tk with %s, ", d.scale, engine.name)
		b.report.check(at+"controls hit", outOf(t.right, t.tried), "at least 90%", 10*t.right >= 9*t.tried)
		b.timely(at+"request to click, median", t.times, time.Second)
	}
	return nil
}
