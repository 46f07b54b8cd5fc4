package daemon

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/telegram"
)

// A runRecord is what a daemon leaves for `oa status`, which reads neither the store nor the features.
type runRecord struct {
	Pid     int      `json:"pid"`
	Waiting []string `json:"waiting,omitempty"`
	// Stopped is zero while it runs, and so after a crash.
	Stopped api.Stop `json:"stopped,omitzero"`
}

const crashed = "it crashed, was killed or lost its power"

func runRecordPath(home config.Home) string { return filepath.Join(home.Dir, "daemon.json") }

// lastRun takes a damaged record for none: the next daemon writes a new one.
func lastRun(home config.Home) runRecord {
	last, _ := statefile.ReadJSON[runRecord](runRecordPath(home))
	return last
}

// StatusWhenDown returns what is known of a home that no daemon serves. It creates nothing.
func StatusWhenDown(home config.Home) api.Status {
	last := lastRun(home)
	switch {
	case last.Pid == 0:
		last.Waiting = telegram.Waiting(home)
	case last.Stopped.Reason == "":
		last.Stopped.Reason = crashed
	}
	return api.Status{Waiting: last.Waiting, Stopped: last.Stopped}
}

// A recorder keeps the runRecord in step with the features.
type recorder struct {
	home    config.Home
	waiting func() []string
	changed wakeUp
}

func (d *daemon) newRecorder() *recorder {
	if last := lastRun(d.home); last.Pid != 0 && last.Stopped.Reason == "" {
		log.Printf("the last daemon, process %d, did not stop in order: %s", last.Pid, crashed)
	}
	r := &recorder{home: d.home, waiting: d.waiting, changed: newWakeUp()}
	d.onChange(r.changed.ring)
	return r
}

func (r *recorder) serve(ctx context.Context) error {
	for {
		waiting := r.waiting()
		if err := r.write(waiting, api.Stop{}); err != nil {
			return err
		}
		for slices.Equal(waiting, r.waiting()) {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-r.changed:
			}
		}
	}
}

func (r *recorder) write(waiting []string, stopped api.Stop) error {
	data, err := json.Marshal(runRecord{Pid: os.Getpid(), Waiting: waiting, Stopped: stopped})
	if err == nil {
		err = atomicfile.Write(runRecordPath(r.home), data, 0o600)
	}
	return homeError(r.home, err)
}

// stop is called once the services have ended.
func (r *recorder) stop(reason string) {
	log.Print("oa stops: ", reason)
	logError(r.write(r.waiting(), api.Stop{At: time.Now(), Reason: reason}))
}
