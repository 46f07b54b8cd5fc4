package launch

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/trusted"
)

// applications lists the menu from the folders that no command of the agent's can write.
func applications(c *feature.Caller) (all []application) {
	home := config.UserHome(c.Getenv)
	switch runtime.GOOS {
	case "darwin":
		each(trusted.Dirs(c, "/Applications", "/System/Applications", filepath.Join(home, "Applications")), ".app", func(path, name string) {
			all = append(all, application{title: name, program: tool.ProgramName(name), command: []string{"/usr/bin/open", "-a", path}})
		})
	case "windows":
		const menu = `Microsoft\Windows\Start Menu\Programs`
		each(trusted.Dirs(c, filepath.Join(c.Getenv("APPDATA"), menu), filepath.Join(c.Getenv("ProgramData"), menu)), ".lnk", func(path, name string) {
			shell := filepath.Join(c.Getenv("SystemRoot"), "System32", "rundll32.exe")
			all = append(all, application{title: name, program: tool.ProgramName(name), command: []string{shell, "shell32.dll,ShellExec_RunDLL", path}})
		})
	default:
		dirs := filepath.SplitList(cmp.Or(c.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local/share")) + ":" + cmp.Or(c.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share"))
		for i := range dirs {
			dirs[i] = filepath.Join(dirs[i], "applications")
		}
		each(trusted.Dirs(c, dirs...), ".desktop", func(path, name string) {
			text, _ := os.ReadFile(path)
			if a, ok := parseEntry(name, string(text)); ok {
				all = append(all, a)
			}
		})
	}
	return all
}

// each visits the entries with an extension. Of two with one name, the first folder's counts.
func each(dirs []string, extension string, visit func(path, name string)) {
	seen := map[string]bool{}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != extension {
				return nil
			}
			if name := strings.TrimSuffix(entry.Name(), extension); !seen[name] {
				seen[name] = true
				visit(path, name)
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
	}
}

// parseEntry reads a freedesktop.org entry. One that needs a terminal, or that menus do not show, is no application here.
func parseEntry(id, text string) (a application, ok bool) {
	keys, section := map[string]string{}, ""
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		if strings.HasPrefix(key, "[") {
			section = key
		} else if section == "[Desktop Entry]" {
			keys[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
	}
	words, err := shell.Fields(strings.ReplaceAll(keys["Exec"], `\\`, `\`), func(string) string { return "" })
	if err != nil || keys["Type"] != "Application" || keys["Terminal"] == "true" || keys["Hidden"] == "true" || keys["NoDisplay"] == "true" {
		return a, false
	}
	for _, word := range words {
		switch word {
		case "%f", "%F", "%u", "%U":
			a.command = append(a.command, fileMark)
		case "%i", "%c", "%k":
		default:
			a.command = append(a.command, strings.ReplaceAll(word, "%%", "%"))
		}
	}
	if len(a.command) == 0 || a.command[0] == fileMark {
		return a, false
	}
	a.title, a.program = cmp.Or(keys["Name"], id), tool.ProgramName(cmp.Or(keys["StartupWMClass"], id))
	a.names = []string{id, a.program, tool.ProgramName(id)}
	// The name of an interpreter or a launcher does not stand for what it is made to run.
	if len(withFile(a.command, "")) == 1 || strings.Contains(strings.ToLower(id), filepath.Base(a.command[0])) {
		a.names = append(a.names, filepath.Base(a.command[0]))
	}
	a.kinds = strings.FieldsFunc(keys["GenericName"]+";"+keys["Categories"], func(r rune) bool { return r == ';' })
	return a, true
}
