package feature

import (
	"runtime"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
)

// A Caller is the one on whose behalf something runs: their folder, environment and settings.
type Caller struct {
	Home    config.Home
	Project project.Project
	Environ []string
	// APIKey is the key given for this run alone, perhaps as $VARIABLE.
	APIKey   string
	Schema   *config.Schema
	Settings *config.Values
}

// Getenv returns a variable of the caller's environment.
func (c *Caller) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Environ) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Locate finds the project of dir and loads the settings that hold there.
func (c *Caller) Locate(loader *config.Loader, dir string, flags map[string]string) (err error) {
	if c.Project, err = project.Find(dir, config.UserHome(c.Getenv), c.Home); err != nil {
		return err
	}
	settings := project.NewTrust(c.Home).File(c.Project.Root, project.SettingsFile)
	c.Settings, err = loader.Load(config.Input{Flags: flags, Getenv: c.Getenv, Project: settings})
	return err
}

// Caveat returns why a value that was just saved for key does not count here, or "".
func (c *Caller) Caveat(key string, local bool) string {
	if trusted, _ := project.NewTrust(c.Home).Trusted(c.Project.Root); local && !trusted {
		return "It counts once this project is trusted: `oa trust`."
	}
	saved := config.FromHome
	if local {
		saved = config.FromProject
	}
	if c.Settings != nil {
		if item, err := c.Settings.Lookup(key); err == nil && item.Source.Layer > saved {
			return "Here " + item.Source.String() + " still overrides it."
		}
	}
	return ""
}

// Target returns the settings file to change: the project's if local is set, else the owner's.
func (c *Caller) Target(local bool) config.Target {
	if local {
		return project.NewTrust(c.Home).Target(c.Project.Root)
	}
	return c.Home.Target()
}
