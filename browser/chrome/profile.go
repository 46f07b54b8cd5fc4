package chrome

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/envlist"
)

const throwAwayPrefix = "oa-chrome-"

// ErrInUse is wrapped when a browser that is not this one holds the profile. That one is left alone.
var ErrInUse = errors.New("in use by another browser")

// claimProfile returns the folder to start in, and what to call when Chrome has gone.
func claimProfile(o Options) (folder string, release func(), err error) {
	if o.Profile != "" {
		if err := os.MkdirAll(o.Profile, 0o700); err != nil {
			return "", nil, err
		}
		// Chrome's own answer to a lock is to open a window in its holder, or to kill one that is slow.
		return o.Profile, func() {}, clearDeadLock(o.Profile)
	}
	if o.Scratch != "" {
		err = os.MkdirAll(o.Scratch, 0o700)
	}
	if err == nil {
		folder, err = os.MkdirTemp(o.Scratch, throwAwayPrefix)
	}
	if err == nil {
		err = writePreferences(folder, o.Environ)
	}
	if err != nil {
		return "", nil, fmt.Errorf("make a profile for the browser: %w", err)
	}
	return folder, func() { discard(folder) }, nil
}

// Sweep removes the throw-away profiles that a killed process left in a Scratch folder which is now the caller's alone.
func Sweep(scratch string) {
	entries, _ := os.ReadDir(scratch)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), throwAwayPrefix) {
			discard(filepath.Join(scratch, entry.Name()))
		}
	}
}

// discard also removes the socket that a killed Chrome leaves in the system's temporary folder.
func discard(profile string) {
	if socket, err := os.Readlink(filepath.Join(profile, "SingletonSocket")); err == nil && filepath.Base(socket) == "SingletonSocket" {
		_ = os.Remove(socket)
		_ = os.Remove(filepath.Join(filepath.Dir(socket), "SingletonCookie"))
		_ = os.Remove(filepath.Dir(socket))
	}
	_ = os.RemoveAll(profile)
}

// quietPreferences switch off what has no flag: look-ups on each page's behalf, and offers to save what is typed.
const quietPreferences = `{
	"safebrowsing": {"enabled": false}, "search": {"suggest_enabled": false}, "alternate_error_pages": {"enabled": false},
	"net": {"network_prediction_options": 2}, "signin": {"allowed": false, "allowed_on_next_startup": false}, "translate": {"enabled": false},
	"credentials_enable_service": false, "autofill": {"profile_enabled": false, "credit_card_enabled": false},
	"profile": {"password_manager_leak_detection": false}, "browser": {"enable_spellchecking": false}, "spellcheck": {"dictionaries": [], "dictionary": ""},
	"certificates": {"ca_certificates": %s}
}`

func writePreferences(profile string, environ []string) error {
	trusted, err := json.Marshal(authorities(environ))
	if err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(profile, "Default"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profile, "Default", "Preferences"), fmt.Appendf(nil, quietPreferences, trusted), 0o600)
}

// authorities returns the certificates that the usual variables name, none of which Chrome reads.
func authorities(environ []string) [][]byte {
	found, seen := [][]byte{}, map[string]bool{}
	for _, variable := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"} {
		for _, path := range filepath.SplitList(envlist.Get(environ, variable)) {
			files := []string{path}
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				files = append(files, filepath.Join(path, entry.Name()))
			}
			for _, file := range files {
				text, _ := os.ReadFile(file)
				for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
					if block.Type == "CERTIFICATE" && !seen[string(block.Bytes)] {
						found, seen[string(block.Bytes)] = append(found, block.Bytes), true
					}
				}
			}
		}
	}
	return found
}
