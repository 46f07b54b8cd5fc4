package intent

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/suggest"
)

// Project returns the roots that a spoken name can mean: those that match best, in their order.
// The name of a folder above tells twins apart, as in "work api" or "api in work".
func Project(said string, roots []string) (best []string) {
	readings := readingsOf(split(said))
	least := 0
	for _, root := range roots {
		switch d, ok := distanceTo(root, readings); {
		case !ok:
		case best == nil || d < least:
			best, least = []string{root}, d
		case d == least && !slices.Contains(best, root):
			best = append(best, root)
		}
	}
	return best
}

// readingsOf gives the keys that a name may have, with and without the words around it.
func readingsOf(words []word) (keys []string) {
	const around phrases = "the, my, project, folder, repo, repository"
	for start := range words {
		for end := len(words); end > start; end-- {
			name := slices.Clone(words[start:end])
			keys = append(keys, key(name), key(withoutJoints(name)))
			if digit := soundsLike(name[len(name)-1].plain); digit != "" {
				keys = append(keys, key(name[:len(name)-1])+digit)
			}
			if !around.has(words[end-1]) {
				break
			}
		}
		if !around.has(words[start]) {
			break
		}
	}
	return keys
}

func distanceTo(root string, readings []string) (least int, ok bool) {
	folders := strings.Split(filepath.ToSlash(filepath.Clean(root)), "/")
	name := key(split(folders[len(folders)-1]))
	if name == "" {
		return 0, false
	}
	forms := []string{name}
	for _, folder := range folders[:len(folders)-1] {
		if above := key(split(folder)); above != "" {
			forms = append(forms, above+name, name+"in"+above, name+"under"+above)
		}
	}
	for _, reading := range readings {
		// Speech goes wherever this says, so the slack is small, and there is none for a number.
		form, d := suggest.Nearest(reading, forms)
		if d <= min(2, len(name)/5) && digitsOf(form) == digitsOf(reading) && (!ok || d < least) {
			least, ok = d, true
		}
	}
	return least, ok
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}
