package feature

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/project"
)

// A Caller is the one on whose behalf something runs: their folder, environment and settings.
type Caller struct {
	Home    config.Home
	Project project.Project
	// Dir is the folder that the caller stands in, which may lie outside the project that is worked in.
	Dir     string
	Environ []string
	// Session is the conversation that is meant, or "" if there is none yet.
	Session string
	// Named is set when they chose it, where a command would otherwise mean the project's newest.
	Named bool
	// APIKey is the key given with --api-key, perhaps as $VARIABLE.
	APIKey string
	// Allow holds the rules of --allow.
	Allow []string
	// Terminal names the terminal that they sit at, if any. Spoken is set when they spoke, which anyone in earshot can.
	Terminal string
	Spoken   bool
	// Chat is the key of the Telegram chat that they write from, if any. Such work has no client, and uses the keys that clients left.
	Chat string
	// Stranger is set when they are not the owner, whose work then goes first.
	Stranger bool
	// Unattended is set for a job, which has no client and which nobody waits for. Tab then counts what it uses of the models.
	Unattended bool
	Tab        *Tab
	Schema     *config.Schema
	Settings   *config.Values

	loader *config.Loader
	flags  map[string]string
	// seat, when set, is the project whose settings count in place of Project's.
	seat string
}

// KeyVariable holds the key for a server that has none saved.
const KeyVariable = "OA_API_KEY"

// Clientless reports whether the caller has no environment of their own, and works with what clients have left.
func (c *Caller) Clientless() bool { return c.Chat != "" || c.Unattended }

// Getenv returns a variable of the caller's environment.
func (c *Caller) Getenv(name string) string { return envlist.Get(c.Environ, name) }

// Locate finds the project of dir and loads the settings that hold there.
func (c *Caller) Locate(loader *config.Loader, dir string, flags map[string]string) (err error) {
	if c.Project, err = project.Find(dir, config.UserHome(c.Getenv), c.Home); err != nil {
		return err
	}
	c.loader, c.flags = loader, flags
	c.Settings, err = c.Current()
	return err
}

// Confine makes folder the caller's project. The settings and rules stay those of the project that they had.
func (c *Caller) Confine(folder string) {
	c.seat, c.Dir, c.Project = c.Project.Root, folder, project.Project{Root: folder, Dir: folder}
}

// ProjectFile returns a guarded file of the project whose settings count.
func (c *Caller) ProjectFile(name string) config.ProjectFile {
	return project.NewTrust(c.Home).File(cmp.Or(c.seat, c.Project.Root), name)
}

// Flags maps each setting that was given as a flag to its text. It must not be changed.
func (c *Caller) Flags() map[string]string { return c.flags }

// With returns the caller as if they had given a flag for key as well, with the settings as they are now.
func (c *Caller) With(key, value string) (*Caller, error) {
	with := *c
	with.flags = map[string]string{}
	maps.Copy(with.flags, c.flags)
	with.flags[key] = value
	return with.Refreshed()
}

// Without is With the other way round.
func (c *Caller) Without(key string) (*Caller, error) {
	without := *c
	without.flags = maps.Clone(c.flags)
	delete(without.flags, key)
	return without.Refreshed()
}

// Refreshed returns a copy of the caller with the settings as they are now.
func (c *Caller) Refreshed() (_ *Caller, err error) {
	fresh := *c
	fresh.Settings, err = c.Current()
	return &fresh, err
}

// Current loads the caller's settings again, from the files as they are now.
func (c *Caller) Current() (*config.Values, error) {
	// Load asks for the variable of every key, so it is spared the many that are not oa's.
	own := slices.DeleteFunc(slices.Clone(c.Environ), func(entry string) bool { return !strings.EqualFold(entry[:min(len(entry), 3)], "OA_") })
	return c.loader.Load(config.Input{Flags: c.flags, Getenv: envlist.Getter(own), Project: c.projectSettings()})
}

// Saved is Current without the caller's flags and variables.
func (c *Caller) Saved() (*config.Values, error) {
	return c.loader.Load(config.Input{Project: c.projectSettings()})
}

func (c *Caller) projectSettings() config.ProjectFile {
	return c.ProjectFile(project.SettingsFile)
}

// Caveat returns why a value that was just saved for key does not count here and which one does, or "".
func (c *Caller) Caveat(key string, local bool) string {
	var item config.Item
	now, err := c.Current()
	if err == nil {
		item, err = now.Lookup(key)
	}
	if err != nil {
		// Another key is broken, or the one that was removed is unknown: there is no value to name.
		return ""
	}
	inForce := fmt.Sprintf("%s is %q", key, item.Value)
	saved := config.FromHome
	if local {
		saved = config.FromProject
	}
	switch trusted, _ := project.NewTrust(c.Home).Trusted(c.Project.Root); {
	case item.Source.Layer > saved:
		return "Here " + item.Source.String() + " still overrides it, so " + inForce + "."
	case local && !trusted:
		return "It counts once this project is trusted: `oa trust`. Until then " + inForce + "."
	case local && item.Waiting:
		return "It counts once you approve the other changes in the project's settings: `oa trust`. Until then " + inForce + "."
	}
	return ""
}

// Report returns done if the value that was just saved for key is in force, and else says which one is.
func (c *Caller) Report(key string, local bool, done string) string {
	if caveat := c.Caveat(key, local); caveat != "" {
		return "Saved. " + caveat
	}
	return done
}

// Target returns the settings file to change: the project's if local is set, else the owner's.
func (c *Caller) Target(local bool) config.Target {
	if local {
		return project.NewTrust(c.Home).Target(c.Project.Root)
	}
	return c.Home.Target()
}
