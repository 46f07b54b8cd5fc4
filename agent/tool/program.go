package tool

import (
	"cmp"
	"strings"
)

// UnknownProgram is the Access.Program of what cannot be told apart, such as the background.
const UnknownProgram = "desktop"

// ProgramName makes one name of the forms that a program goes by: "org.xfce.Mousepad", "Mousepad", "mousepad.exe".
func ProgramName(app string) string {
	name := strings.ToLower(strings.TrimSpace(app))
	for _, suffix := range []string{".desktop", ".exe", ".app", ".py"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if strings.Count(name, ".") >= 2 {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return cmp.Or(strings.NewReplacer("(", "", ")", "").Replace(name), UnknownProgram)
}
