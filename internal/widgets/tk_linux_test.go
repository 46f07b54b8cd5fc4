package widgets_test

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/x11"
	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/widgets"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/sensestest"
)

func TestMain(m *testing.M) {
	proc.Main()
	os.Exit(m.Run())
}

// A control is one as the form itself describes it.
type control struct {
	Role aim.Role
	Name string
	Box  [4]int
}

func (c control) is(e aim.Element) bool {
	return e.Role == c.Role && strings.EqualFold(e.Name, c.Name) && e.Box.Min.Add(e.Box.Max).Div(2).In(image.Rect(c.Box[0], c.Box[1], c.Box[2], c.Box[3]))
}

func showForm(t *testing.T, args string) (*image.RGBA, []control) {
	area := image.Rect(0, 0, 1100, 1500)
	d := desktoptest.New(t, desktoptest.Options{Width: area.Dx(), Height: area.Dy(), NoWindowManager: true, NoBus: true})
	defer d.Close()
	script, err := filepath.Abs("testdata/form.py")
	desktoptest.Check(t, err)
	report, err := d.MustRun(t, desktoptest.Python, append([]string{script}, strings.Fields(args)...)...).Line(t.Context())
	desktoptest.Check(t, err)
	var controls []control
	desktoptest.Check(t, json.Unmarshal([]byte(report), &controls))
	children, err := proc.Open("")
	desktoptest.Check(t, err)
	defer children.Close()
	display, err := x11.Open(t.Context(), d.Environ(), children)
	desktoptest.Check(t, err)
	defer display.Close()
	img, err := display.Capture(t.Context(), screen.Monitor{}, area)
	desktoptest.Check(t, err)
	return img, controls
}

func TestNineInTenControlsOfATkFormAreFoundByTheirLabels(t *testing.T) {
	desktoptest.Check(t, desktoptest.MissingModules("tkinter"))
	pictures, controls := map[string]*image.RGBA{}, map[string][]control{}
	for _, args := range []string{"tk 1 light grid 901", "tk 2 dark stacked 902", "clam 1 dark grid 903", "default 2 light stacked 904", "alt 1 light stacked 905"} {
		pictures[args], controls[args] = showForm(t, args)
	}
	sensestest.EachEngine(t, func(t *testing.T, s *senses.Sight, c *feature.Caller) {
		all, missed := map[aim.Role]int{}, map[aim.Role][]string{}
		for form, img := range pictures {
			lines, err := s.Read(t.Context(), c, img)
			desktoptest.Check(t, err)
			elements := widgets.Elements(img, lines)
			for _, want := range controls[form] {
				if all[want.Role]++; !slices.ContainsFunc(elements, want.is) {
					missed[want.Role] = append(missed[want.Role], form+": "+want.Name)
				}
			}
		}
		for role, names := range missed {
			if 10*len(names) > all[role] {
				t.Errorf("of %d with the role %s, it misses %q", all[role], role, names)
			}
		}
	})
}
