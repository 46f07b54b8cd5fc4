package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
)

// A Toolchain is the variables that choose a project's programs and locale, as its last client had them. Work with no client uses them.
type Toolchain struct{ path string }

// ToolchainOf returns the one that a home keeps for a project.
func ToolchainOf(home config.Home, root string) Toolchain {
	return Toolchain{filepath.Join(home.ProjectDir(root), "toolchain.json")}
}

func inToolchain(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	switch name {
	case "PATH", "LANG", "LANGUAGE", "TZ", "VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PYTHONPATH", "PYTHONHOME",
		"GOPATH", "GOROOT", "GOBIN", "GOFLAGS", "GOTOOLCHAIN", "CARGO_HOME", "JAVA_HOME", "NODE_PATH", "GEM_HOME", "GEM_PATH",
		"CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "LD_LIBRARY_PATH":
		return true
	}
	return slices.ContainsFunc([]string{"LC_", "PYENV_", "RBENV_", "RUSTUP_", "NVM_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Save takes an environment that holds no secret, and writes only what has changed.
func (t Toolchain) Save(environ []string) error {
	now := slices.DeleteFunc(slices.Clone(environ), func(entry string) bool { return !inToolchain(entry) })
	if saved, err := statefile.ReadJSON[[]string](t.path); err == nil && slices.Equal(saved, now) {
		return nil
	}
	return statefile.UpdateJSON(t.path, func(saved *[]string) error {
		*saved = now
		return nil
	})
}

// Over returns environ with the saved variables in place of its own. With none saved, it is left as it is.
func (t Toolchain) Over(environ []string) ([]string, error) {
	saved, err := statefile.ReadJSON[[]string](t.path)
	if err != nil || len(saved) == 0 {
		return environ, err
	}
	return append(slices.DeleteFunc(slices.Clone(environ), inToolchain), saved...), nil
}
