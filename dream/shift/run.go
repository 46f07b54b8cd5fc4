package shift

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
)

// A Run is a shift as its kind sees it. Several goroutines may take steps at once; Work must wait for them.
type Run struct {
	*job
	scope string
}

// In returns the run for a part of the work. A step's name must be unique within its part.
func (r *Run) In(format string, args ...any) *Run {
	return &Run{r.job, r.scope + fmt.Sprintf(format, args...) + "/"}
}

// Spec decodes what the shift was started with.
func (r *Run) Spec(into any) error { return json.Unmarshal(r.Shift().Spec, into) }

// Maker is the one for whom the work is done.
func (r *Run) Maker() desk.Maker { return r.Shift().Maker }

// Context ends when the shift halts. A step's function is given the same.
func (r *Run) Context() context.Context { return r.ctx }

// Key names a thing in this part of the work for good, such as the source of a memory or a notice.
func (r *Run) Key(name string) string { return fmt.Sprintf("shift/%d/%s%s", r.id, r.scope, name) }

// OnEnd registers what is done when the shift ends or pauses, for whatever reason, but not when the daemon merely stops.
// The last comes first. It takes no step, and may report. After a crash it runs again.
func (r *Run) OnEnd(f func(ctx context.Context, end End) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.atEnd = append(r.atEnd, f)
}

// Report replaces the shift's report, which is Markdown.
func (r *Run) Report(text string) error {
	return r.write(store.Committed, func(rec *record) { rec.Report = text }, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE shifts SET report = ? WHERE id = ?`, text, r.id)
		return err
	})
}

// Publish replaces the shift's Data, for its kind's status command and the morning page. It is stored with each step, so keep it small.
func (r *Run) Publish(data any) error {
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	return r.write(store.Committed, func(rec *record) { rec.Data = text }, nil)
}

// Doing says in a few words where the work stands.
func (r *Run) Doing(format string, args ...any) {
	// A store that fails is met at the next step.
	_ = r.write(store.Committed, func(rec *record) { rec.Doing = OneLine(fmt.Sprintf(format, args...), 200) }, nil)
}

// A saying is a line of progress, and the part of the work that said it.
type saying struct{ scope, text string }

const (
	longestLine = 2000
	keptMinors  = 500
)

// Say adds a line of progress, unless the same part of the work said it before a restart.
func (r *Run) Say(format string, args ...any) {
	line := saying{r.scope, OneLine(fmt.Sprintf(format, args...), longestLine)}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.said[line] > 0 {
		r.said[line]--
		return
	}
	r.addLine(line, false)
}

// aside adds a minor line.
func (j *job) aside(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.addLine(saying{text: OneLine(text, 300)}, true)
	if j.minors++; j.minors%keptMinors == 0 {
		_ = j.e.c.DB.Exec(store.Committed, `DELETE FROM shift_lines WHERE seq IN
			(SELECT seq FROM shift_lines WHERE shift = ? AND minor ORDER BY seq DESC LIMIT -1 OFFSET ?)`, j.id, keptMinors)
	}
}

// addLine needs mu. Progress is not worth ending a shift for.
func (j *job) addLine(line saying, minor bool) {
	if j.dead(false) {
		return
	}
	_ = j.e.c.DB.Exec(store.Committed, `INSERT INTO shift_lines (shift, at, scope, text, minor) VALUES (?, ?, ?, ?, ?)`,
		j.id, j.e.c.Clock.Now().UnixMilli(), line.scope, line.text, minor)
	close(j.news)
	j.news = make(chan struct{})
}

// bell is closed at the next line.
func (j *job) bell() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.news
}

// Settings returns those that hold for the maker now.
func (r *Run) Settings() (*config.Values, error) { return r.e.c.Desk.Settings(r.Maker()) }
