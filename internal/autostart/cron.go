package autostart

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config/statefile"
)

// cron supervises nothing, so a second line looks each minute for a daemon that has crashed.
type cron struct{ Service }

// maxCronLine is below the 1,000 bytes at which Vixie cron cuts or refuses a command.
const maxCronLine = 990

func cronMark(r Record) string { return " # oa service: " + r.Name }

// cronQuote quotes for the shell and for cron, which ends a command at a bare %. Crons differ on whether they drop the
// backslash before a % or another backslash, so a % stands outside the quotes, and a quote follows each backslash.
func cronQuote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "%", `'\%'`, `\`, `\''`).Replace(text) + "'"
}

func cronLines(r Record) []string {
	var command strings.Builder
	for _, v := range r.variables() {
		command.WriteString(v[0] + "=" + cronQuote(v[1]) + " ")
	}
	line := func(when string, mode Mode) string {
		return fmt.Sprintf("%s %s%s serve %s >/dev/null 2>&1%s\n", when, &command, cronQuote(r.Program), mode.Argument(), cronMark(r))
	}
	return []string{line("@reboot", Start), line("* * * * *", Revive)}
}

// withLines puts lines where the entry's own were, or else at the end.
func withLines(table string, r Record, lines []string) string {
	var out strings.Builder
	for line := range strings.Lines(table) {
		if strings.HasSuffix(strings.TrimRight(line, " \t\r\n"), cronMark(r)) {
			line, lines = strings.Join(lines, ""), nil
		}
		out.WriteString(line)
	}
	if len(lines) > 0 && out.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
	return out.String() + strings.Join(lines, "")
}

// read takes the table for empty only when crontab says that there is none: writing would otherwise wipe it.
func (m cron) read(ctx context.Context) (string, error) {
	table, err := m.run(ctx, "", "crontab", "-l")
	if refused, ok := errors.AsType[*refusal](err); ok && table == "" {
		said := strings.ToLower(refused.said)
		// The second is BusyBox's way to say it.
		if strings.Contains(said, "no crontab for") || strings.Contains(said, "can't open '") && strings.HasSuffix(said, "no such file or directory") {
			return "", nil
		}
	}
	return table, err
}

func (m cron) rewrite(ctx context.Context, r Record, lines []string) (changed bool, err error) {
	// All of a user's homes share the table, and so the lock.
	lock := filepath.Join(m.userFolder("XDG_DATA_HOME", ".local", "share"), "open-agents", "crontab.lock")
	if err := os.MkdirAll(filepath.Dir(lock), 0o700); err != nil {
		return false, err
	}
	err = statefile.Locked(lock, func() error {
		before, err := m.read(ctx)
		if err != nil {
			return fmt.Errorf("%w; your crontab is left as it is, since it cannot be read", err)
		}
		after := withLines(before, r, lines)
		if changed = after != before; changed {
			_, err = m.run(ctx, after, "crontab", "-")
		}
		return err
	})
	return changed, err
}

func (m cron) install(ctx context.Context, r *Record, _ bool) error {
	lines := cronLines(*r)
	if len(lines[1]) > maxCronLine {
		return errors.New("the paths of oa, its home and its cache are together too long for a line of a crontab; move one of them")
	}
	_, err := m.rewrite(ctx, *r, lines)
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("no service manager answers and there is no `crontab`; install cron, or have your init system run `oa serve`")
	}
	return err
}

func (m cron) remove(ctx context.Context, r Record) (bool, error) {
	found, err := m.rewrite(ctx, r, nil)
	if errors.Is(err, exec.ErrNotFound) {
		return false, nil
	}
	return found, err
}

func (m cron) inspect(ctx context.Context, r Record) (State, error) {
	state := State{Boot: true}
	table, err := m.read(ctx)
	if err == nil && withLines(table, r, cronLines(r)) != table {
		state.fault("oa's lines in your crontab are gone or changed", reinstall)
	}
	if m.system == "linux" && cronIsDown("/proc") {
		state.fault("no cron daemon is running, so nothing reads your crontab", "start cron, and have the system start it at boot")
	}
	return state, err
}

// cronIsDown is false where the processes of other users are hidden.
func cronIsDown(proc string) bool {
	names, _ := filepath.Glob(filepath.Join(proc, "[0-9]*", "comm"))
	return slices.Contains(names, filepath.Join(proc, "1", "comm")) && !slices.ContainsFunc(names, func(path string) bool {
		name, _ := os.ReadFile(path)
		return strings.Contains(string(name), "cron") && !strings.Contains(string(name), "crontab")
	})
}
