package daemon

import (
	"bytes"
	"context"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/filewatch"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/supervise"
)

// ownerSettings follows the owner's two files, and tells the features of each change.
type ownerSettings struct {
	load       func() (*config.Values, error)
	keys       secrets.Store
	values     atomic.Pointer[config.Values]
	supervisor supervise.Supervisor

	mu              sync.Mutex
	settings, saved followedFile
	followers       []func(*config.Values)
	// next, if anyone waits for it, is closed at the next change of the settings.
	next chan struct{}
}

type followedFile struct {
	path       string
	data       []byte
	unreadable bool
	// trouble says why it is broken, and failures keeps that after a repair.
	trouble  string
	failures supervise.Failures
}

func (f *followedFile) hasChanged() bool {
	data, err := statefile.Read(f.path)
	same := bytes.Equal(data, f.data) && f.unreadable == (err != nil)
	f.data, f.unreadable = data, err != nil
	return !same
}

// judge reports whether the file is good. It logs when that changes.
func (f *followedFile) judge(trouble string) bool {
	switch trouble {
	case f.trouble:
	case "":
		log.Printf("settings: %s is good again", f.path)
	default:
		log.Print("settings: ", trouble)
		f.failures.LastError, f.failures.LastErrorAt = trouble, time.Now()
	}
	f.trouble = trouble
	return trouble == ""
}

// openSettings fails on a broken config.json, since there are no good settings yet.
func (d *daemon) openSettings(getenv func(string) string) error {
	o := &d.owner
	o.load = func() (*config.Values, error) { return d.loader.Load(config.Input{Getenv: getenv}) }
	o.keys, o.supervisor.Name = secrets.NewStore(d.home), "settings"
	o.settings.path, o.saved.path = d.home.ConfigFile(), o.keys.Path()
	o.settings.hasChanged()
	values, err := o.load()
	o.values.Store(values)
	if o.saved.hasChanged(); err == nil {
		o.holdKeys()
	}
	return err
}

// settings returns the owner's, as they last were good.
func (d *daemon) settings() *config.Values { return d.owner.values.Load() }

// onSettings is Parts.Reconfigure for the daemon's own files.
func (d *daemon) onSettings(follow func(*config.Values)) {
	d.owner.mu.Lock()
	defer d.owner.mu.Unlock()
	d.owner.followers = append(d.owner.followers, follow)
}

// nextChange is onSettings for work that ends before the daemon does.
func (o *ownerSettings) nextChange() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.next == nil {
		o.next = make(chan struct{})
	}
	return o.next
}

func (o *ownerSettings) parts() feature.Parts {
	return feature.Parts{Serve: o.watch, Status: o.status, Supervisor: &o.supervisor}
}

func (o *ownerSettings) watch(ctx context.Context) error {
	// An editor empties or moves the file before it writes the new one.
	const settle = 150 * time.Millisecond
	reload := time.AfterFunc(settle, o.reload)
	defer reload.Stop()
	err := filewatch.Watch(ctx, func() error {
		reload.Reset(settle)
		return nil
	}, o.settings.path, o.saved.path)
	if ctx.Err() == nil {
		// Where no watch can be had, each new try takes the changes in.
		o.reload()
	}
	return err
}

// reload is also called before each request, which may follow a change faster than the watch does.
func (o *ownerSettings) reload() {
	o.mu.Lock()
	defer o.mu.Unlock()
	settingsChanged := o.settings.hasChanged() && o.loadSettings()
	keysChanged := o.saved.hasChanged() && o.holdKeys()
	if keysChanged {
		log.Print("settings: the saved keys have changed")
	}
	if !settingsChanged && !keysChanged {
		return
	}
	if settingsChanged && o.next != nil {
		close(o.next)
		o.next = nil
	}
	for _, follow := range o.followers {
		o.supervisor.Try(context.Background(), "settings", func() error {
			follow(o.values.Load())
			return nil
		})
	}
}

func (o *ownerSettings) loadSettings() (changed bool) {
	values, err := o.load()
	if err != nil {
		return o.settings.judge(err.Error() + " (tasks are refused until it is repaired)")
	}
	if !o.settings.judge(strings.Join(values.Notices, "; ")) {
		return false
	}
	// A value may hold a password, so only the keys are named.
	var keys []string
	before := o.values.Swap(values).List()
	for i, item := range values.List() {
		if item.Value != before[i].Value || item.Source.Layer != before[i].Source.Layer {
			keys = append(keys, item.Key)
		}
	}
	if len(keys) > 0 {
		log.Print("settings: changed ", strings.Join(keys, ", "))
	}
	return len(keys) > 0
}

func (o *ownerSettings) holdKeys() bool {
	if err := o.keys.Hold(); err != nil {
		return o.saved.judge(err.Error() + " (the keys that oa last read stay in use)")
	}
	return o.saved.judge("")
}

func (o *ownerSettings) status() feature.Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := feature.Status{Healthy: true, State: "followed", Detail: o.settings.path, Failures: o.settings.failures}
	status.Add(o.saved.failures)
	if troubles := slices.DeleteFunc([]string{o.settings.trouble, o.saved.trouble}, func(t string) bool { return t == "" }); len(troubles) > 0 {
		status.Healthy, status.State, status.Detail = false, "broken", strings.Join(troubles, "; ")
	}
	return status
}

// followLinger leaves the time alone while other settings change, since a client's variable may have set it.
func (d *daemon) followLinger() {
	before := d.settings()
	d.life.configure(before)
	d.onSettings(func(now *config.Values) {
		if linger.Get(now) != linger.Get(before) || linger.Source(now).Layer != linger.Source(before).Layer {
			d.life.configure(now)
			d.life.changed()
		}
		before = now
	})
}

// Redactor returns what takes the saved keys out of a text. It knows every key that it has ever seen there.
func Redactor(home config.Home) func(string) string {
	var mu sync.Mutex
	var known []string
	redact := func(text string) string {
		mu.Lock()
		defer mu.Unlock()
		now, _ := secrets.NewStore(home).Known(nil)
		known = slices.Compact(slices.Sorted(slices.Values(append(known, now...))))
		return secrets.NewRedactor(known...).Redact(text)
	}
	redact("")
	return redact
}
