package page

import (
	"strings"
	"testing"
)

func TestRaisedAndStruckTextKeepsItsMeaning(t *testing.T) {
	r := newRig(t)
	r.has(r.open(`<p>Was <s><b>$</b>20</s> $15, or <span style="text-decoration:line-through">€9 </span>€7
		<p>10<sup>3</sup> units, 2<sup>n+1</sup>, 4<sup>2</sup>5, 101<sub>2</sub>, H<sub>2</sub>O, the 1<sup>st</sup>, Acme<sup>®</sup>, $19<span style="vertical-align:super">99</span>
		<p>Claim<sup><a href=#n>1</a></sup> <del>see <a href=#o>old terms</a></del>
		<p><button onclick="did('buy')">Buy for <del>$20</del> $15</button><label>Area in m<sup>2</sup> <input id=area></label>
		<p><label><input type=checkbox checked onclick="did('milk')"> <s>Get milk</s></label>`),
		"Was ~~$20~~ $15, or ~~€9~~ €7", "10^3 units, 2^(n+1), 4^(2)5, 101_2, H2O, the 1st, Acme®, $19^99", `Claim [link "1"] ~~see~~ [link "~~old terms~~"]`,
		`[button "Buy for ~~$20~~ $15"]`, `[textbox "Area in m^2"]`, `[checkbox "~~Get milk~~" checked]`)
	r.click("Get milk")
	r.click("Buy for $15")
	r.did("milk,buy")
	r.fill("Area in m2", "4")
	r.is("area.value", "4")
	r.has(r.ok(r.Read(t.Context(), r.call, "")), "~~€9~~", "$19^99")
}

func TestFormulasAndIconsAreRead(t *testing.T) {
	r := newRig(t)
	shown := r.open(`<style>.mark::before { content: "\f00d" }</style>
		<p>Add <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cup, <math alttext="2^8"><msup><mn>2</mn><mn>8</mn></msup></math> times.
		<p>So <span class=katex><span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><semantics><mi>y</mi><annotation encoding="application/x-tex">y^7</annotation></semantics></math></span><span class=katex-html aria-hidden=true>y7</span></span> holds.
		<p hidden><math><mi>unseen</mi></math><svg aria-label=unseen></svg></p><p><math><mi>x</mi><mtext style="display:none">unseen</mtext></math>
		<table><tr><th>Plan<th>SSO<tr><td>Pro<td><svg role=img aria-label=Included width=16 height=16></svg><tr><td>Team<td><svg width=16 height=16><title>Extra</title></svg>
		<tr><td>Free<td><i class=mark title=Lacking></i></table>
		<svg width=200 height=30><text y=20>Sales rose</text></svg><pre><code class=language-go>x := 1</code></pre>`)
	both := []string{`Add $\frac{1}{2}$ cup, $2^8$ times.`, "So $y^7$ holds.", "Included", "Extra", "Lacking", "Sales rose", "!unseen", "!y7"}
	r.has(shown, both...)
	r.has(r.ok(r.Read(t.Context(), r.call, "")), append(both, "```go")...)
}

func TestLongOptionsCanBeToldApart(t *testing.T) {
	const group = "Accounts and their permissions | team member | Can "
	terms := strings.Repeat("Subject to the terms ", 8)
	r := impatient(t)
	r.has(r.open(`<label>Rights <select id=rights><option>`+group+`add<option>`+group+`view</select></label>
		<label>Terms <select id=terms><option>None<option>`+terms+`of May<option>`+terms+`of June<option>A single option that is far too long to be given whole</select></label>`),
		`"`+group+`add"|"`+group+`view"`, "…May|", "…June|", "|A single option that is far too long …]")
	r.choose("Rights", `"`+group+`view"`)
	r.is("rights.selectedIndex", "1")
	for listed, want := range map[string]string{terms[:37] + "…June": "2", "A single option that is far too long …": "3"} {
		r.choose("Terms", listed)
		r.is("terms.selectedIndex", want)
	}
}

func TestPartOfAnOptionKeepsItsNegation(t *testing.T) {
	r := impatient(t)
	r.open(`<label>Plan <select id=plan><option>Basic<option>Not insured<option>Don't renew<option>Monthly, no fee</select></label>`)
	for _, part := range []string{"insured", "renew"} {
		r.fails(ErrNotFound)(r.Select(t.Context(), r.call, "Plan", []string{part}))
	}
	r.choose("Plan", "monthly")
	r.is("plan.selectedIndex", "3")
}

func TestEditorWithAHiddenTextArea(t *testing.T) {
	r := impatient(t)
	r.has(r.open(`<label for=query>Query</label><textarea id=query name=q style="display:none"></textarea>
		<div style="position:relative;height:90px" onclick="keys.focus()">
			<div style="overflow:hidden;position:relative;width:3px;height:0"><textarea id=keys spellcheck=false style="position:absolute;width:1000px"></textarea></div>
			<div class=gutter>line1</div><pre>select 1</pre><pre>from old</pre></div>
		<label for=notes>Notes</label><textarea id=notes hidden></textarea><div><div id=rich contenteditable aria-label="Rich text editor">Hello</div></div>
		<div>Leave it empty<textarea name=trap spellcheck=false style="position:absolute;left:-9999px"></textarea></div>`),
		`[textbox "Query" ="select 1\nfrom old"]`, `[textbox "Notes" ="Hello"]`, "!line1", "![textbox]", "!trap", "!\nselect 1")
	for _, target := range []string{"Query", "#query"} {
		r.click("Notes")
		r.fill(target, "by "+target)
		r.is("keys.value", "by "+target)
	}
	r.fill("Notes", "Bye")
	r.is("rich.textContent", "Bye")
	if text := r.ok(r.Read(t.Context(), r.call, "")); strings.Count(text, "select 1\nfrom old") != 1 {
		t.Errorf("the editor's text is not there once:\n%s", text)
	}
}

func TestWordsThatOneControlShowsSettleATie(t *testing.T) {
	r := impatient(t)
	operation := func(method, summary string) string {
		return `<div style="display:flex"><button onclick="did('` + method + `')"><span>` + method + `</span><div><span>/v2/pets</span><div>` + summary + `</div></div></button>
			<button aria-label="` + method + ` /v2/pets" onclick="did('arrow')">v</button></div>`
	}
	r.open(operation("GET", "List pets"))
	r.click("List pets")
	r.did("GET")
	r.open(operation("GET", "List pets") + operation("HEAD", "List pets"))
	r.fails(ErrAmbiguous)(r.Click(t.Context(), r.call, "List pets", Left))
}
