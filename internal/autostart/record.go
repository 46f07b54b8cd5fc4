package autostart

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/ondisk"
)

// A Record is what a home remembers of its entry, so that no manager need be asked.
type Record struct {
	Manager Kind   `json:"manager"`
	Name    string `json:"name"`
	// File holds the entry, for a manager that reads files.
	File    string `json:"file,omitempty"`
	Program string `json:"program"`
	// Newer is an oa elsewhere that has since taken over from Program.
	Newer string `json:"newer,omitempty"`
	Home  string `json:"home"`
	Cache string `json:"cache"`
	// Environ holds the installer's values of the carried variables.
	Environ []string `json:"environ,omitempty"`
}

const runtimeDir = "XDG_RUNTIME_DIR"

// carried are the variables that a manager would give a poorer value, or none.
var carried = []string{"PATH", "LANG", "TZ", runtimeDir}

func (s Service) recordPath() string { return filepath.Join(s.home.Dir, "service.json") }

func (s Service) newRecord() Record {
	r := Record{Name: s.name(), Home: s.home.Dir, Cache: s.home.Cache}
	for _, name := range carried {
		if value := s.getenv(name); value != "" {
			r.Environ = append(r.Environ, name+"="+value)
		}
	}
	return r
}

// name is "oa" for the usual home, and tells any other by its path.
func (s Service) name() string {
	user := config.UserHome(s.getenv)
	if usual, err := config.FindHome(func(name string) string { return map[string]string{"HOME": user}[name] }); err == nil && sameFile(usual.Dir, s.home.Dir) {
		return "oa"
	}
	sum := sha256.Sum256([]byte(s.home.Dir))
	return fmt.Sprintf("oa-%x", sum[:4])
}

// variables are all that an entry sets.
func (r Record) variables() [][2]string {
	return [][2]string{{"OA_HOME", r.Home}, {"OA_CACHE", r.Cache}}
}

// Installed returns the record. A damaged one counts as none, and so does one that came with a copy of another home.
func (s Service) Installed() (Record, bool) {
	r, err := statefile.ReadJSON[Record](s.recordPath())
	return r, err == nil && r.Home == s.home.Dir
}

func (s Service) save(r Record) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(s.recordPath(), append(data, '\n'), 0o600)
}

func (s Service) forget() error {
	s.removeCopy()
	_, err := removeFile(s.recordPath())
	return err
}

// Environ returns the variables that a daemon which the system starts should set.
// The runtime folder leads to the desktop and the sound server, also those of a login that is yet to come.
func (s Service) Environ() (environ []string) {
	r, _ := s.Installed()
	for _, entry := range r.Environ {
		dir, isRuntime := strings.CutPrefix(entry, runtimeDir+"=")
		// Outside /run, anyone could have made a folder of that name since.
		if !isRuntime || s.getenv(runtimeDir) == "" && strings.HasPrefix(dir, "/run/") {
			environ = append(environ, entry)
		}
	}
	return environ
}

// Advice returns a sentence for the owner if nothing would start the home's daemon after a reboot, and else "". It runs no program.
func Advice(home config.Home) string {
	if r, ok := For(home).Installed(); ok && ondisk.Exists(r.Program) && (r.File == "" || ondisk.Exists(r.File)) {
		return ""
	}
	return "Nothing starts oa after a reboot; `oa service install` does."
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, []byte(text), 0o644)
}

func removeFile(path string) (found bool, err error) {
	if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return true, err
}
