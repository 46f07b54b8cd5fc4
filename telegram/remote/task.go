package remote

import (
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
)

// answerStart is how many characters of a task's answer are sent.
const answerStart = 700

// tellEnding tells of a long task at the desk that the admin was not watching. Whoever stopped one knows that it has ended,
// and a job's result comes as a Notice.
func (r *Remote) tellEnding(e desk.Event, watcher botapi.Place) error {
	began, known := r.began[e.Session]
	delete(r.began, e.Session)
	if !known || e.Job || e.Chat != "" || watcher != (botapi.Place{}) || e.State == desk.Stopped || r.cfg.Admin() == 0 {
		return nil
	}
	// The wall clock counts the time in which the computer slept, as the person who waits does.
	took := e.Time.Round(0).Sub(began.Round(0))
	if settings := r.cfg.Settings(); !tellTasks.Get(settings) || took < longTask.Get(settings) {
		return nil
	}
	return r.hold(nil, heldText{kind: taskKind, text: taskReport(e, took)})
}

func taskReport(e desk.Event, took time.Duration) string {
	head := "⚠️ **Failed"
	switch e.State {
	case desk.Complete:
		head = "✅ **Done"
	case desk.Limit:
		head = "⏸ **Stopped at a limit"
	case desk.Interrupted:
		head = "⚠️ **Interrupted"
	default:
	}
	text := head + " after " + spoken(took) + "**  \n" + taskName(e.Task)
	if e.Error != "" {
		text += "\n\n" + live.Prose(e.Error, reasonRoom)
	}
	start, cut := live.Cut(strings.TrimSpace(e.Text), answerStart)
	if at := strings.LastIndexAny(start, " \n"); cut && at > len(start)/2 {
		start = start[:at]
	}
	if start != "" {
		text += "\n\n" + strings.TrimRight(markup.CloseFence(start), "\n")
	}
	if cut {
		text += "\n\n… The rest is at the desk."
	}
	return text
}

func spoken(d time.Duration) string {
	switch minutes := int(d / time.Minute); {
	case minutes == 0:
		return fmt.Sprintf("%d s", int(d/time.Second))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
	}
}
