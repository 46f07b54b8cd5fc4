package launch

import (
	"fmt"
	"strings"
	"testing"
)

func TestApplicationsAreFoundByNameOrKind(t *testing.T) {
	var all []application
	for id, keys := range map[string]string{
		"org.example.Pad": "Name=Pad\nGenericName=Simple Text Editor\nExec=pad --new %U\n[Desktop Action prefs]\nExec=pad --preferences",
		"sums":            "Name=Sums\nCategories=Utility;Calculator;\nExec=\"/opt/my apps/sums\"",
		"game":            "Name=Game\nExec=python3 /opt/game.py",
		"vi":              "Name=Vi\nGenericName=Text Editor\nExec=vi %F\nTerminal=true",
	} {
		if a, ok := parseEntry(id, "[Desktop Entry]\nType=Application\n"+keys); ok {
			all = append(all, a)
		}
	}
	for name, want := range map[string]string{
		"pad": `pad ["pad" "--new" "/a b"]`, "an editor": `pad ["pad" "--new" "/a b"]`, "the Calculator": `sums ["/opt/my apps/sums" "/a b"]`,
		"python3": "", "vi": "",
	} {
		var got strings.Builder
		for _, a := range fitting(all, name) {
			fmt.Fprintf(&got, "%s %q", a.program, withFile(a.command, "/a b"))
		}
		if got.String() != want {
			t.Errorf("%s gives %s", name, &got)
		}
	}
}

func TestAFileThatMightBeRunIsACommand(t *testing.T) {
	for keys, want := range map[string]bool{"Exec=pad %F": false, "Exec=pad": true, "Exec=pad %F\nCategories=TerminalEmulator;": true} {
		if a, _ := parseEntry("pad", "[Desktop Entry]\nType=Application\n"+keys); a.mayRun("/no/such.txt") != want || a.mayRun("") {
			t.Errorf("%q: want %v", keys, want)
		}
	}
}
