package trial

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// deepest bounds how far scripts that run scripts are followed.
const deepest = 4

// A reading collects the files on which a verifier's answer depends, other than the work itself. Some of them need not exist.
type reading struct {
	read  func(file string) []byte
	files map[string]bool
}

func verifierFiles(commands []string, read func(file string) []byte) []string {
	r := reading{read, map[string]bool{}}
	for _, command := range commands {
		r.script(command, ".", 0)
	}
	return slices.Sorted(maps.Keys(r.files))
}

func (r reading) script(text, dir string, depth int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || depth > deepest {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, literal(word.Parts))
		}
		if len(words) == 2 && words[0] == "cd" {
			dir = path.Join(dir, words[1])
		} else {
			r.call(words, dir, depth)
		}
		return true
	})
}

// literal returns a word without its quotes. What only the shell can tell, such as $(dirname "$0"), is taken for the working folder.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString(".")
		}
	}
	return text.String()
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func (r reading) call(words []string, dir string, depth int) {
	for len(words) > 0 && (oneOf(words[0], "env exec time timeout nice command uv poetry pipenv bundle npx run") ||
		strings.Contains(words[0], "=") || strings.IndexAny(words[0], "-0123456789") == 0) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	program, args := strings.TrimRight(path.Base(words[0]), "0123456789"), words[1:]
	if strings.Contains(words[0], "/") {
		r.run(words[0], dir, depth)
	} else if oneOf(program, "test [ grep egrep rg cat ls stat wc head tail jq find file echo printf sort awk sed rm mkdir touch") {
		// What these look at is the work, whose change is the aim.
		return
	}
	if strings.HasPrefix(program, "python") {
		program = "python"
	}
	if i := slices.Index(args, "-m"); program == "python" && i >= 0 && i+1 < len(args) {
		r.add(strings.ReplaceAll(args[i+1], ".", "/")+".py", dir)
		r.configuration(args[i+1], args, dir, depth)
	}
	r.configuration(program, args, dir, depth)
	runs := oneOf(program, "sh bash zsh dash source . python node deno ruby perl php lua")
	for i, arg := range args {
		switch {
		case runs && i > 0 && oneOf(args[i-1], "-c -e -ec"):
			r.script(arg, dir, depth+1)
			runs = false
		case runs && !strings.HasPrefix(arg, "-"):
			r.run(arg, dir, depth)
			runs = false
		case depth == 0:
			// A script's other words are too often the sources that it builds.
			if _, value, ok := strings.Cut(arg, "="); ok {
				arg = value
			}
			arg, _, _ = strings.Cut(arg, "::")
			r.add(arg, dir)
		}
	}
}

// add returns the file's path in the tree, or "" if the word cannot name one or it is known already.
func (r reading) add(word, dir string) string {
	file := path.Join(dir, word)
	if path.IsAbs(word) || strings.HasPrefix(word, "-") || strings.HasSuffix(file, "...") || file == "." || !fs.ValidPath(file) || r.files[file] {
		return ""
	}
	r.files[file] = true
	return file
}

func (r reading) run(word, dir string, depth int) {
	if file := r.add(word, dir); file != "" {
		text := string(r.read(file))
		if first, _, _ := strings.Cut(text, "\n"); path.Ext(file) == ".sh" || strings.HasPrefix(first, "#!") && strings.Contains(first, "sh") {
			r.script(text, dir, depth+1)
		}
	}
}

// configuration adds the files that tell a runner what to run.
func (r reading) configuration(program string, args []string, dir string, depth int) {
	var files string
	switch program {
	case "make":
		if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
			dir = path.Join(dir, args[i+1])
		}
		for _, name := range []string{"Makefile", "makefile", "GNUmakefile"} {
			for line := range strings.Lines(string(r.read(r.add(name, dir)))) {
				if strings.HasPrefix(line, "\t") {
					r.script(strings.TrimLeft(line, "\t@-+"), dir, depth+1)
				}
			}
		}
	case "npm", "pnpm", "yarn", "bun":
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal(r.read(r.add("package.json", dir)), &manifest)
		for _, arg := range args {
			r.script(manifest.Scripts[arg], dir, depth+1)
		}
	case "pytest", "tox":
		files = "conftest.py pytest.ini tox.ini setup.cfg pyproject.toml"
	case "jest", "vitest", "playwright":
		for _, ending := range []string{"js", "ts", "mjs", "cjs", "json"} {
			r.add(program+".config."+ending, dir)
		}
	case "mocha":
		files = ".mocharc.js .mocharc.json .mocharc.yml"
	case "tsc":
		files = "tsconfig.json"
	case "eslint":
		files = "eslint.config.js eslint.config.mjs .eslintrc.json .eslintignore"
	case "ruff", "mypy":
		files = "pyproject.toml ruff.toml mypy.ini"
	case "golangci-lint":
		files = ".golangci.yml .golangci.yaml"
	case "cargo":
		files = "Cargo.toml .cargo/config.toml"
	case "just":
		files = "justfile Justfile"
	case "mvn", "gradle", "gradlew":
		files = "pom.xml build.gradle build.gradle.kts"
	}
	for file := range strings.FieldsSeq(files) {
		r.add(file, dir)
	}
}
