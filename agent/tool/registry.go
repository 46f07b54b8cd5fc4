package tool

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/suggest"
)

// A Registry is a fixed set of tools. It is safe for concurrent use.
type Registry struct {
	tools  []*Tool
	byName map[string]*Tool
	index  func() *index
}

// NewRegistry keeps the tools in the order given. It panics when two share a
// name, which is a mistake in the wiring.
func NewRegistry(tools ...Tool) *Registry {
	r := &Registry{byName: make(map[string]*Tool, len(tools))}
	for _, t := range tools {
		if r.byName[t.Name] != nil {
			panic("two tools are named " + t.Name)
		}
		r.tools, r.byName[t.Name] = append(r.tools, &t), &t
	}
	r.index = sync.OnceValue(func() *index { return newIndex(r.tools) })
	return r
}

// All returns the tools in the order given.
func (r *Registry) All() []*Tool { return slices.Clone(r.tools) }

// Find returns the tool that name means. It forgives case, a namespace, the
// order of words, another harness's name and a slip of one letter, but only
// where a single tool fits.
func (r *Registry) Find(name string) (*Tool, error) {
	if t := r.byName[name]; t != nil {
		return t, nil
	}
	name = name[:min(len(name), maxName)]
	bare := bareName(name)
	squashed := strings.Join(words(bare), "")
	for _, matches := range []func(*Tool) bool{
		func(t *Tool) bool { return strings.Join(words(t.Name), "") == squashed },
		func(t *Tool) bool { return isReordering(squashed, words(t.Name)) },
		func(t *Tool) bool { return t.Name == usualTool(squashed) },
		func(t *Tool) bool { return isSlip(squashed, t.Name) },
	} {
		if i := only(r.tools, matches); i >= 0 {
			return r.tools[i], nil
		} else if slices.ContainsFunc(r.tools, matches) {
			break
		}
	}
	return nil, fmt.Errorf("there is no tool %q%s; explore_tools lists the tools", name, r.nearest(bare))
}

// bareName drops what templates put around a name.
func bareName(name string) string {
	name, _, _ = strings.Cut(name, "<|")
	name = strings.Trim(name, "`'\"() \t\r\n")
	if i := strings.IndexAny(name, ".:/"); i > 0 && among(strings.ToLower(name[:i]), "functions function tools tool call default_api api oa") {
		return name[i+1:]
	}
	return name
}

// isReordering accepts read_file for file_read. It stops at two words, because
// in longer names order carries meaning: text_to_pdf is not pdf_to_text.
func isReordering(squashed string, want []string) bool {
	return len(want) == 2 && squashed == want[1]+want[0]
}

func (r *Registry) nearest(name string) string {
	near := r.Search(name, 3)
	if len(near) == 0 {
		names := make([]string, len(r.tools))
		for i, t := range r.tools {
			names[i] = t.Name
		}
		if suggest.Hint(name, names) == "" {
			return ""
		}
		closest, _ := suggest.Nearest(name, names)
		near = []*Tool{r.byName[closest]}
	}
	signatures := make([]string, len(near))
	for i, t := range near {
		signatures[i] = t.Signature()
	}
	return "; the nearest: " + strings.Join(signatures, ", ")
}
