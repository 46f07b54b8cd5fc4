package jobs

import (
	"context"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/retain"
)

const (
	// pruneBatch keeps each commit short.
	pruneBatch = "500"
	// Of a job's lines that are older than crowdedAge, only those among its newest mostLines stay, unless history is kept for ever.
	mostLines  = 5000
	crowdedAge = 7 * 24 * time.Hour
)

// Prune deletes old history, and jobs that have long been done, and says what it deleted.
// A job's newest run stays as long as the job, and a job as long as any that it made.
func (e *Engine) Prune(ctx context.Context, round retain.Round) (deleted string, err error) {
	before, ok := round.Before(keepRuns)
	if !ok {
		return "", nil
	}
	const spare = ` AND outcome NOT IN ('waiting', 'running') AND id != (SELECT last_run FROM jobs WHERE jobs.id = job)`
	lines, err := e.deleteAll(ctx, `job_runs`, `until < ?1`+spare, before.UnixMilli())
	if err != nil {
		return "", err
	}
	crowded, err := all(e.DB, scanNumber, `SELECT job FROM job_runs GROUP BY job HAVING count(*) > ?`, mostLines)
	if err != nil {
		return "", err
	}
	for _, job := range crowded {
		more, err := e.deleteAll(ctx, `job_runs`, `job = ?1 AND until < ?2 AND id <= (SELECT id FROM job_runs WHERE job = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?3)`+spare,
			job, round.Now.Add(-crowdedAge).UnixMilli(), mostLines)
		if lines += more; err != nil {
			return "", err
		}
	}
	jobs, err := e.deleteAll(ctx, `jobs`, `state = 'done' AND fault = '' AND through < ?1 AND NOT EXISTS (SELECT 1 FROM jobs AS child WHERE child.parent = jobs.id)
		AND NOT EXISTS (SELECT 1 FROM job_runs WHERE job = jobs.id AND (until >= ?1 OR outcome IN ('waiting', 'running')))`, before.UnixMilli())
	var parts []string
	if lines > 0 {
		parts = append(parts, amount.Of(lines, "job run"))
	}
	if jobs > 0 {
		parts = append(parts, amount.Of(jobs, "finished job"))
	}
	return strings.Join(parts, ", "), err
}

func (e *Engine) deleteAll(ctx context.Context, table, where string, args ...any) (count int, err error) {
	statement := `DELETE FROM ` + table + ` WHERE id IN (SELECT id FROM ` + table + ` WHERE ` + where + ` LIMIT ` + pruneBatch + `)`
	for ctx.Err() == nil {
		var batch int64
		err := e.commit(func(c *change) (err error) {
			batch, err = c.affected(statement, args...)
			return err
		})
		if err != nil || batch == 0 {
			return count, err
		}
		count += int(batch)
	}
	return count, ctx.Err()
}
