package jobs

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

// Lord Howe moves its clocks by half an hour, and Kathmandu is off the hour and never moves them.
var yearZones = []string{"America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "Asia/Kathmandu", "America/Santiago"}

// A mix says how many of the jobs are of each kind. The rest run once.
type mix struct{ yearly, quarterly, monthly, weekly, interval, daily int }

// The real store is the cost of the test, so most of the usual mix are jobs that seldom run.
var (
	usualMix = mix{yearly: 400, quarterly: 40, monthly: 15, weekly: 10, interval: 5, daily: 1}
	denseMix = mix{yearly: 50, quarterly: 50, monthly: 200, weekly: 250, interval: 100, daily: 300}
)

func (m mix) draw(i int, rng *rand.Rand) *plan {
	p := &plan{zone: must(time.LoadLocation(yearZones[i%len(yearZones)])), skipMissed: rng.IntN(5) == 0, command: rng.IntN(3) == 0}
	// The small hours are those that daylight saving skips and repeats.
	p.hour, p.minute = []int{0, 1, 2, 2, 9, 23}[rng.IntN(6)], []int{0, 15, 30}[rng.IntN(3)]
	date, month, days := 1+rng.IntN(28), time.Month(1+rng.IntN(12)), ""
	take := func(count int) bool { i -= count; return i < 0 }
	switch {
	case take(m.daily):
		days, p.on = "* * *", func(time.Time) bool { return true }
	case take(m.weekly):
		// Clocks change on Sundays.
		weekday := []int{7, 7, 7, 1, 4, 6}[rng.IntN(6)]
		days, p.on = fmt.Sprint("* * ", weekday), func(d time.Time) bool { return int(d.Weekday()) == weekday%7 }
	case take(m.interval):
		p.every = time.Duration(150+rng.IntN(300)) * time.Hour
		p.text = fmt.Sprintf("every %d hours", int(p.every.Hours()))
	case take(m.monthly):
		days, p.on = fmt.Sprint(date+3, " * *"), func(d time.Time) bool { return d.Day() == date+3 }
	case take(m.quarterly):
		days, p.on = fmt.Sprint(date, " */3 *"), func(d time.Time) bool { return d.Day() == date && d.Month()%3 == 1 }
	case take(m.yearly):
		days, p.on = fmt.Sprintf("1 %.3s *", month), func(d time.Time) bool { return d.Day() == 1 && d.Month() == month }
	default:
		p.once = time.Duration(1+rng.IntN(52)) * 167 * time.Hour
		p.text = fmt.Sprintf("in %d hours", int(p.once.Hours()))
	}
	if days != "" {
		p.text = fmt.Sprintf("CRON_TZ=%s %d %d %s", p.zone, p.minute, p.hour, days)
	}
	return p
}

// TestAYearOfAThousandJobs runs the real engine and store. OA_LONG=1 takes a far denser mix.
func TestAYearOfAThousandJobs(t *testing.T) {
	m := usualMix
	if os.Getenv("OA_LONG") != "" {
		m = denseMix
	}
	inRig(t, func(t *testing.T, r *rig) {
		y := &year{rig: r, rng: rand.New(rand.NewPCG(9, 2027)), events: map[string]int{}}
		y.books = books{plans: map[int64]*plan{}, deeds: map[int64][]time.Time{}}
		y.populate(m)
		y.live()
		b := y.close()

		for i, fault := range b.audit() {
			if i < 20 {
				t.Error(fault)
			}
		}
		counts, dueTimes := map[Outcome]int{}, 0
		for _, line := range b.lines {
			counts[line.Outcome] += line.Count
			dueTimes += line.Count
		}
		t.Logf("%d due times: %v; events: %v", dueTimes, counts, y.events)
		for _, outcome := range []Outcome{Ran, Merged, Missed, Skipped, Interrupted} {
			if counts[outcome] == 0 {
				t.Errorf("the year had nothing %s", outcome)
			}
		}
		for name, spoil := range spoilers {
			spoiled := b
			spoiled.lines, spoiled.deeds, spoiled.notices = slices.Clone(b.lines), maps.Clone(b.deeds), maps.Clone(b.notices)
			if spoil(&spoiled); len(spoiled.audit()) == 0 {
				t.Errorf("the audit passes a record with %s", name)
			}
		}
	})
}

type year struct {
	*rig
	rng    *rand.Rand
	events map[string]int
	// mu guards the deeds and stall.
	mu    sync.Mutex
	books books
	// stall, if set, is told of the next task, which then hangs. It says whether that has first changed something.
	stall chan bool
}

func (y *year) populate(m mix) {
	y.set(`{"jobs": {"maxRuns": 16, "maxCommands": 16}}`)
	y.desk.answer(y.model)
	y.stop()
	// They are stored while nothing serves, as by a second writer.
	e := y.open()
	for i := range 1000 {
		p := m.draw(i, y.rng)
		spec := Spec{Task: fmt.Sprint("job ", i), Schedule: must(when.Parse(p.text, friday, time.UTC)), SkipMissed: p.skipMissed, Maker: owner}
		// The first job is daily, and is now and then too slow for that.
		if p.slow = i == 0; p.slow {
			p.command = false
		} else if p.command && p.once > 0 {
			// With a task, a single run would wake the model too, and count as two deeds.
			spec.Task, spec.Command = "", fmt.Sprint("look ", i)
		} else if p.command {
			spec.Command = "look"
		}
		y.books.plans[must(e.Create(spec)).ID] = p
	}
	check(y.t, e.DB.Close())
	y.start()
}

func runOf(key string) (run int64) {
	var job, try int64
	must(fmt.Sscanf(key, "job/%d/run/%d/%d", &job, &run, &try))
	return run
}

// model writes down a deed for each run that gets as far as changing something.
func (y *year) model(ctx context.Context, w desk.Work) desk.Result {
	y.mu.Lock()
	stall, now := y.stall, y.clock.Now()
	y.stall = nil
	y.mu.Unlock()
	fate := desk.Result{State: desk.Interrupted, Changed: []string{"shell"}}
	if stall != nil && !<-stall {
		return y.desk.stuckAt(desk.Result{State: desk.Interrupted})(ctx, w)
	}
	y.mu.Lock()
	y.books.deeds[runOf(w.Key)] = append(y.books.deeds[runOf(w.Key)], now)
	y.mu.Unlock()
	y.desk.record(w.Key, fate)
	switch {
	case stall != nil:
		return y.desk.stuckAt(fate)(ctx, w)
	case y.books.plans[w.Job].slow && now.YearDay()%4 != 0:
		if taking(70*time.Hour)(ctx, w).State != desk.Complete {
			return fate
		}
	}
	return done
}

// steady lets time pass with oa up, after it has had time to settle.
func (y *year) steady(d time.Duration) {
	y.wait(believeAfter + time.Minute)
	from := y.clock.Now()
	y.wait(d)
	y.books.steady = append(y.books.steady, stretch{from, y.clock.Now()})
}

func (y *year) upTo(d time.Duration) time.Duration {
	return time.Minute + time.Duration(y.rng.Int64N(int64(d/time.Second)))*time.Second
}

func (y *year) away(leave func()) {
	from := y.clock.Now()
	leave()
	y.books.away = append(y.books.away, stretch{from, y.clock.Now()})
}

func (y *year) crashInARun(changed bool) {
	stall := make(chan bool)
	y.mu.Lock()
	y.stall = stall
	y.mu.Unlock()
	stall <- changed
	y.crash()
	y.away(func() { y.wait(y.upTo(2 * day)) })
	y.start()
}

func (y *year) live() {
	events := []struct {
		name  string
		times int
		do    func()
	}{
		{"night's sleep", 24, func() { y.away(func() { y.jump(y.upTo(14 * time.Hour)) }) }},
		{"long sleep", 6, func() { y.away(func() { y.jump(y.upTo(20 * day)) }) }},
		{"small step back", 6, func() { y.jump(-y.upTo(8 * time.Minute)) }},
		{"large step back", 4, func() { y.jump(-y.upTo(3 * day)) }},
		{"weeks ahead, then corrected", 2, func() {
			ahead := 7*day + y.upTo(14*day)
			y.away(func() { y.jump(ahead) })
			y.wait(y.upTo(day))
			y.jump(-ahead)
		}},
		{"shutdown", 2, func() { y.stop(); y.away(func() { y.wait(y.upTo(9 * day)) }); y.start() }},
		{"crash in a run that changed something", 2, func() { y.crashInARun(true) }},
		{"crash in a run that changed nothing", 2, func() { y.crashInARun(false) }},
	}
	var order []int
	for i, event := range events {
		order = append(order, slices.Repeat([]int{i}, event.times)...)
	}
	y.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	for _, i := range order {
		y.steady(y.upTo(10 * day))
		events[i].do()
		y.events[events[i].name]++
	}
	// The end lies beyond whatever a wrong clock has shown.
	y.steady(max(friday.Add(365*day).Sub(y.clock.Now()), 23*day))
}

func (y *year) close() books {
	b := y.books
	b.end, b.lines, b.notices = y.clock.Now(), must(y.History(0, 0)), map[int64]int{}
	for _, c := range y.desk.executed() {
		b.deeds[runOf(c.Key)] = append(b.deeds[runOf(c.Key)], c.at)
	}
	for _, n := range y.told() {
		if strings.Contains(n.Key, "/run/") {
			b.notices[runOf(n.Key+"/0")]++
		}
	}
	for _, job := range must(y.List()) {
		if job.State == Paused {
			y.t.Errorf("job %d was paused: %s", job.ID, job.Problem)
		}
	}
	return b
}
