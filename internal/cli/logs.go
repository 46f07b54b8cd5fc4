package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/filewatch"
	"github.com/oa/oa/internal/logfile"
)

const allLines = "all"

// A logQuery says which of the log's past is wanted. A negative count is all of it.
type logQuery struct {
	count  int
	since  time.Time
	follow bool
}

func (a *app) logsCommand() *cobra.Command {
	var query logQuery
	var lines, since string
	cmd := &cobra.Command{
		Use: "logs", Short: "Show the daemon's log", Args: takes(0, 0),
		Long:    "Show the end of the daemon's log, across its rotated files. It never starts the daemon.",
		Example: "  oa logs -f\n  oa logs -n 200\n  oa logs --since 2h",
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("since") {
				if query.since, err = parseSince(since, time.Now()); err != nil {
					return err
				}
				if !cmd.Flags().Changed("lines") {
					lines = allLines
				}
			}
			if query.count, err = strconv.Atoi(lines); lines == allLines {
				query.count = -1
			} else if err != nil || query.count < 0 {
				return feature.Usagef("--lines takes a number of 0 or more, or %q, not %q", allLines, lines)
			}
			return a.showLog(cmd.Context(), query)
		},
	}
	cmd.Flags().BoolVarP(&query.follow, "follow", "f", false, "go on with new lines, through rotation and restarts, until Ctrl+C")
	cmd.Flags().StringVarP(&lines, "lines", "n", "50", "the `number` of last lines, or all")
	cmd.Flags().StringVar(&since, "since", "", "all lines from this `time` on: 10m, 2h, 3d, today, yesterday, 14:30, 2027-01-31 or '2027-01-31 14:30'")
	return cmd
}

func (a *app) showLog(ctx context.Context, query logQuery) error {
	h, err := home()
	if err != nil {
		return err
	}
	reader, redact := logfile.NewReader(api.LogPath(h)), daemon.Redactor(h)
	defer reader.Close()
	show := func(lines []string, err error) error {
		if len(lines) > 0 {
			// The trace of a crash is written by the runtime, past the daemon's own redaction.
			if _, err := fmt.Fprintln(a.stdout, printable(redact(strings.Join(lines, "\n")))); err != nil {
				return err
			}
		}
		return err
	}
	lines, err := reader.Lines()
	if len(lines) == 0 && err == nil {
		a.notify("The log is empty.")
	}
	if !query.since.IsZero() {
		lines = reader.Since(query.since, lines)
	}
	if query.count >= 0 {
		lines = lines[max(len(lines)-query.count, 0):]
	}
	if err := show(lines, err); err != nil || !query.follow {
		return err
	}
	return filewatch.Watch(ctx, func() error { return show(reader.Lines()) }, api.LogPath(h))
}

// parseSince reads a moment in the past. A time of day that has yet to come is yesterday's.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	dayAt := func(back, hour, minute, second int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-back, hour, minute, second, 0, now.Location())
	}
	switch strings.ToLower(text) {
	case "today":
		return dayAt(0, 0, 0, 0), nil
	case "yesterday":
		return dayAt(1, 0, 0, 0), nil
	}
	if back, ok := parseAge(text); ok {
		return now.Add(-back), nil
	}
	for _, layout := range []string{"15:04", time.TimeOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			if at := dayAt(0, t.Hour(), t.Minute(), t.Second()); !at.After(now) {
				return at, nil
			}
			return dayAt(1, t.Hour(), t.Minute(), t.Second()), nil
		}
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, time.DateTime + " -07:00", "2006-01-02 15:04:05Z07:00"} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, "T", " ", 1), now.Location()); err == nil {
			return at, nil
		}
	}
	return time.Time{}, feature.Usagef("--since takes an age (10m, 2h, 3d), today, yesterday, a time (14:30), a date (2027-01-31) or both, not %q", text)
}

func parseAge(text string) (time.Duration, bool) {
	text = strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(text), " ago"), " ", "")
	text = strings.NewReplacer("seconds", "s", "second", "s", "minutes", "m", "minute", "m", "min", "m", "hours", "h", "hour", "h", "days", "d", "day", "d").Replace(text)
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}
