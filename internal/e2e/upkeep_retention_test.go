//go:build linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// age stops the daemon, and makes all that it has stored older by some days. The last round is left as it was.
func (w *world) age(days int) {
	w.oa("shutdown")
	db, err := store.Open(w.home + "/state.db")
	w.must(err)
	for table, column := range map[string]string{"turns": "started", "entries": "time", "archive_ages": "time"} {
		err = errors.Join(err, db.Exec(store.Committed, fmt.Sprintf(`UPDATE %s SET %s = %[2]s - ?`, table, column), days*24*3600*1000))
	}
	w.must(errors.Join(err, db.Close()))
}

func (w *world) lastRoundWas(at time.Time) {
	w.write(w.home+"/retention.json", fmt.Sprintf(`{"read":%q,"believed":%[1]q}`, at.Format(time.RFC3339)))
}

func (w *world) storeSize() (size int64) {
	for _, name := range []string{"/state.db", "/state.db-wal"} {
		if info, err := os.Stat(w.home + name); err == nil {
			size += info.Size()
		}
	}
	return size
}

func TestRetentionDeletesPartsAndTheConversationGoesOn(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_ALLOW=shell")
	var picture bytes.Buffer
	w.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	w.write("chart.png", picture.String())
	w.model.queue(shell("echo new > made.txt; seq 100000 220000"))
	w.task("--image", "chart.png", "count the zebras")
	w.holds(w.oa("recall", "160001"), "160001")
	backups := []string{"/state.db.20200101-000000.000.bak", "/state.db.20210101-000000.000.bak", "/state.db.mine.bak"}
	for _, name := range backups {
		w.write(w.home+name, "a copy")
	}
	w.age(400)
	w.lastRoundWas(time.Now().Add(-time.Hour))
	size, round := w.storeSize(), w.read(w.home+"/retention.json")

	w.oa("serve", "--background")
	w.await("the first round", func() bool { return w.read(w.home+"/retention.json") != round })
	w.holds(w.oa("export"), "count the zebras")
	w.holds(w.start("config", "set", "retention.events", "0").exits(2).stderr.String(), `"forever"`)
	if log := w.oa("logs"); strings.Contains(log, "deleted") {
		t.Errorf("the defaults delete:\n%s", log)
	}

	w.replace(w.home+"/config.json", `{"retention": {"events": 30, "archives": "30d", "media": 30, "backups": 30, "conversations": "forever"}}`)
	w.awaitLogged("deleted 1 backup, 1 task's events, 1 archived output, 1 picture; state.db is", 1)
	if w.storeSize() > size/2 || w.exists(w.home+backups[0]) || !w.exists(w.home+backups[1]) || !w.exists(w.home+backups[2]) {
		t.Errorf("the store has gone from %d to %d bytes, or the wrong backups are left", size, w.storeSize())
	}
	w.holds(w.oa("export"), "was deleted (retention.events)")
	w.holds(w.oa("recall", "zebras"), "count the zebras")
	if found := w.start("recall", "160001").wait().stdout.String(); strings.Contains(found, "160001") {
		t.Errorf("the deleted output is found:\n%s", found)
	}
	w.model.queue(call("memex_retrieve", "id", "a1"))
	w.holds(w.task("--continue", "and the middle?")[0].output, "retention.archives")
	w.holds(string(w.model.last().Body), "count the zebras", "retention.media")
	w.holds(w.oa("export"), "was deleted", "and the middle?")
	if w.oa("/undo"); w.exists("made.txt") {
		t.Error("the pruned task cannot be undone")
	}
}

func TestRetentionSparesARunningConversationAndAnOpenOne(t *testing.T) {
	w := newWorld(t)
	w.oa("open")
	open := w.sessions()[0].ID
	w.oa("first")
	w.oa("second")
	w.age(400)
	w.lastRoundWas(time.Now())
	w.desk(open).attach()
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("Still here.").When(gate))
	running := w.start("--continue", "go on")
	w.awaitRequests(4)
	w.replace(w.home+"/config.json", `{"retention": {"events": 1, "conversations": 1}}`)
	w.awaitLogged("deleted 1 conversation", 1)
	close(gate)
	w.holds(running.exits(0).stdout.String(), "Still here.")
	if sessions := w.sessions(); len(sessions) != 2 || sessions[0].Title != "second" || sessions[1].ID != open {
		t.Errorf("the conversations are %+v", sessions)
	}
}

func TestAClockYearsAheadWipesNothing(t *testing.T) {
	const days = 3650
	for _, recorded := range []bool{true, false} {
		t.Run(fmt.Sprint("recorded ", recorded), func(t *testing.T) {
			w := newWorld(t)
			w.oa("first")
			w.oa("second")
			w.age(days)
			if w.lastRoundWas(time.Now().AddDate(0, 0, -days)); !recorded {
				w.write(w.home+"/retention.json", "{damaged")
			}
			w.write(w.home+"/config.json", `{"retention": {"events": 30, "conversations": 30}}`)
			for start := range 2 {
				w.oa("another")
				w.awaitLogged("the clock has leapt", start+1)
				w.oa("shutdown")
			}
			if log := w.oa("logs"); len(w.sessions()) != 4 || strings.Contains(log, "deleted") {
				t.Errorf("%d conversations are left:\n%s", len(w.sessions()), log)
			}
		})
	}
}

func TestARetentionThatIsHalfTypedDeletesNothing(t *testing.T) {
	w := newWorld(t)
	w.oa("first")
	w.oa("second")
	w.age(100)
	w.lastRoundWas(time.Now())
	awaitRound := func(cause func()) {
		last := w.read(w.home + "/retention.json")
		cause()
		w.await("a round", func() bool { return w.read(w.home+"/retention.json") != last })
	}
	awaitRound(func() { w.oa("serve", "--background") })
	awaitRound(func() {
		for i, days := range []string{"3", "365"} {
			w.replace(w.home+"/config.json", `{"retention": {"conversations": `+days+`, "events": 50}}`)
			w.awaitLogged("settings: changed retention.conversations", i+1)
		}
	})
	if w.awaitLogged("deleted 2 tasks' events", 1); len(w.sessions()) != 2 {
		t.Errorf("the log is:\n%s", w.oa("logs"))
	}
}
