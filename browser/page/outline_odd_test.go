package page

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/oa/oa/browser/page/outline"
)

// askEverything puts each question that an action can to a page, about up to so many of its nodes. A selector can lead to any of them.
func askEverything(t *testing.T, p *outline.Page, most int) {
	anything := func(*outline.Node) bool { return true }
	all := p.Top.Root.Where(anything)
	p.Lines()
	p.MainScroller()
	for _, phrase := range []string{"the page", "the main page", "log frame", "first table", "Save in the row of Ann", "second search field", "Ann's delete button", "go for Ann"} {
		p.Find(t.Context(), phrase, nil)
		p.Find(t.Context(), phrase, takesValue)
		p.Regions(phrase)
		p.Scrollers(phrase)
	}
	for _, d := range p.Documents {
		d.ClosedTrees()
	}
	for i := 0; i < len(all); i += 1 + len(all)/most {
		n := all[i]
		p.Candidate(n)
		p.LinesOf(n)
		p.Introduced(n, anything)
		n.Section()
		n.Layer(p.Top.Root)
		outline.Markup(n)
		outline.Readable(n)
	}
}

func TestHiddenControlWithSeveralLabels(t *testing.T) {
	r := newRig(t)
	r.has(r.open(`<input type=checkbox id=drawer style="display:none"><label for=drawer>Menu</label> <label for=drawer>drawer</label>`), `[checkbox "Menu drawer"]`)
	r.click("Menu drawer")
	r.is("drawer.checked", "true")
}

func TestNodesThatAreNotInTheTree(t *testing.T) {
	r := impatient(t)
	r.serve("/inner", "<p>Embedded")
	r.has(r.open(`<!-- remark --><object data=NEAR/inner type=text/html><h2>Fallback</h2><textarea></textarea></object>`), "Embedded")
	for _, target := range []string{"//h2/text()", "//comment()"} {
		r.fails(ErrNotFound)(r.Snapshot(t.Context(), r.call, target))
	}
}

// soup returns a script that builds a random tree. A script can nest what the parser would not.
func soup(random *rand.Rand) string {
	pick := func(choices string) string {
		all := strings.Split(choices, "|")
		return all[random.IntN(len(all))]
	}
	var b strings.Builder
	b.WriteString(`<body><script>const all = [document.body, document.documentElement]
		function add(parent, tag, text, ...pairs) {
			const space = {svg: '2000/svg', math: '1998/Math/MathML', mfrac: '1998/Math/MathML'}[tag] ?? '1999/xhtml'
			const n = document.createElementNS('http://www.w3.org/' + space, tag)
			for (const pair of pairs) n.setAttribute(...pair.split('='))
			n.append(text); all[parent].append(n); all.push(n)
			if (tag == 'x-box') n.attachShadow({mode: 'closed'}).innerHTML = '<label for=a>Go</label><slot></slot>'
		}` + "\n")
	for i := range 150 {
		tag := pick("div|div|span|label|label|label|input|input|input|textarea|select|option|button|a|table|tr|td|th|h2|li|details|summary|dialog|fieldset|legend|" +
			"svg|math|mfrac|sup|sub|s|pre|iframe|x-box|body|img|br")
		// Half hang from the body, since little is drawn far down a chain.
		parent := []int{0, 0, random.IntN(i + 2), i + 1}[random.IntN(4)]
		fmt.Fprintf(&b, "add(%d, %q, %q", parent, tag, pick("|| |Ann|Save|Delete|Search|2|×"))
		switch tag {
		case "label":
			fmt.Fprintf(&b, ", %q", "for="+pick("a|b|c"))
		case "input", "textarea":
			fmt.Fprintf(&b, ", %q, %q, %q", "id="+pick("a|b|c"), "type="+pick("checkbox|radio|file|text|range"), pick("hidden=|spellcheck=false"))
		}
		for range random.IntN(3) {
			fmt.Fprintf(&b, ", %q", pick("id=a|href=#|open=|contenteditable=|aria-labelledby=a|title=Go|class=katex|onclick=|"+
				"role=row|role=cell|role=heading|role=combobox|role=listbox|role=dialog|role=button|style=display:none|style=display:contents|"+
				"style=position:absolute;width:1px|style=position:fixed;inset:0|style=opacity:0|style=visibility:hidden|style=overflow:auto;height:9px|style=cursor:pointer"))
		}
		b.WriteString(")\n")
	}
	return b.String() + "</script>"
}

func TestAnyTreeCanBeAsked(t *testing.T) {
	r := newRig(t)
	for seed := range uint64(15) {
		path := fmt.Sprint("/soup", seed)
		r.serve(path, soup(rand.New(rand.NewPCG(seed, 1))))
		_, err := r.Navigate(t.Context(), r.call, r.base+path)
		if err == nil {
			_, err = r.run(t.Context(), r.call, func(a *action) error {
				err := a.capture()
				if err == nil {
					askEverything(t, a.page, 500)
				}
				return err
			})
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		r.is("all.length", "152")
	}
}
