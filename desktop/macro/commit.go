package macro

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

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
		return !s.Replace || strings.Contains(s.Text, "\n")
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
