package search

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A language knows the lines that declare something at the top level.
type language struct {
	name string
	// declaration captures the declared name in one of its groups. It may be nil.
	declaration *regexp.Regexp
}

var languagesByExtension = sync.OnceValue(func() map[string]*language {
	const (
		script = `^(?:export\s+)?(?:default\s+)?(?:declare\s+)?(?:abstract\s+)?(?:async\s+)?(?:function\*?|class|interface|type|enum)\s+([\w$]+)` +
			`|^export\s+(?:const|let|var)\s+([\w$]+)|^const\s+([\w$]+)\s*=\s*(?:async\s*)?(?:\(.*=>|function|\w+\s*=>)`
		modifiers = `(?:(?:public|private|protected|internal|abstract|final|static|sealed|open|data|partial|case|suspend|inline|readonly)\s+)*`
		types     = `(?:enum\s+class|class|interface|enum|record|struct|object|trait|protocol|extension|actor|mixin)\s+(\w+)`
		c         = `^(?:typedef\s+)?(?:class|struct|enum(?:\s+class)?|union)\s+(\w+)[^;(]*$|^[A-Za-z_][\w:<>,*&\s]*[\s*&]([\w:~]+)\s*\(`
	)
	byExtension := map[string]*language{}
	for _, row := range [][3]string{
		{"Go", ".go", `^func\s+(?:\([^)]*\)\s*)?(\w+)|^type\s+(\w+)`},
		{"Python", ".py .pyi", `^(?:async\s+def|def|class)\s+(\w+)`},
		{"JavaScript", ".js .jsx .mjs .cjs", script},
		{"TypeScript", ".ts .tsx .mts .cts", script},
		{"Vue", ".vue", script},
		{"Svelte", ".svelte", script},
		{"Rust", ".rs", `^(?:pub(?:\([^)]*\))?\s+)?(?:(?:async|unsafe|const)\s+)*(?:fn|struct|enum|trait|type|union)\s+(\w+)`},
		{"C", ".c .h", c},
		{"C++", ".cc .cpp .cxx .hpp .hh", c},
		{"Java", ".java", `^` + modifiers + types},
		{"C#", ".cs", `^\s{0,4}` + modifiers + types},
		{"Kotlin", ".kt .kts", `^` + modifiers + `(?:` + types + `|fun\s+(?:<.*>\s*)?([\w.]+))`},
		{"Scala", ".scala", `^` + modifiers + `(?:` + types + `|def\s+(\w+))`},
		{"Swift", ".swift", `^` + modifiers + `(?:` + types + `|func\s+(\w+))`},
		{"Dart", ".dart", `^` + modifiers + types},
		{"PHP", ".php", `^` + modifiers + `(?:` + types + `|function\s+(\w+))`},
		{"Ruby", ".rb", `^\s{0,2}(?:class|module)\s+([\w:]+)|^def\s+([\w.?!]+)`},
		{"Elixir", ".ex .exs", `^defmodule\s+([\w.]+)`},
		{"Lua", ".lua", `^(?:local\s+)?function\s+([\w.:]+)`},
		{"Shell", ".sh .bash .zsh", `^function\s+([\w-]+)|^([\w-]+)\s*\(\)`},
		{"Zig", ".zig", `^(?:pub\s+)?fn\s+(\w+)|^pub\s+const\s+(\w+)`},
		{"R", ".r", `^([\w.]+)\s*(?:<-|=)\s*function`},
		{"SQL", ".sql", `(?i)^create\s+(?:table|view)\s+(?:if\s+not\s+exists\s+)?\W?([\w.]+)`},
		{"HTML", ".html .htm", ""},
		{"CSS", ".css .scss .less", ""},
		{"Markdown", ".md", ""},
	} {
		l := &language{name: row[0]}
		if row[2] != "" {
			l.declaration = regexp.MustCompile(row[2])
		}
		for extension := range strings.FieldsSeq(row[1]) {
			byExtension[extension] = l
		}
	}
	return byExtension
})

func languageOf(file string) *language {
	return languagesByExtension()[strings.ToLower(path.Ext(file))]
}

// declared returns the name that a line declares, or "".
func (l *language) declared(line string) string {
	if len(line) > maxLine {
		return ""
	}
	if groups := l.declaration.FindStringSubmatch(line); groups != nil {
		return cmp.Or(groups[1:]...)
	}
	return ""
}

func isBuildFile(file string) bool {
	return slices.Contains([]string{
		"go.mod", "package.json", "deno.json", "pyproject.toml", "setup.py", "requirements.txt", "Cargo.toml", "Makefile", "justfile",
		"CMakeLists.txt", "meson.build", "pom.xml", "build.gradle", "build.gradle.kts", "build.sbt", "Gemfile", "composer.json",
		"mix.exs", "Package.swift", "pubspec.yaml", "build.zig", "Dockerfile", "docker-compose.yml", "compose.yaml",
	}, path.Base(file)) || path.Ext(file) == ".csproj" || path.Ext(file) == ".sln"
}

func isEntryPoint(file string) bool {
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if l := languageOf(file); l == nil || l.declaration == nil {
		return false
	}
	// The plainer names mean something only near the top.
	return slices.Contains([]string{"main", "__main__", "program", "manage"}, stem) ||
		strings.Count(file, "/") < 2 && slices.Contains([]string{"index", "app", "server", "cli", "lib"}, stem)
}
