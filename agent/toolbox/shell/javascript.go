package shell

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

// maxTypeScript bounds the parser's recursion, since it runs inside the daemon.
const maxTypeScript = 64 << 10

var moduleSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:import|export)[\s{*"']|import\.meta`)
})

// nodeSnippet names the file for the kind of module that the code is, which older Nodes do not detect.
func nodeSnippet(code string, flags ...string) snippet {
	file := "main.cjs"
	if moduleSyntax().MatchString(code) || strings.Contains(code, "await") && !strings.Contains(code, "require(") {
		file = "main.mjs"
	}
	return snippet{file: file, source: code, programs: []string{"node", "nodejs"}, flags: flags, image: "node:lts-alpine"}
}

// stripTypes turns TypeScript into JavaScript for any Node from 18 on, without checking the types.
func stripTypes(code string) (string, error) {
	if len(code) > maxTypeScript {
		return "", fmt.Errorf("the TypeScript has %d bytes and the limit is %d; write it to a file and run it with shell", len(code), maxTypeScript)
	}
	result := esbuild.Transform(code, esbuild.TransformOptions{
		Loader: esbuild.LoaderTS, Target: esbuild.ES2022, Sourcefile: "main.ts", Sourcemap: esbuild.SourceMapInline,
	})
	var errs []error
	for _, message := range result.Errors {
		if at := message.Location; at != nil {
			message.Text = fmt.Sprintf("main.ts:%d:%d: %s", at.Line, at.Column+1, message.Text)
		}
		errs = append(errs, errors.New(message.Text))
	}
	return string(result.Code), errors.Join(errs...)
}
