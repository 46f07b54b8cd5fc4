package senses

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/hub"
)

// whisperSize returns the makers' repository for a short name and its rough size, or "".
func whisperSize(name string) (repo string, size int64) {
	switch name {
	case "tiny", "tiny.en":
		size = 155e6
	case "base", "base.en":
		size = 295e6
	case "small", "small.en":
		size = 970e6
	case "medium", "medium.en":
		size = 3.1e9
	case "large":
		name, size = "large-v3", 3.1e9
	case "turbo":
		name, size = "large-v3-turbo", 1.6e9
	default:
		return "", 0
	}
	return "openai/whisper-" + name, size
}

func checkWhisperName(name string) error {
	if repo, _ := whisperSize(name); repo == "" && !isPath(name) && !hub.IsRepo(name) {
		return errors.New("must be tiny, base, small, medium, large or turbo, a name like org/repo, or a folder that begins with /, ~ or ./")
	}
	return nil
}

func whisperOf(c *feature.Caller) (model, error) {
	name := whisperModel.Get(c.Settings)
	if isPath(name) {
		dir := ownPath(c, whisperModel)
		return model{own: dir}, mustExist(whisperModel, filepath.Join(dir, "config.json"))
	}
	repo, size := whisperSize(name)
	if repo == "" {
		repo = name
	}
	return model{label: "Whisper " + name, repo: repo, size: size, folder: strings.ReplaceAll(repo, "/", "--")}, nil
}

func isPath(name string) bool {
	return filepath.IsAbs(name) || strings.HasPrefix(name, "~") || strings.HasPrefix(name, ".")
}

// ownPath takes a relative path from where the user stands if it was typed, and from the project if it was saved.
func ownPath(c *feature.Caller, key config.Key[string]) string {
	switch name := config.ExpandHome(key.Get(c.Settings), config.UserHome(c.Getenv)); {
	case filepath.IsAbs(name):
		return name
	case key.Source(c.Settings).Layer >= config.FromVariable:
		return filepath.Join(c.Dir, name)
	default:
		return filepath.Join(c.Project.Root, name)
	}
}

func mustExist(key config.Key[string], paths ...string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return feature.Usagef("%s needs the file %s, which is missing; put it there, or name another", key.Name(), path)
		}
	}
	return nil
}
