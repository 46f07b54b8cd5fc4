package macro

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/internal/suggest"
)

const variablePrefix = "env:"

// literal returns text as a template that stands for itself.
func literal(text string) string { return strings.ReplaceAll(text, "{", "{{") }

// expand replaces each {name} by its value.
func expand(template string, value func(name string) (string, error)) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(template, "{")
		if out.WriteString(before); !found {
			return out.String(), nil
		}
		if rest, doubled := strings.CutPrefix(after, "{"); doubled {
			out.WriteByte('{')
			template = rest
			continue
		}
		name, rest, closed := strings.Cut(after, "}")
		if !closed {
			return "", errors.New("a { is not closed; write {{ for a brace")
		}
		text, err := value(name)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		template = rest
	}
}

func (s *Step) templates() []*string {
	return []*string{&s.Target, &s.Text, &s.Checked, &s.To, &s.File, &s.Shows}
}

// names returns the placeholders of a step.
func (s Step) names() (names []string) {
	for _, template := range s.templates() {
		_, _ = expand(*template, func(name string) (string, error) {
			names = append(names, name)
			return "", nil
		})
	}
	return names
}

func isVariable(name string) bool { return strings.HasPrefix(name, variablePrefix) }

func (s Step) usesRow() bool {
	return slices.ContainsFunc(s.names(), func(name string) bool { return !isVariable(name) })
}

// A row gives placeholders their values. Without a table it has no columns.
type row struct {
	columns, cells []string
	getenv         func(string) string
}

func columnAt(columns []string, name string) int {
	return slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, strings.TrimSpace(name)) })
}

func (r row) value(name string) (string, error) {
	if variable, ok := strings.CutPrefix(name, variablePrefix); ok {
		if value := r.getenv(variable); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("it types the variable %s, which is not set; set it where you start the macro", variable)
	}
	switch at := columnAt(r.columns, name); {
	case at >= 0:
		// A cell must not leave its field, or send the form.
		return strings.NewReplacer("\r\n", hands.SoftBreak, "\n", hands.SoftBreak, "\r", hands.SoftBreak, "\t", " ").Replace(r.cells[at]), nil
	case r.columns == nil:
		return "", fmt.Errorf("{%s} needs a table; give one with --each FILE, or write {{ for a brace", name)
	}
	return "", fmt.Errorf("the table has no column %q%s; it has %s", name, suggest.Hint(name, r.columns), strings.Join(r.columns, ", "))
}

// filled returns a step with its placeholders replaced.
func (r row) filled(s Step) (_ Step, err error) {
	boxed := s.Checked != ""
	for _, template := range s.templates() {
		if *template, err = expand(*template, r.value); err != nil {
			return s, err
		}
	}
	switch word := strings.ToLower(strings.TrimSpace(s.Checked)); {
	case !boxed:
	case slices.Contains([]string{"yes", "y", "true", "1", "x", "on", "checked", "✓"}, word):
		s.Checked = yes
	case slices.Contains([]string{"no", "n", "false", "0", "", "off", "unchecked", "-"}, word):
		s.Checked = no
	default:
		return s, fmt.Errorf("%q does not say whether %s is checked; write yes or no", s.Checked, s.Target)
	}
	return s, nil
}

const yes, no = "yes", "no"
