package models

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/local"
)

// localName returns the chosen model as oa's own engine knows it. A relative path
// starts where it was written: in the project, in oa's home or in the caller's folder.
func localName(c *feature.Caller) string {
	dirs := map[config.Layer]string{config.FromHome: c.Home.Dir, config.FromProject: c.Project.Root}
	name := model.Get(c.Settings)
	return cmp.Or(pathIn(c, cmp.Or(dirs[model.Source(c.Settings).Layer], c.Dir), name), name)
}

// pathIn returns the absolute path that a model's name means in dir, or "" if the name is no path.
func pathIn(c *feature.Caller, dir, name string) string {
	return local.Path(dir, config.ExpandHome(name, config.UserHome(c.Getenv)))
}

// anchor returns the text to save for a setting. A model that is a file here gets its absolute
// path, so that it holds in every folder. A server's name for a model stays, however it looks.
func anchor(c *feature.Caller, key, text string) string {
	if key != model.Name() || backendURL.Get(c.Settings) != "" {
		return text
	}
	if path := pathIn(c, c.Dir, text); filepath.IsAbs(path) && onDisk(path) {
		return path
	}
	return text
}

func onDisk(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func noSuchFile(path string) error {
	return feature.Usagef("there is no model at %s; give the path of a GGUF file or a safetensors folder, or a name from `oa models list`", path)
}
