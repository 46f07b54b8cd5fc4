//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/scheduler"
	"github.com/oa/oa/scheduler/jobs"
)

// dataOf runs a tool that must succeed, and returns its Data.
func dataOf[T any](w *world, tool, args string) T {
	w.Helper()
	return decode[struct{ Data T }](w, w.oa("tool", "--json", tool, args)).Data
}

// refusalOf runs oa, which must fail, and returns all that it said.
func (w *world) refusalOf(args ...string) string {
	w.Helper()
	c := w.start(args...).wait()
	if c.cmd.ProcessState.Success() {
		w.Errorf("%q is not refused: %s", args, &c.stdout)
	}
	return c.stdout.String() + c.stderr.String()
}

func (w *world) runsOf(job string) []scheduler.RunData {
	w.Helper()
	return dataOf[scheduler.History](w, "scheduler", fmt.Sprintf(`{"action":"history","id":%q,"count":100}`, job)).Runs
}

// onlyRun waits for the end of a job's run, and fails if it has had another.
func (w *world) onlyRun(job string) scheduler.RunData {
	w.Helper()
	var runs []scheduler.RunData
	w.await("the run of "+job, func() bool {
		runs = w.runsOf(job)
		return len(runs) > 0 && !runs[0].Outcome.Open()
	})
	if len(runs) != 1 {
		w.Fatalf("%s has the runs %+v", job, runs)
	}
	return runs[0]
}

func TestScheduleCommandManagesAJob(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "timeZone", "Europe/Rome")
	w.holds(w.oa("/schedule"), "There are no jobs")
	w.holds(w.oa("/schedule WeekDays at 8:15 summarise Ann's commits --name digest --budget 10m --missed skip"),
		"Job 1 is set: every weekday at 08:15.", "Next run: ", "Task: summarise Ann's commits", "In: "+w.project, "Budget for a run: 10m", "is skipped",
		"`oa service install`")
	w.holds(w.oa("/schedule list"), "[1] digest", "every weekday at 08:15; next ")
	w.holds(w.oa("/schedule preview digest --from 2031-03-28 09:00 --count 2"), "Mon 31 Mar 2031 08:15 CEST", "Tue 1 Apr 2031 08:15 CEST")
	w.holds(w.oa("/schedule preview 0 9 * * 7 --zone asia/tokyo"), "Every Sunday at 09:00 (Asia/Tokyo)", "09:00 JST")

	w.holds(w.oa("/schedule pause digest"), "is paused")
	w.holds(w.oa("/schedule show 1"), "It is paused")
	w.model.queue(modelserver.Say("Two commits."))
	w.holds(w.oa("/schedule run 1"), "Two commits.")
	w.holds(string(w.model.last().Body), "summarise Ann's commits")
	w.holds(w.oa("/schedule history digest"), "ran, by hand", "Two commits.")
	w.holds(w.oa("/schedule edit 1 every monday at 9"), "is changed: every Monday at 09:00", "Task: summarise Ann's commits")
	w.holds(w.oa("/schedule resume 1"), "is resumed", "Next run: ")
	w.holds(w.oa("/schedule delete digest"), "is deleted")
	w.holds(w.oa("/schedule"), "There are no jobs")
}

func TestScheduleTellsASingleRunByTheOwnersPresentZone(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "timeZone", "UTC")
	w.oa("/schedule 2099-04-01 09:00 tidy up")
	w.oa("config", "set", "timeZone", "Asia/Tokyo")
	w.holds(w.oa("/schedule"), "1 April 2099 at 18:00")
	w.holds(w.oa("/schedule show 1"), "once, on Wednesday 1 April 2099 at 18:00")
}

func TestScheduleCommandTakesSeveralJobs(t *testing.T) {
	w := newWorld(t)
	w.oa("/schedule every 9 hours tidy up")
	w.oa("/schedule every 9 hours sweep")
	w.holds(w.oa("/schedule pause 1 2"), "Job 1 (tidy up) is paused", "Job 2 (sweep) is paused")
	w.holds(w.refusalOf("/schedule delete 1 7"), "Job 1 (tidy up) is deleted", "there is no job 7")
}

func TestSchedulerToolManagesAJob(t *testing.T) {
	w := newWorld(t)
	act := func(args string) scheduler.JobData { return dataOf[scheduler.JobData](w, "scheduler", args) }
	job := act(`{"action":"create","task":"count the files","schedule":"0 9 1 JAN *","zone":"Asia/Kolkata"}`)
	if job.State != jobs.Active || len(job.Next) != 1 || !strings.HasSuffix(job.Next[0], "-01-01T09:00:00+05:30") {
		t.Errorf("the new job is %+v", job)
	}
	if paused := act(`{"action":"pause","id":1}`); paused.State != jobs.Paused || len(paused.Next) != 0 {
		t.Errorf("the paused job is %+v", paused)
	}
	if resumed := act(`{"action":"resume","id":"1","zone":"Asia/Kolkata"}`); !slices.Equal(resumed.Next, job.Next) {
		t.Errorf("the resumed job is %+v", resumed)
	}
	w.model.queue(modelserver.Say("There are none."))
	run := dataOf[scheduler.RunData](w, "scheduler", `{"action":"run","id":"1"}`)
	if run.Outcome != jobs.Ran || run.Answer != "There are none." || w.onlyRun("1").Session != w.sessions()[0].ID {
		t.Errorf("the run is %+v, and the history %+v", run, w.runsOf("1"))
	}
	if listed := dataOf[scheduler.JobList](w, "scheduler", `{"action":"list"}`).Jobs; len(listed) != 1 || listed[0].Last != jobs.Ran {
		t.Errorf("the list is %+v", listed)
	}
	act(`{"action":"delete","id":"1"}`)
	w.holds(w.refusalOf("tool", "scheduler", `{"action":"run","id":"1"}`), "there is no job")

	// The skipped 02:30 comes once, as the clock jumps.
	preview := dataOf[scheduler.Preview](w, "scheduler",
		`{"action":"preview","schedule":"every day at 2:30","zone":"America/New_York","from":"2026-03-07T12:00:00-05:00","count":2}`)
	if want := []string{"2026-03-08T03:00:00-04:00", "2026-03-09T02:30:00-04:00"}; !slices.Equal(preview.Next, want) {
		t.Errorf("the preview is %+v, want %s", preview, want)
	}
}

func TestScheduleRefusalsNameTheCause(t *testing.T) {
	w := newWorld(t)
	w.oa("/schedule every 9 hours tidy up")
	for line, cause := range map[string]string{
		"every 9 hours tidy up":          "job 1 already does this",
		"water the plants well":          "has no time",
		"every day at 9":                 "say what the job is to do",
		"30 February go":                 "no 30th in February",
		"yesterday 9am go":               "has passed",
		"daily except holidays go":       "except holidays",
		"check the feed twice a day":     "name each time",
		"daily go --zone Mars/Base":      "Mars/Base",
		"daily go --budget lots":         "is no budget",
		"daily go --missed sometimes":    "catch-up, skip",
		"daily go --budgte 5m":           "budget",
		"daily go --from 2031-01-01":     "for a preview",
		"pause 7":                        "there is no job",
		"evry monday at 9 go":            `did you mean "every monday at 9"`,
		"puase 1":                        "pause",
		"stop 1":                         "is not running",
		"run the tests every day at 9pm": "put the time first",
	} {
		w.holds(w.refusalOf("/schedule "+line), cause)
	}
	for args, cause := range map[string]string{
		`{"action":"create","task":"go","schedule":"whenever"}`:   `cannot read "whenever"`,
		`{"action":"create","task":"go","schedule":"0 0 31 4 *"}`: "no 31st in April",
		`{"action":"preview","schedule":"61 * * * *"}`:            "0 to 59",
		`{"action":"preview","schedule":"daily","from":"soon"}`:   "from: ",
		`{"action":"preview","schedule":"daily","count":-1}`:      "count must be",
		`{"action":"delete"}`: "say which job",
	} {
		w.holds(w.refusalOf("tool", "scheduler", args), cause)
	}
	if listed := dataOf[scheduler.JobList](w, "scheduler", `{}`).Jobs; len(listed) != 1 || len(w.model.Requests()) != 0 {
		t.Errorf("the refusals left the jobs %+v, and made %d requests", listed, len(w.model.Requests()))
	}
}

func TestScheduledJobFiresOnceAndItsResultComesBack(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("The disk is half full."))
	w.quietly("/schedule in 1s check the disk --name disk")
	if run := w.onlyRun("disk"); run.Outcome != jobs.Ran || run.Started < run.Due {
		t.Errorf("the run is %+v", run)
	}
	w.holds(w.owed(), "Job 1: disk", "The disk is half full.")

	w.kill(w.daemon())
	w.oa("/schedule in 1s --name later --command true")
	w.onlyRun("later")
	if w.onlyRun("disk"); len(w.model.Requests()) != 1 {
		t.Errorf("the model was asked %d times", len(w.model.Requests()))
	}
}

func TestScheduledJobsFireOnceAfterAKill(t *testing.T) {
	w := newWorld(t)
	w.oa("sessions")
	pid := w.daemon()
	w.oa("/schedule in 9h --name during --command echo x >> during")
	w.oa("/schedule in 9h --name after --command echo x >> after")
	w.oa("/schedule edit after in 10s")
	due, err := time.Parse(time.RFC3339, dataOf[scheduler.JobData](w, "scheduler", `{"action":"edit","id":"during","schedule":"in 4s"}`).Next[0])
	w.must(err)
	if w.kill(pid); !time.Now().Before(due) {
		t.Skip("the machine is too slow to kill the daemon before the job's time")
	}
	w.await("the job's time to pass with no daemon", func() bool { return time.Now().After(due) })

	for _, name := range []string{"during", "after"} {
		if run := w.onlyRun(name); run.Outcome != jobs.Ran {
			t.Errorf("the run of %s is %+v", name, run)
		}
	}
	w.kill(w.daemon())
	w.oa("/schedule in 1s --name last --command true")
	if w.onlyRun("last"); w.read("during") != "x\n" || w.read("after") != "x\n" {
		t.Errorf("the jobs wrote %q and %q", w.read("during"), w.read("after"))
	}
}

func TestScheduledCommandWakesTheModelOnlyOnChangeOrFailure(t *testing.T) {
	w := newWorld(t)
	w.write("price", "10 euros\n")
	w.holds(w.oa("/schedule every 9 hours say what it means --name watch --command cat price"), "Command: cat price", "changes or it fails: say what it means")
	run := func(requests int) string {
		w.Helper()
		c := w.start("/schedule run watch").wait()
		if got := len(w.model.Requests()); got != requests {
			t.Fatalf("the model has had %d requests, want %d: %s%s", got, requests, &c.stdout, &c.stderr)
		}
		return c.stdout.String() + c.stderr.String()
	}
	w.holds(run(0), "baseline", "10 euros")
	w.holds(run(0), "nothing new")

	w.write("price", "12 euros\n")
	w.model.queue(modelserver.Say("It went up."))
	w.holds(run(1), "It went up.")
	w.holds(string(w.model.last().Body), "say what it means", "-10 euros", "+12 euros")
	run(1)

	w.must(os.Remove(w.path("price")))
	w.holds(run(2), "exit status 1")
	w.holds(string(w.model.last().Body), "The command failed", "No such file")
	run(2)
}

func TestScheduledCommandThatRunsOnceGivesItsOutput(t *testing.T) {
	w := newWorld(t)
	w.write("disk", "91% full\n")
	w.holds(w.quietly("/schedule in 1s --command cat disk"), "you get its output")
	w.holds(w.onlyRun("1").Answer, "The command ran", "91% full")
	w.holds(w.owed(), "◆ Job 1", "91% full")

	w.model.queue(modelserver.Say("It is nearly full."))
	w.quietly("/schedule in 1s judge the disk --command cat disk")
	w.holds(w.onlyRun("2").Answer, "It is nearly full.")
	w.holds(string(w.model.last().Body), "91% full")
}

func TestScheduledJobThatKeepsFailingIsPausedAndToldOnce(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "jobs.maxFailures", "2")
	w.quietly("/schedule every second --name broken --command exit 3")
	w.await("the pause", func() bool { return dataOf[scheduler.JobList](w, "scheduler", `{}`).Jobs[0].State == jobs.Paused })
	c := w.start("/agenda").exits(0)
	w.holds(c.stdout.String(), "Needs attention", "broken (job 1, paused after failing)")
	if told := c.stderr.String() + w.owed(); strings.Count(told, "Job 1 is paused") != 1 || !strings.Contains(told, "exit status 3") {
		t.Errorf("the owner was told: %s", told)
	}
}

func TestSchedulerPreviewsTheCronVectors(t *testing.T) {
	corpus := os.Getenv("OA_CORPUS")
	if corpus == "" {
		t.Skip("OA_CORPUS is not set")
	}
	w := newWorld(t)
	vectors, err := os.ReadFile(filepath.Join(corpus, "cron", "next.tsv"))
	w.must(err)
	rows := strings.Split(strings.TrimSpace(string(vectors)), "\n")[1:]
	for _, row := range rows {
		field := strings.Split(row, "\t")
		args, _ := json.Marshal(map[string]string{"action": "preview", "schedule": field[0], "zone": field[1], "from": field[2]})
		if field[3] == "never" {
			w.holds(w.refusalOf("tool", "scheduler", string(args)), "never comes")
			continue
		}
		want, err := time.Parse(time.RFC3339, field[3])
		w.must(err)
		if next := dataOf[struct{ Next []time.Time }](w, "scheduler", string(args)).Next; len(next) == 0 || !next[0].Equal(want) {
			t.Errorf("%s gives %v", row, next)
		}
	}
	if len(rows) == 0 {
		t.Error("there are no vectors")
	}
}
