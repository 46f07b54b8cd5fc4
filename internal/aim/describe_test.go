package aim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	elements := append(desk(), window("shop", "Orders",
		at(Text, "Email:", 0, 600, 50), at(Field, "", 100, 600, 200, value("ann@example.org")), at(Text, "Size", 0, 630, 50), at(DropDown, "Small", 100, 630, 99, value("Small")),
		at(Item, "Ann", 0, 660, 50), at(Button, "Delete", 100, 660, 50), at(Item, "Bob", 0, 690, 50), at(Button, "Delete", 100, 690, 50, obstacle("disabled")),
		at(Field, "Last name", 0, 720, 200), at(Slider, "", 900, 900, 50), at(Slider, "", 900, 950, 50), at(Link, "Ann", 1000, 0, 50),
	)...)
	for index, want := range map[int]string{
		0: "Open button in toolbar", 2: "Street field in Billing", 5: "Quit", 6: "OK button in galculator", 7: "7", 8: `OK button in the "Save As" window`,
		10: "Email field", 12: "Size drop-down", 14: "Delete button next to Ann", 16: "Delete button next to Bob", 17: `"Last name" field`,
		19: "2nd slider in the Orders window", 20: "Ann link", -1: "", 99: "",
	} {
		if got := Describe(elements, index); got != want {
			t.Errorf("element %d is described as %q, want %q", index, got, want)
		}
	}
}

// randomScene lays out awkward names, with many repeats, on a grid with holes.
func randomScene(random *rand.Rand) (elements []Element) {
	names := strings.Split(`|||Save|Save As…|save|Delete|Delete|Delete all|Last name|Name|First|Next|next to|Sign in|in|the|Menu|button|Tab width|Left|7|+|-|"|...|Row 12|Row 13|`+
		`Open in New Window|Bob's|Say "hi"|保存|Größe|2nd|text area|Settings|Preferences|A|1st button|a, b|File > Open|Copy Ctrl+C|`+strings.Repeat("long ", 30), "|")
	roles := []Role{Text, Text, Button, Button, Field, Password, CheckBox, Radio, Switch, DropDown, Menu, MenuItem, Tab, Link, Item, Header, Slider, Spinner, Image, Terminal}
	obstacles := []string{"", "", "", "", "", "", "disabled", "hidden", "covered by Files"}
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	for w := range 1 + random.IntN(2) {
		app, title, fromPixels := pick([]string{"", "shop", "mousepad"}), pick(names), random.IntN(3) == 0
		for _, cell := range random.Perm(32)[:1+random.IntN(16)] {
			e := at(roles[random.IntN(len(roles))], pick(names), w*600+cell%4*130-300, cell/4*32+random.IntN(4), 40+random.IntN(80), obstacle(pick(obstacles)))
			e.App, e.Window, e.Seen = app, title, fromPixels
			if random.IntN(3) == 0 {
				e.Groups, e.Hint = []string{pick(names)}, pick(names)
			}
			elements = append(elements, e)
			if random.IntN(8) == 0 {
				e.Role, e.Box = Text, e.Box.Inset(2)
				elements = append(elements, e)
			}
		}
	}
	return elements
}

func TestDescriptionsFindTheirElements(t *testing.T) {
	for seed := range uint64(120) {
		elements := randomScene(rand.New(rand.NewPCG(seed, 6)))
		for i, e := range elements {
			phrase := Describe(elements, i)
			reachable := slices.Clone(elements)
			reachable[i].Obstacle = ""
			if got := outcome(Find(t.Context(), phrase, reachable, nil)); got != fmt.Sprint(i) {
				t.Fatalf("seed %d: element %d, %+v, is described as %q, which is %s", seed, i, e, phrase, got)
			}
		}
	}
}

func TestDescriptionsSurviveMoving(t *testing.T) {
	before, after := desk(), desk()
	for i := range after {
		if after[i].App == "galculator" {
			after[i].Box = after[i].Box.Sub(before[6].Box.Max.Mul(2))
		}
	}
	slices.Reverse(after)
	for i, e := range before {
		phrase := Describe(before, i)
		if found := Find(t.Context(), phrase, after, nil); e.Obstacle == "" && outcome(found) != fmt.Sprint(len(after)-1-i) {
			t.Errorf("%q is %s after moving", phrase, outcome(found))
		}
	}
}
