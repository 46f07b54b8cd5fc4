package docx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A flow is paragraphs and tables, one after the other.
type flow struct {
	// inList is set when the last block is a list's item, which the next one follows without an empty line.
	inList bool
	out    []byte
}

func (f *flow) add(text string, item bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	if len(f.out) > 0 {
		if f.out = append(f.out, '\n'); !item || !f.inList {
			f.out = append(f.out, '\n')
		}
	}
	f.out, f.inList = append(f.out, text...), item
}

func (f *flow) String() string { return string(f.out) }

func (f *flow) inOneLine(joint string) string {
	var lines []string
	for line := range strings.Lines(f.String()) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, joint)
}

func (r *reader) flowOf(container *node) *flow {
	f := new(flow)
	for _, n := range container.all() {
		r.block(f, n)
	}
	return f
}

func (r *reader) block(f *flow, n *node) {
	if r.failed() {
		return
	}
	if n.isOn("sdtPr", "showingPlcHdr") {
		f.add(placeholder(r.flowOf(n.child("sdtContent")).inOneLine(" ")), false)
		return
	}
	switch n.name {
	case "p":
		r.paragraph(f, n)
	case "tbl":
		f.add(r.table(n), false)
	case "altChunk":
		f.add("[An embedded part is not shown; save the file again in Word to include it]", false)
	case "AlternateContent":
		f.add(r.flowOf(alternative(n)).String(), false)
	case "sdtPr", "sectPr", "tcPr":
	default:
		for _, c := range n.children {
			r.block(f, c)
		}
	}
}

// alternative picks one of the forms in which the same thing is stored, so that a text box is read once.
func alternative(n *node) *node {
	for _, form := range n.children {
		if len(form.find("t")) > 0 {
			return form
		}
	}
	return cmp.Or(n.child("Choice"), n.child("Fallback"))
}

func (r *reader) paragraph(f *flow, p *node) {
	// A field's code ends with its paragraph, so that one which lacks its end does not hide the rest of the document.
	line, outer := new(inline), r.fields
	r.fields = nil
	r.inline(line, p)
	r.fields = outer
	text, properties := strings.TrimSpace(string(line.text)), p.child("pPr")
	if text == "" && (properties.child("rPr", "del") != nil || properties.child("rPr", "moveFrom") != nil) {
		return
	}
	lineage := r.lineage(properties.value("pStyle"))
	label, depth := r.lists.label(properties, lineage)
	if label = r.spend(label); text != "" && label != "" {
		text = label + " " + text
	}
	if level := headingLevel(properties, lineage); level > 0 && text != "" {
		f.add(strings.Repeat("#", min(level, 6))+" "+strings.ReplaceAll(text, "\n", " "), false)
	} else {
		f.add(strings.Repeat("  ", depth)+text, label != "")
	}
	for _, box := range line.boxes {
		f.add(box, false)
	}
}

// lineage returns a style and those that it is based on.
func (r *reader) lineage(id string) (styles []*node) {
	const longest = 20
	for style := r.styles[id]; id != "" && style != nil && len(styles) < longest; style = r.styles[id] {
		styles, id = append(styles, style), style.value("basedOn")
	}
	return styles
}

// headingLevel goes by a style's name, which is English in every edition of Word, and not by its id. It is 0 for body text.
func headingLevel(properties *node, lineage []*node) int {
	const bodyText = 9
	outline := properties.number(-1, "outlineLvl")
	for _, style := range lineage {
		if outline >= 0 {
			break
		}
		name := strings.ToLower(style.value("name"))
		if level, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil && name[0] == 'h' {
			return level
		} else if name == "title" {
			return 1
		}
		outline = style.number(-1, "pPr", "outlineLvl")
	}
	if outline >= bodyText {
		return 0
	}
	return outline + 1
}

// table writes a row a line. A cell that is merged downwards is repeated, so that each row can be read alone.
func (r *reader) table(table *node) string {
	const widest = 64
	var rows [][]string
	var above []string
	width := 0
	for _, tr := range table.find("tr") {
		row := make([]string, min(max(tr.number(0, "trPr", "gridBefore"), 0), widest))
		for _, tc := range tr.find("tc") {
			text := strings.ReplaceAll(r.cell(tc), "|", `\|`)
			if merge := tc.child("tcPr", "vMerge"); merge != nil && merge.attr("val") != "restart" && len(row) < len(above) && text == "" {
				text = r.spend(above[len(row)])
			}
			row = append(append(row, text), make([]string, max(min(tc.number(1, "tcPr", "gridSpan"), widest-len(row)), 1)-1)...)
		}
		if r.spend(strings.Repeat(" | ", len(row))); r.failed() {
			return ""
		}
		if tr.child("trPr", "del") == nil && slices.ContainsFunc(row, func(text string) bool { return text != "" }) {
			rows, above, width = append(rows, row), row, min(max(width, len(row)), widest)
		}
	}
	var lines []string
	for i, row := range rows {
		missing := max(width-len(row), 0)
		if r.spend(strings.Repeat(" | ", missing)); r.failed() {
			return ""
		}
		row = append(row, make([]string, missing)...)
		if lines = append(lines, "| "+strings.Join(row, " | ")+" |"); i == 0 && len(rows) > 1 {
			lines = append(lines, "|"+strings.Repeat("---|", len(row)))
		}
	}
	return strings.Join(lines, "\n")
}

// cell writes a table within a cell as [a, b; c, d].
func (r *reader) cell(tc *node) string {
	f := new(flow)
	var walk func(*node)
	walk = func(parent *node) {
		for _, n := range parent.children {
			switch n.name {
			case "sdt", "sdtContent", "customXml":
				if n.isOn("sdtPr", "showingPlcHdr") {
					r.block(f, n)
				} else {
					walk(n)
				}
			case "tbl":
				var rows []string
				for _, tr := range n.find("tr") {
					var cells []string
					for _, inner := range tr.find("tc") {
						cells = append(cells, r.cell(inner))
					}
					rows = append(rows, strings.Join(cells, ", "))
				}
				f.add("["+strings.Join(rows, "; ")+"]", false)
			default:
				r.block(f, n)
			}
		}
	}
	walk(tc)
	return f.inOneLine("<br>")
}
