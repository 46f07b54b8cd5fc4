// Package media tells the kind of a file from its name.
package media

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsImage reports whether path names a picture that a model can be shown.
func IsImage(path string) bool { return hasExtension(path, ".png .jpg .jpeg .gif .webp") }

// IsRecording reports whether path names a sound or a film.
func IsRecording(path string) bool {
	return hasExtension(path, ".wav .mp3 .m4a .aac .flac .ogg .oga .opus .aiff .amr .webm .mp4 .mov .mkv")
}

func hasExtension(path, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.ToLower(filepath.Ext(path)))
}
