package secrets

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsFileName reports whether a file is named like one that holds nothing but secrets.
func IsFileName(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	if strings.HasPrefix(name, ".env.") {
		return !slices.Contains([]string{".example", ".sample", ".template", ".dist"}, extension)
	}
	return slices.Contains([]string{".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".p12", ".pfx", ".jks", ".kdbx"}, extension)
}
