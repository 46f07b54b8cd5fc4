package narrate

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func commandStep(command string) step {
	st := step{acts: true, doing: "Running " + cmp.Or(gist(command), "a command"), why: "to see what it gives"}
	// The command is given as detail only where that adds to its gist.
	if short := term(command); short != "" && !strings.HasSuffix(st.doing, short) {
		st.detail = "with the command `" + short + "`"
	}
	switch st.doing {
	case "Running the tests":
		st.why = "to check that the code works"
	case "Running the build":
		st.why = "to check that the code compiles"
	case "Running the linter":
		st.why = "to catch mistakes early"
	}
	return st
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// gist names the first part of a command that does work. It is for progress, never for an approval.
func gist(command string) string {
	for part := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(";&|\n()", r) }) {
		words := strings.Fields(part)
		for len(words) > 0 && isPreamble(words[0]) {
			words = words[1:]
		}
		if len(words) > 0 && !among(words[0], "cd export set source . pushd") && words[0][0] != '#' {
			return programGist(path.Base(words[0]), words[1:])
		}
	}
	return ""
}

func isPreamble(word string) bool {
	return strings.Contains(word, "=") || among(word, "sudo env time nice timeout nohup exec npx") || word[0] == '-' || word[0] >= '0' && word[0] <= '9'
}

func programGist(program string, args []string) string {
	if len(args) > 1 && among(args[0], "run -m exec") && among(program, "npm pnpm yarn bun uv poetry bundle python python3") {
		if among(program, "npm pnpm yarn bun") {
			return programGist(program, args[1:])
		}
		return programGist(args[1], args[2:])
	}
	var verb string
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		verb = term(path.Base(args[0]))
	}
	builder := among(program, "go cargo npm pnpm yarn bun make just mvn gradle gradlew dotnet mix swift deno")
	switch {
	case among(program, "pytest unittest jest vitest rspec phpunit ctest tox"), builder && verb == "test":
		return "the tests"
	case builder && verb == "build":
		return "the build"
	case among(program, "golangci-lint eslint ruff flake8 pylint"), builder && among(verb, "lint vet clippy"):
		return "the linter"
	case among(program, "for while if until case"), term(program) == "":
		return ""
	case builder, among(program, "git gh docker kubectl pip pip3 uv apt apt-get brew systemctl python python3 node bash sh ruby"):
		return strings.TrimSpace(program + " " + verb)
	}
	return term(program)
}
