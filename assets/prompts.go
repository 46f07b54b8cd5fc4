// Package assets holds the data that is built into oa: its prompts and the model catalog.
package assets

import (
	"embed"
	"strings"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompt returns prompts/NAME.md with each {{key}} filled from the pairs of key and value.
// It panics on a name that does not exist, which is a mistake in the code.
func Prompt(name string, pairs ...string) string {
	text, err := prompts.ReadFile("prompts/" + name + ".md")
	if err != nil {
		panic(err)
	}
	fills := make([]string, len(pairs))
	for i, word := range pairs {
		if fills[i] = word; i%2 == 0 {
			fills[i] = "{{" + word + "}}"
		}
	}
	// A checkout on Windows may have turned the line ends, and a prefix must not depend on that.
	plain := strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
	return strings.NewReplacer(fills...).Replace(plain)
}
