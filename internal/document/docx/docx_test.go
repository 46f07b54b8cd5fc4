package docx

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/doctest"
)

func run(text string) string       { return "<w:r><w:t>" + text + "</w:t></w:r>" }
func p(content ...string) string   { return "<w:p>" + strings.Join(content, "") + "</w:p>" }
func tc(content ...string) string  { return "<w:tc>" + strings.Join(content, "") + "</w:tc>" }
func tr(content ...string) string  { return "<w:tr>" + strings.Join(content, "") + "</w:tr>" }
func tbl(content ...string) string { return "<w:tbl>" + strings.Join(content, "") + "</w:tbl>" }
func style(id string) string       { return `<w:pPr><w:pStyle w:val="` + id + `"/></w:pPr>` }

func up(text string) string {
	return `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>` + text + "</w:t></w:r>"
}

func item(list, level int, text string) string {
	return p(fmt.Sprintf(`<w:pPr><w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr></w:pPr>`, level, list), run(text))
}

func complexField(code, result string) string {
	const mark = `<w:r><w:fldChar w:fldCharType="%s"/></w:r>`
	return fmt.Sprintf(mark+"%s"+mark+"%s"+mark, "begin", code, "separate", result, "end")
}

func instruction(code string) string { return "<w:r><w:instrText>" + code + "</w:instrText></w:r>" }

func level(n int, format, text string) string {
	return fmt.Sprintf(`<w:lvl w:ilvl="%d"><w:start w:val="1"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/></w:lvl>`, n, format, text)
}

var shared = map[string]string{
	"word/styles.xml": `<w:styles><w:style w:styleId="berschrift2"><w:name w:val="heading 2"/></w:style>
		<w:style w:styleId="Clause"><w:basedOn w:val="berschrift2"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
		<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style></w:styles>`,
	"word/numbering.xml": `<w:numbering><w:abstractNum w:abstractNumId="0">` + level(0, "decimal", "%1.") + level(1, "lowerLetter", "%1.%2)") + level(2, "upperRoman", "(%3)") +
		`</w:abstractNum><w:abstractNum w:abstractNumId="1">` + level(0, "bullet", "o") + `</w:abstractNum>
		<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="3"><w:abstractNumId w:val="1"/></w:num>
		<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num></w:numbering>`,
	"word/_rels/document.xml.rels": `<Relationships><Relationship Id="r1" Type="x/hyperlink" Target="https://example.org/a" TargetMode="External"/></Relationships>`,
	"word/footnotes.xml":           `<w:footnotes><w:footnote w:id="4">` + p(run("Second.")) + `</w:footnote><w:footnote w:id="9">` + p(run("First.")) + `</w:footnote></w:footnotes>`,
	"word/endnotes.xml":            `<w:endnotes><w:endnote w:id="4">` + p(run("Last.")) + `</w:endnote></w:endnotes>`,
	"word/comments.xml":            `<w:comments><w:comment w:id="0" w:author="Ann">` + p(run("Sure?")) + `</w:comment></w:comments>`,
}

func TestWhatADocumentHoldsIsRead(t *testing.T) {
	box := "<w:txbxContent>" + p(run("Boxed")) + "</w:txbxContent>"
	for _, c := range []struct{ name, body, want string }{
		{"headings", p(style("berschrift2"), run("Scope")) + p(style("Clause"), run("Rent")) + p(style("Loop"), run("Text")), "## Scope\n\n## 1. Rent\n\nText"},
		{
			"lists", item(1, 0, "a") + item(1, 1, "b") + item(1, 2, "c") + item(1, 1, "d") + item(1, 0, "e") + item(1, 1, "f") + item(2, 0, "g") + item(2, 0, "h") + item(3, 0, "i"),
			"1. a\n  1.a) b\n    (I) c\n  1.b) d\n2. e\n  2.a) f\n7. g\n8. h\n- i",
		},
		{
			"tables", tbl(tr(tc(`<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>`, p(run("Wide"))), tc(p(run("a|b")))),
				tr(tc(`<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>`, p(run("Tall"))), tc(p(run("1")), p(run("2"))), tc(p())),
				tr(tc(`<w:tcPr><w:vMerge/></w:tcPr>`, p()), tc(tbl(tr(tc(p(run("w"))), tc(p(run("x")))), tr(tc(p(run("y")))))), tc(p(run("z"))))),
			"| Wide |  | a\\|b |\n|---|---|---|\n| Tall | 1<br>2 |  |\n| Tall | [w, x; y] | z |",
		},
		{
			"notes", p(run("A"), `<w:r><w:footnoteReference w:id="9"/><w:footnoteReference w:id="4"/><w:endnoteReference w:id="4"/><w:commentReference w:id="0"/></w:r>`),
			"A[^1][^2][^e1][comment 1]\n\n[^1]: First.\n[^2]: Second.\n\n[^e1]: Last.\n\n[comment 1] Ann: Sure?",
		},
		{
			"text box", p(run("Anchor"), "<w:r><mc:AlternateContent><mc:Choice><w:drawing>"+box+"</w:drawing></mc:Choice><mc:Fallback><w:pict>"+box+"</w:pict></mc:Fallback></mc:AlternateContent></w:r>"),
			"Anchor\n\nBoxed",
		},
		{
			"links", p(`<w:hyperlink r:id="r1">`, run("here"), "</w:hyperlink>", complexField(instruction(`HYPERLINK "https://example.org/b"`), run("there"))),
			"[here](https://example.org/a)[there](https://example.org/b)",
		},
		{"a field that never ends", p(run("One"), `<w:r><w:fldChar w:fldCharType="begin"/></w:r>`, instruction("XE a")) + p(run("Two")), "One\n\nTwo"},
		{"powers", p(run("2"), up("n"), run(" of 10"), up("-"), up("3"), run(" on the 4"), up("th")), "2^n of 10^-3 on the 4th"},
		{"WordArt", p(`<w:r><w:pict><v:shape><v:textpath string="Sale"/></v:shape></w:pict></w:r>`), "Sale"},
		{
			"a placeholder for a paragraph", "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>" + p(run("Name")) + "</w:sdtContent></w:sdt>",
			"[not filled in: Name]",
		},
		{"fields", p(complexField(instruction("IF ")+complexField(instruction("PAGE"), run("3"))+instruction(" = 3"), run("Yes"))), "Yes"},
		{
			"tracked changes", p(run("Pay "), `<w:del w:author="Bob"><w:r><w:delText>10</w:delText></w:r></w:del><w:ins w:author="Bob">`+run("2")+`</w:ins><w:ins w:author="Bob">`+run("0")+"</w:ins>"),
			"Pay 20\n\n[Tracked changes, shown above as accepted]\n- Bob deleted \"10\"\n- Bob inserted \"20\"",
		},
		{
			"content controls", "<w:sdt><w:sdtContent>" + p("<w:sdt><w:sdtContent>"+run("Ann ")+"</w:sdtContent></w:sdt>",
				"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>"+run("Date")+"</w:sdtContent></w:sdt>") + "</w:sdtContent></w:sdt>",
			"Ann [not filled in: Date]",
		},
		{
			"formatting with a meaning", p(run("10"), `<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>3</w:t></w:r><w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>`,
				`<w:r><w:rPr><w:vanish/></w:rPr><w:t>ob</w:t></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>ey</w:t></w:r>`,
				"<m:oMath><m:f><m:num>"+run("a+b")+"</m:num><m:den>"+run("2")+"</m:den></m:f></m:oMath>"),
			"10^3μ[hidden: obey](a+b)/2",
		},
	} {
		if got, err := Text(t.Context(), bytes.NewReader(doctest.DOCX(c.body, shared))); got != c.want+"\n" {
			t.Errorf("%s: %v\n%s\nwant:\n%s", c.name, err, got, c.want)
		}
	}
}

func TestPartsAreFoundByTheirRelationsAndHeadersComeOnce(t *testing.T) {
	header := "<w:hdr>" + p(run("Secret")) + "</w:hdr>"
	file := doctest.Zip(map[string]string{
		"_rels/.rels":    `<Relationships><Relationship Type="x/officeDocument" Target="/word/Main2.xml"/></Relationships>`,
		"word/main2.xml": `<?xml version="1.0" encoding="windows-1252"?><w:document><w:body>` + p(run("Caf\xe9")) + "</w:body></w:document>",
		"word/_rels/main2.xml.rels": `<Relationships><Relationship Type="x/header" Target="a.xml"/><Relationship Type="x/header" Target="b.xml"/>
			<Relationship Type="x/footer" Target="c.xml"/></Relationships>`,
		"word/a.xml": header, "word/b.xml": header, "word/c.xml": "\ufeff<w:ftr>" + p(run("Hull")) + "</w:ftr>",
	})
	if got, err := Text(t.Context(), bytes.NewReader(file)); got != "Café\n\n[Page header] Secret\n[Page footer] Hull\n" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	tall := tr(tc(p(run(strings.Repeat("x", 1<<20)))))
	for name, c := range map[string]struct {
		body string
		want error
	}{
		"unclosed":      {"<w:p>", document.ErrDamaged},
		"entity":        {p(run("&bomb;")), document.ErrDamaged},
		"deep":          {strings.Repeat("<w:sdt>", 1000), document.ErrTooLarge},
		"unpacks large": {strings.Repeat(" ", mostUnpacked), document.ErrTooLarge},
		"wide tag":      {"<w:p" + strings.Repeat(` a=""`, 2*mostAttributes) + "/>", document.ErrTooLarge},
		"repeats":       {tbl(tall, strings.Repeat(tr(tc("<w:tcPr><w:vMerge/></w:tcPr>")), 5000)), document.ErrTooLarge},
	} {
		if _, err := Text(t.Context(), bytes.NewReader(doctest.DOCX(c.body, nil))); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestASmallFileTakesLittleMemory(t *testing.T) {
	long := strings.Repeat("x", 1<<18)
	for name, body := range map[string]string{
		"changes":    p(strings.Repeat("<w:ins>", 250), run(strings.Repeat(long, 4)), strings.Repeat("</w:ins>", 250)),
		"separators": p(`<m:oMath><m:d><m:dPr><m:sepChr m:val="`+long+`"/></m:dPr>`, strings.Repeat("<m:e/>", 2000), "</m:d></m:oMath>"),
		"links": p(strings.Repeat(`<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>HYPERLINK a</w:instrText><w:fldChar w:fldCharType="separate"/></w:r>`, 2000),
			run(long), strings.Repeat(`<w:r><w:fldChar w:fldCharType="end"/></w:r>`, 2000)),
	} {
		file := doctest.DOCX(body, nil)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Text(t.Context(), bytes.NewReader(file))
		runtime.ReadMemStats(&after)
		if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken > 400 || err != nil && !errors.Is(err, document.ErrTooLarge) {
			t.Errorf("%s: %d MiB for %d bytes, %v", name, taken, len(file), err)
		}
	}
}
