package download

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// A HashError is a file whose content is not the published one.
type HashError struct{ Name, Got, Want string }

func (e *HashError) Error() string {
	return fmt.Sprintf("%s does not match its published hash (got %.12s, want %.12s)", e.Name, e.Got, e.Want)
}

// IsDigest reports whether s has the form of a SHA-256 or of a git blob's SHA-1.
func IsDigest(s string) bool {
	raw, err := hex.DecodeString(s)
	return err == nil && (len(raw) == sha256.Size || len(raw) == sha1.Size)
}

// Verify checks a file against a digest. An empty digest checks nothing.
func Verify(path, digest string) error {
	if digest == "" {
		return nil
	}
	h := sha256.New()
	if len(digest) == 2*sha1.Size {
		h = sha1.New()
		fmt.Fprintf(h, "blob %d\x00", sizeOf(path))
	}
	got, err := sum(h, path)
	if err == nil && !strings.EqualFold(got, digest) {
		return &HashError{Name: filepath.Base(path), Got: got, Want: digest}
	}
	return err
}

// SHA256 returns a file's SHA-256 in hex.
func SHA256(path string) (string, error) { return sum(sha256.New(), path) }

func sum(h hash.Hash, path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
