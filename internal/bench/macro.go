package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/desktop/specimen"
)

const macroRows = 200

func (d *desk) slash(ctx context.Context, line string) (string, error) {
	cmd := d.oa.command(ctx, line)
	cmd.Dir = d.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// demonstrate fills the form once with xdotool, as its owner would. oa only says where the controls are.
func (d *desk) demonstrate(ctx context.Context) error {
	for _, step := range [][]string{
		{"Name", "type", "Ada"}, {"", "key", "Tab"}, {"", "type", "ada@example.org"}, {"Plan"}, {"Family"}, {"Active"}, {"Submit"},
	} {
		var args []string
		if step[0] != "" {
			cmd := d.oa.command(ctx, "tool", "--json", "desktop_click", fmt.Sprintf(`{"target":%q,"dry_run":true}`, step[0]))
			cmd.Dir = d.dir
			var found struct{ Data struct{ X, Y int } }
			if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &found) != nil {
				return fmt.Errorf("finding %s: %s", step[0], out)
			}
			args = []string{"mousemove", fmt.Sprint(found.Data.X), fmt.Sprint(found.Data.Y), "click", "1", "sleep", "0.8"}
		}
		if _, err := d.Output("xdotool", append(args, step[1:]...)...); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) macro(ctx context.Context) error {
	d, err := b.newDesk(ctx, 1)
	if err != nil {
		return err
	}
	defer d.close()
	form, err := d.show(ctx, specimen.Form)
	if err != nil {
		return err
	}
	if out, err := d.slash(ctx, "/macro record member"); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if err := d.demonstrate(ctx); err != nil {
		return err
	}
	out, err := d.slash(ctx, "/macro stop")
	if progress("%s", out); err != nil {
		return err
	}
	form.Drain(time.Second)
	if _, err := d.Output("xdotool", "getactivewindow", "windowmove", "60", "90"); err != nil {
		return err
	}

	random := rand.New(rand.NewPCG(b.seed, 0))
	var rows []string
	for n := range macroRows / b.every {
		name, plan := []string{"Zoë", "Łukasz", "Núria", "美咲"}[random.IntN(4)], []string{"Basic", "Family", "Student"}[random.IntN(3)]
		rows = append(rows, fmt.Sprintf("%s %d,member%[2]d@example.org,%s,%s", name, n, plan, []string{"yes", "no"}[random.IntN(2)]))
	}
	if err := os.WriteFile(filepath.Join(d.dir, "members.csv"), []byte("Name,Email,Plan,Active\n"+strings.Join(rows, "\n")), 0o644); err != nil {
		return err
	}
	started := time.Now()
	entered, err := d.runInterrupted(ctx, form, len(rows)/2, time.Duration(random.IntN(1000))*time.Millisecond)
	if err != nil {
		return err
	}
	once := 0
	for _, row := range rows {
		if at := slices.Index(entered, row); at >= 0 && !slices.Contains(entered[at+1:], row) {
			once++
		}
	}
	b.report.check("rows that the form holds exactly once", outOf(once, len(rows)), "all", once == len(rows))
	b.report.check("records in the form", fmt.Sprint(len(entered)), fmt.Sprint(len(rows)), len(entered) == len(rows))
	b.report.note("time for a row of five steps", millis(time.Since(started)/time.Duration(len(rows))))
	return nil
}

// runInterrupted kills the daemon some time after a number of records, runs the macro again, and returns all records.
func (d *desk) runInterrupted(ctx context.Context, form *specimen.Specimen, after int, delay time.Duration) (entered []string, err error) {
	const run = "/macro run member --each members.csv"
	take := func(lines ...specimen.Line) {
		for _, line := range lines {
			var cells []string
			if json.Unmarshal([]byte(strings.TrimPrefix(line.Text, "record ")), &cells) == nil {
				entered = append(entered, strings.Join(cells, ","))
			}
		}
	}
	ended := make(chan string, 1)
	go func() {
		out, _ := d.slash(ctx, run)
		ended <- out
	}()
	for len(entered) < after {
		select {
		case line := <-form.Lines:
			take(line)
		case out := <-ended:
			return nil, fmt.Errorf("the macro ended early: %s", out)
		}
	}
	pid, err := d.oa.daemonPid(ctx)
	if err != nil {
		return nil, err
	}
	time.Sleep(delay)
	daemon, err := os.FindProcess(pid)
	if err == nil {
		err = daemon.Kill()
	}
	if err != nil {
		return nil, err
	}
	progress("%s", <-ended)
	out, _ := d.slash(ctx, run)
	progress("%s", out)
	take(form.Drain(time.Second)...)
	return entered, nil
}
