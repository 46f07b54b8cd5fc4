package macro

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/internal/table"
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
		return r.cells[at], nil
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

// input returns the template that a column may take the place of, or nil.
func (s *Step) input() *string {
	switch {
	case len(s.names()) > 0:
	case s.Do == Type:
		return &s.Text
	case s.Do == Click && s.Checked != "" && !strings.HasSuffix(s.Target, string(aim.Radio)):
		return &s.Checked
	}
	return nil
}

// bind gives each column that no placeholder names to the field of its name, or to the step that typed its first cell.
// It returns a line for each column.
func bind(ctx context.Context, steps []Step, t table.Table) (bound []Step, report []string, err error) {
	bound = slices.Clone(steps)
	user := func(column int) int {
		return slices.IndexFunc(bound, func(s Step) bool {
			return slices.ContainsFunc(s.names(), func(name string) bool { return columnAt(t.Columns, name) == column })
		})
	}
	for _, find := range []func(column int) int{
		func(column int) int { return stepNamed(ctx, bound, t.Columns[column], true) },
		func(column int) int { return stepNamed(ctx, bound, t.Columns[column], false) },
		func(column int) int { return stepTyping(bound, t.Rows[0][column]) },
	} {
		for column, name := range t.Columns {
			if name == "" || strings.ContainsAny(name, "{}") || columnAt(t.Columns, name) != column || user(column) >= 0 {
				continue
			}
			if at := find(column); at >= 0 {
				*bound[at].input() = "{" + name + "}"
			}
		}
	}
	for column, name := range t.Columns {
		if at := user(column); at >= 0 {
			report = append(report, fmt.Sprintf("%s → step %d (%s)", name, at+1, bound[at]))
		} else if name != "" {
			report = append(report, name+" is not used")
		}
	}
	if !slices.ContainsFunc(bound, Step.usesRow) {
		return nil, nil, fmt.Errorf("no column (%s) is named like a field that the macro fills; rename the columns, or write {Column} as a step's text",
			strings.Join(t.Columns, ", "))
	}
	return bound, report, nil
}

// caption returns the name in a target such as `"Last name" field`.
func caption(target string) string {
	for _, role := range []aim.Role{aim.Password, aim.Spinner, aim.Field, aim.CheckBox, aim.DropDown, aim.Switch} {
		target = strings.TrimSuffix(target, " "+string(role))
	}
	return strings.Trim(strings.TrimPrefix(target, "the "), `"'`)
}

func stepNamed(ctx context.Context, steps []Step, column string, exactly bool) int {
	var fields []aim.Element
	var places []int
	for i := range steps {
		if steps[i].input() != nil && steps[i].Target != "" {
			fields, places = append(fields, aim.Element{Role: aim.Field, Name: caption(steps[i].Target), Box: image.Rect(0, 20*i, 100, 20*i+10)}), append(places, i)
		}
	}
	if found := aim.Find(ctx, `"`+strings.ReplaceAll(column, "_", " ")+`"`, fields, nil); found.Verdict == aim.Sure && (found.Matches[0].Exact || !exactly) {
		return places[found.Matches[0].Index]
	}
	return -1
}

func stepTyping(steps []Step, cell string) int {
	types := func(s Step) bool { return s.Do == Type && s.Text == literal(cell) && cell != "" }
	if at := slices.IndexFunc(steps, types); at >= 0 && !slices.ContainsFunc(steps[at+1:], types) {
		return at
	}
	return -1
}

// commitStep returns the first step that may submit a row. In a form with no button, the last does.
func commitStep(steps []Step) int {
	filling := false
	for i, s := range steps {
		filling = filling || s.usesRow()
		if s.Submits != nil && *s.Submits || s.Submits == nil && filling && s.maySubmit() {
			return i
		}
	}
	return len(steps) - 1
}

func (s Step) maySubmit() bool {
	switch s.Do {
	case Type:
		// What replaces a field's text can be done again.
		return !s.Replace && s.Target != "" || strings.Contains(s.Text, "\n") && !s.Replace
	case Key:
		return !slices.Contains([]string{"tab", "shift+tab", "ctrl+a"}, s.Keys)
	case Click:
		return s.Checked == "" && !slices.ContainsFunc([]aim.Role{aim.Field, aim.Tab, aim.Menu}, func(role aim.Role) bool {
			return strings.HasSuffix(s.Target, " "+string(role))
		})
	case Drag, Close:
		return true
	case Scroll, Launch, Wait:
	}
	return false
}
