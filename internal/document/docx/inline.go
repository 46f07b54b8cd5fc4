package docx

import (
	"cmp"
	"strconv"
	"strings"
)

// An inline is a paragraph's text so far.
type inline struct {
	text []byte
	// boxes are the text boxes anchored in it, which follow it.
	boxes []string
	// manner is that of the last run, and mannerEnd where its text ended.
	manner    manner
	mannerEnd int
}

// A manner is formatting that changes what text means. It is written around it.
type manner struct{ before, after string }

var (
	raised = manner{"^", ""}
	struck = manner{"~~", "~~"}
	hidden = manner{"[hidden: ", "]"}
)

func (l *inline) write(text string) { l.text = append(l.text, text...) }

// writeAs joins runs of one manner, since Word splits them at will.
func (l *inline) writeAs(m manner, text string) {
	if m == (manner{}) || strings.TrimSpace(text) == "" {
		l.write(text)
		return
	}
	if l.manner == m && l.mannerEnd == len(l.text) {
		l.text = l.text[:len(l.text)-len(m.after)]
	} else {
		l.write(m.before)
	}
	l.write(text + m.after)
	l.manner, l.mannerEnd = m, len(l.text)
}

// A field is one that is open. Its code is never shown, only its result.
type field struct {
	code     strings.Builder
	inResult bool
	line     *inline
	start    int
}

func (r *reader) inCode() bool { return len(r.fields) > 0 && !r.fields[len(r.fields)-1].inResult }

func (r *reader) textOf(n *node) string {
	line := new(inline)
	r.inline(line, n)
	return string(line.text)
}

func (r *reader) inline(l *inline, parent *node) {
	for _, n := range parent.all() {
		if r.failed() {
			return
		}
		start := len(l.text)
		switch n.name {
		case "pPr", "rPr", "sdtPr", "rt":
		case "r":
			r.run(l, n)
		case "del":
			r.track(n, "deleted", r.textOf(n))
		case "moveFrom":
		case "ins", "moveTo":
			r.inline(l, n)
			r.track(n, map[string]string{"ins": "inserted", "moveTo": "moved"}[n.name], r.copyOf(l, start))
		case "hyperlink":
			r.inline(l, n)
			if url := r.targets[n.attr("id")]; url != "" {
				r.link(l, start, r.spend(strings.TrimSuffix(url+"#"+n.attr("anchor"), "#")))
			}
		case "fldSimple":
			r.inline(l, n)
			r.link(l, start, linkIn(n.attr("instr")))
		case "sdt":
			if n.isOn("sdtPr", "showingPlcHdr") {
				l.write(placeholder(r.textOf(n)))
			} else {
				r.inline(l, n)
			}
		case "AlternateContent":
			r.inline(l, alternative(n))
		case "oMath":
			l.write(r.spend(formula(n)))
		default:
			r.inline(l, n)
		}
	}
}

func placeholder(text string) string { return "[not filled in: " + text + "]" }

// link makes the text from start on a link.
func (r *reader) link(l *inline, start int, url string) {
	if url == "" || start > len(l.text) {
		return
	}
	if text := r.copyOf(l, start); text != url && "mailto:"+text != url && text+"/" != url {
		l.text, l.manner = append(l.text[:start], "["+text+"]("+url+")"...), manner{}
	}
}

// linkIn returns the address of a HYPERLINK field, unless it leads within the document.
func linkIn(code string) string {
	name, rest, _ := strings.Cut(strings.TrimSpace(code), " ")
	if rest = strings.TrimSpace(rest); !strings.EqualFold(name, "HYPERLINK") || rest == "" || rest[0] == '\\' {
		return ""
	}
	if quoted, ok := strings.CutPrefix(rest, `"`); ok {
		url, _, _ := strings.Cut(quoted, `"`)
		return url
	}
	return strings.Fields(rest)[0]
}

func mannerOf(run *node) manner {
	switch properties := run.child("rPr"); {
	case properties.isOn("vanish"):
		return hidden
	case properties.isOn("strike"), properties.isOn("dstrike"):
		return struck
	case properties.value("vertAlign") == "superscript":
		return raised
	}
	return manner{}
}

func (r *reader) run(l *inline, run *node) {
	m := mannerOf(run)
	for _, n := range run.all() {
		switch n.name {
		case "fldChar":
			r.fieldMark(l, n)
		case "instrText":
			if r.inCode() {
				r.fields[len(r.fields)-1].code.WriteString(n.text)
			}
		default:
			if !r.inCode() {
				r.content(l, n, m)
			}
		}
	}
}

func (r *reader) content(l *inline, n *node, m manner) {
	switch n.name {
	case "t", "delText":
		if m == raised && isRaisedForLooks(n.text) {
			m = manner{}
		}
		l.writeAs(m, r.spend(strings.Map(visible, n.text)))
	case "tab", "ptab":
		l.write("\t")
	case "br", "cr":
		l.write("\n")
	case "noBreakHyphen":
		l.write("-")
	case "sym":
		l.write(symbol(n.attr("font"), n.attr("char")))
	case "footnoteReference", "endnoteReference", "commentReference":
		l.write(r.cite(strings.TrimSuffix(n.name, "Reference"), n.attr("id")))
	case "ruby":
		r.inline(l, n.child("rubyBase"))
	case "AlternateContent":
		for _, c := range alternative(n).all() {
			r.content(l, c, m)
		}
	case "drawing", "pict", "object":
		r.drawing(l, n)
	}
}

// isRaisedForLooks is true of the th of 4th and its like, which mean the same on the line. The n of 2^n does not.
func isRaisedForLooks(text string) bool {
	const usual = " st nd rd th er re e ère ème nde o º ª ® ™ © * † ‡ "
	text = strings.ToLower(strings.TrimSpace(text))
	return len(text) < 6 && strings.Contains(usual, " "+text+" ")
}

// visible drops the characters that show nothing.
func visible(r rune) rune {
	switch {
	case r == '\u00ad', r == '\u200b', r == '\ufeff', r >= 0xE0000 && r <= 0xE007F:
		return -1
	case r == '\n', r == '\r', r == '\u00a0':
		return ' '
	}
	return r
}

func (r *reader) fieldMark(l *inline, mark *node) {
	kind := mark.attr("fldCharType")
	if kind == "begin" {
		if !r.inCode() {
			l.write(formValue(mark.child("ffData")))
		}
		r.fields = append(r.fields, new(field))
		return
	}
	if len(r.fields) == 0 {
		return
	}
	last := len(r.fields) - 1
	if f := r.fields[last]; kind == "separate" {
		// The result of a field within another's code is part of that code.
		f.inResult, f.line, f.start = last == 0 || r.fields[last-1].inResult, l, len(l.text)
	} else if r.fields = r.fields[:last]; f.inResult && f.line == l {
		r.link(l, f.start, linkIn(f.code.String()))
	}
}

// formValue returns the state of an old form's check box or list, which has no result.
func formValue(data *node) string {
	if box := data.child("checkBox"); box != nil {
		if box.isOn("checked") || box.child("checked") == nil && box.isOn("default") {
			return "☒"
		}
		return "☐"
	}
	list := data.child("ddList")
	if entries, chosen := list.find("listEntry"), list.number(list.number(0, "default"), "result"); chosen >= 0 && chosen < len(entries) {
		return entries[chosen].attr("val")
	}
	return ""
}

func (r *reader) drawing(l *inline, n *node) {
	boxes := n.find("txbxContent")
	for _, box := range boxes {
		l.boxes = append(l.boxes, r.flowOf(box).String())
	}
	for _, diagram := range n.find("relIds") {
		var labels []string
		for _, p := range r.part(r.targets[diagram.attr("dm")]).find("p") {
			if label := r.textOf(p); label != "" {
				labels = append(labels, label)
			}
		}
		l.boxes = append(l.boxes, "[diagram: "+strings.Join(labels, "; ")+"]")
	}
	for _, art := range n.find("textpath") {
		l.boxes = append(l.boxes, r.spend(art.attr("string")))
	}
	kind := ""
	switch {
	case len(boxes) > 0:
	case len(n.find("chart")) > 0:
		kind = "chart"
	case n.name == "object":
		kind = "embedded object"
	case len(n.find("blip"))+len(n.find("imagedata")) > 0:
		kind = "picture"
	}
	for _, properties := range n.find("docPr") {
		if description := strings.Fields(cmp.Or(properties.attr("descr"), properties.attr("title"))); kind != "" && len(description) > 0 {
			kind += ": " + r.spend(strings.Join(description, " "))
			break
		}
	}
	if kind != "" {
		l.write("[" + kind + "]")
	}
}

// symbol returns the character that a symbol font shows, for those that carry meaning.
func symbol(font, code string) string {
	number, _ := strconv.ParseUint(code, 16, 16)
	low := rune(number & 0xFF)
	switch {
	case number > 0xFF && number>>8 != 0xF0:
		return string(rune(number))
	case font == "Symbol" && low >= 'a' && low <= 'z':
		return string([]rune("αβχδεφγηιϕκλμνοπθρστυϖωξψζ")[low-'a'])
	case font == "Symbol" && low >= 'A' && low <= 'Z':
		return string([]rune("ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ")[low-'A'])
	case font == "Symbol":
		return cmp.Or(map[rune]string{0x2D: "−", 0xA3: "≤", 0xA5: "∞", 0xAE: "→", 0xB0: "°", 0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB9: "≠", 0xBB: "≈"}[low], "\ufffd")
	}
	return cmp.Or(map[rune]string{0x6F: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓", 0xE0: "→", 0xE8: "→"}[low], "\ufffd")
}
