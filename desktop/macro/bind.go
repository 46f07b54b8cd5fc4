package macro

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/table"
)

// input returns the template that a column may take the place of, or nil.
func (s *Step) input() *string {
	switch {
	case s.Fixed, len(s.names()) > 0 && !strings.HasPrefix(s.Text, passwordText):
	case s.Do == Type:
		return &s.Text
	case s.Do == Click && s.Checked != "" && !strings.HasSuffix(s.Target, string(aim.Radio)):
		return &s.Checked
	}
	return nil
}

// bind gives each column that no placeholder names to the field of its name, or to the step that typed its first cell.
// It returns a line for each column, and the names of those that went by their first cell.
func bind(ctx context.Context, steps []Step, t table.Table) (bound []Step, report, guessed []string, err error) {
	bound = slices.Clone(steps)
	user := func(column int) int {
		return slices.IndexFunc(bound, func(s Step) bool {
			return slices.ContainsFunc(s.names(), func(name string) bool { return columnAt(t.Columns, name) == column })
		})
	}
	const byFirstCell = 2
	for way, find := range []func(column int) int{
		func(column int) int { return stepNamed(ctx, bound, t.Columns[column], true) },
		func(column int) int { return stepNamed(ctx, bound, t.Columns[column], false) },
		func(column int) int { return stepTyping(bound, t.Rows[0][column]) },
	} {
		for column, name := range t.Columns {
			if name == "" || strings.ContainsAny(name, "{}") || columnAt(t.Columns, name) != column || user(column) >= 0 {
				continue
			}
			if at := find(column); at >= 0 {
				input := bound[at].input()
				*input = "{" + name + "}" + closingKeys(*input)
				if way == byFirstCell {
					guessed = append(guessed, name)
				}
			}
		}
	}
	for column, name := range t.Columns {
		if at := radioOf(bound, t, column); at >= 0 && user(column) < 0 && !strings.ContainsAny(name, "{}") {
			bound[at].Target = `"{` + name + `}" ` + string(aim.Radio)
		}
	}
	for i := 1; i < len(bound); i++ {
		// A field that Tab has led to may hold what a failed row left there.
		bound[i].Replace = bound[i].Replace || bound[i].Do == Type && bound[i].usesRow() && bound[i-1].Keys == "tab"
	}
	var unused []string
	for column, name := range t.Columns {
		if at := user(column); at >= 0 {
			report = append(report, fmt.Sprintf("%s → step %d (%s)", name, at+1, bound[at]))
		} else if name != "" {
			report, unused = append(report, name+" is not used"), append(unused, name)
		}
	}
	if !slices.ContainsFunc(bound, Step.usesRow) {
		return nil, nil, nil, fmt.Errorf("no column (%s) is named like a field that the macro fills; rename the columns, or write {Column} as a step's text",
			strings.Join(t.Columns, ", "))
	}
	if at := slices.IndexFunc(bound, Step.constant); at >= 0 && unused != nil {
		return nil, nil, nil, fmt.Errorf("no step takes the column %s, and step %d (%s) would enter the same in every row; "+
			"write {%[4]s} in that step, or give it fixed = true if that is meant", strings.Join(unused, ", "), at+1, bound[at], unused[0])
	}
	return bound, report, guessed, nil
}

// constant reports whether a step enters a value that no column gives.
func (s Step) constant() bool {
	return !s.Fixed && len(s.names()) == 0 && (s.Do == Type && strings.TrimSpace(s.Text) != "" || s.Checked != "" || s.Keys == "down" || s.Keys == "up")
}

// radioOf returns the step that chooses the radio button which some cell of a column names.
func radioOf(steps []Step, t table.Table, column int) int {
	return slices.IndexFunc(steps, func(s Step) bool {
		name, isRadio := strings.CutSuffix(s.Target, " "+string(aim.Radio))
		return isRadio && s.constant() && slices.ContainsFunc(t.Rows, func(cells []string) bool { return strings.EqualFold(cells[column], caption(name)) })
	})
}

// closingKeys returns the tabs and line feeds that end a text.
func closingKeys(text string) string { return text[len(strings.TrimRight(text, "\t\n")):] }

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
	types := func(s Step) bool { return s.Do == Type && s.Text == literal(cell)+closingKeys(s.Text) && cell != "" }
	if at := slices.IndexFunc(steps, types); at >= 0 && !slices.ContainsFunc(steps[at+1:], types) {
		return at
	}
	return -1
}
