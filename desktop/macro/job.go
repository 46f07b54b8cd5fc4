package macro

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/table"
)

// A Job is a macro that is ready to run, once or for each row of a table.
type Job struct {
	// Rows is nil without a table.
	Rows []Row
	// Bindings says what each column goes to, and what of the file was left out.
	Bindings []string

	steps   []Step
	columns []string
	getenv  func(string) string
	ledger  ledger
}

// Open loads a macro and binds a table to it. file is an absolute path, or "".
func (s Shelf) Open(ctx context.Context, db *store.DB, name, file string, getenv func(string) string) (*Job, error) {
	steps, err := s.Load(name)
	if err != nil {
		return nil, err
	}
	j := &Job{steps: steps, getenv: getenv, ledger: ledger{db, name, file}}
	if file == "" {
		return j, nil
	}
	t, err := table.ReadAll(ctx, file)
	if err != nil {
		return nil, err
	}
	if len(t.Rows) == 0 {
		return nil, fmt.Errorf("%s has a heading and no rows", file)
	}
	var guessed []string
	if j.steps, j.Bindings, guessed, err = bind(ctx, steps, *t); err != nil {
		return nil, err
	}
	if len(t.Sheets) > 1 {
		j.Bindings = append(j.Bindings, fmt.Sprintf("The rows are those of the sheet %q.", t.Sheet))
	}
	for _, note := range t.Notes {
		j.Bindings = append(j.Bindings, note.Text+".")
	}
	j.columns = t.Columns
	used := usedColumns(t.Columns, j.steps)
	if err := j.ledger.guess(t.Columns, used, guessed); err != nil {
		return nil, err
	}
	j.Rows, err = j.ledger.rows(*t, used)
	return j, err
}

func (j *Job) filled(cells []string) (steps []Step, err error) {
	steps = slices.Clone(j.steps)
	for i := range steps {
		if steps[i], err = (row{j.columns, cells, j.getenv}).filled(steps[i]); err != nil {
			return nil, fmt.Errorf("step %d (%s): %w", i+1, j.steps[i], err)
		}
	}
	return steps, nil
}

func pending(r Row) bool { return r.State == Todo || r.State == Failed }

// Run stops at the first step that does not verify. progress is told of each row as it begins.
func (j *Job) Run(ctx context.Context, p Player, progress func(row int)) error {
	if err := p.CloseMenus(ctx, j.steps[0].Program); err != nil {
		return fmt.Errorf("its start: %w", err)
	}
	if j.Rows == nil {
		steps, err := j.filled(nil)
		if err != nil {
			return err
		}
		return p.playAll(ctx, j.steps, steps, 0, len(steps))
	}
	// A bad cell is found before anything is entered.
	for _, r := range j.Rows {
		if _, err := j.filled(r.cells); err != nil && pending(r) {
			return fmt.Errorf("its start, with nothing entered, because of row %d, %w", r.Number, err)
		}
	}
	for i := range j.Rows {
		if r := &j.Rows[i]; pending(*r) {
			progress(r.Number)
			if err := j.enter(ctx, p, r); err != nil {
				return fmt.Errorf("row %d, %w", r.Number, err)
			}
		}
	}
	return nil
}

func (j *Job) enter(ctx context.Context, p Player, r *Row) error {
	steps, err := j.filled(r.cells)
	if err != nil {
		return err
	}
	commit := commitStep(j.steps)
	if err = p.playAll(ctx, j.steps, steps, 0, commit); err == nil {
		committing := *p.Hands
		committing.Committing = func(held context.Context) (context.Context, error) {
			if held.Err() != nil {
				return nil, context.Cause(held)
			}
			// A stop now would leave the row in doubt, so this one act is seen through.
			return context.WithoutCancel(held), j.ledger.mark(r, Unknown, "oa ended while it was being submitted")
		}
		err = Player{&committing, p.Launch}.playAll(ctx, j.steps, steps, commit, commit+1)
	}
	if err == nil {
		err = p.playAll(ctx, j.steps, steps, commit+1, len(steps))
	}
	switch {
	case err == nil:
		return j.ledger.mark(r, Done, "")
	case r.State == Unknown:
		return errors.Join(err, j.ledger.mark(r, Unknown, firstLine(err)))
	case ctx.Err() != nil || hands.TakenOver(err):
		return err
	}
	return errors.Join(err, j.ledger.mark(r, Failed, firstLine(err)))
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// Mark sets the state of rows, given as "7", "3-5,9" or "all".
func (j *Job) Mark(rows string, state State) error {
	var chosen []int
	for part := range strings.SplitSeq(strings.ReplaceAll(rows, "all", fmt.Sprint("1-", len(j.Rows))), ",") {
		first, last, ranged := strings.Cut(part, "-")
		if !ranged {
			last = first
		}
		from, _ := strconv.Atoi(first)
		to, _ := strconv.Atoi(last)
		if from < 1 || to < from || to > len(j.Rows) {
			return fmt.Errorf("%q names no rows; they run from 1 to %d, as in 7 or 3-5,9 or all", part, len(j.Rows))
		}
		for n := from; n <= to; n++ {
			chosen = append(chosen, n)
		}
	}
	for _, n := range chosen {
		if err := j.ledger.mark(&j.Rows[n-1], state, ""); err != nil {
			return err
		}
	}
	return nil
}

// Count returns how many rows have a state.
func (j *Job) Count(state State) (n int) {
	for _, r := range j.Rows {
		if r.State == state {
			n++
		}
	}
	return n
}

// Report says where the rows stand, and what to do about those in doubt.
func (j *Job) Report() string {
	const most = 20
	lines := []string{fmt.Sprintf("Of %d rows, %d done, %d failed, %d unknown, %d to do.", len(j.Rows), j.Count(Done), j.Count(Failed), j.Count(Unknown), j.Count(Todo))}
	for _, r := range j.Rows {
		if (r.State == Failed || r.State == Unknown) && len(lines) <= most {
			lines = append(lines, fmt.Sprintf("Row %d (%s) %s: %s", r.Number, r.cells[0], r.State, r.Detail))
		}
	}
	if j.Count(Unknown) > 0 {
		lines = append(lines, fmt.Sprintf("An unknown row is never entered again by itself. Look whether it arrived, then say so: /macro mark %s ROW done|todo --each %q",
			j.ledger.macro, j.ledger.file))
	}
	if j.Count(Failed) > 0 {
		lines = append(lines, fmt.Sprintf("Mend a failed row, or pass over it: /macro mark %s ROW done --each %q", j.ledger.macro, j.ledger.file))
	}
	if slices.ContainsFunc(j.Rows, pending) && j.Count(Todo) < len(j.Rows) {
		lines = append(lines, "The same /macro run goes on from there.")
	}
	return strings.Join(lines, "\n")
}

// Steps returns how many the macro has.
func (j *Job) Steps() int { return len(j.steps) }
