package page

import "testing"

func TestSpellNumber(t *testing.T) {
	for text, want := range map[string]string{
		"12.5": "12.5", "-3": "-3", "+3": "3", "1e3": "1e3", ".5": ".5", "1.200": "1.200", " 7 ": "7", "−2,5": "-2.5",
		"12,50": "12.50", "0,125": "0.125", "1.200,50": "1200.50", "1,200.50": "1200.50", "1,200,000": "1200000", "1.200.000": "1200000",
		"1 200": "1200", "1\u202f200,5": "1200.5", "1'200.50": "1200.50", "12,34,567": "1234567",
		"1,200": "", "1,2,3": "", "1.2.3": "", "1-2": "", "1 2": "", "e": "", "$5": "", "": "",
	} {
		if got := spellNumber(text); got != want {
			t.Errorf("%q is spelt %q, want %q", text, got, want)
		}
	}
}

func TestANumberIsNeverSilentlyAnother(t *testing.T) {
	r := impatient(t)
	r.open(`<label>Amount <input id=amount type=number></label><label>Cents <input oninput="value = value.replace(/\D/g, '')"></label>`)
	r.has(r.fill("Amount", "1.200,50"), "typed as 1200.50", "!did not keep")
	r.has(r.fails(nil)(r.Type(t.Context(), r.call, "Amount", "1,200", Typing{})), "not clearly one")
	r.fails(nil)(r.Type(t.Context(), r.call, "Amount", "1,5", Typing{Append: true}))
	r.is("amount.value", "1200.50")
	r.has(r.fill("Cents", "12,50"), "did not keep")
	r.has(r.fill("Cents", "1 250"), "!did not keep")
}

func TestSelectTakesNoOptionForItsOpposite(t *testing.T) {
	r := impatient(t)
	r.open(`<label>Plan <select id=plan><option>Basic<option>Not insured</select></label>
		<div role=listbox aria-label=Cover><div role=option>Basic</div><div role=option onclick="did('drawn')">Not insured</div></div>`)
	for _, list := range []string{"Plan", "Cover", ""} {
		r.fails(nil)(r.Select(t.Context(), r.call, list, []string{"insured"}))
	}
	r.open(`<fieldset><legend>Cover</legend><label><input type=radio name=c>Basic</label><label><input type=radio name=c onclick="did('radio')">Not insured</label></fieldset>`)
	for _, list := range []string{"Cover", ""} {
		r.fails(nil)(r.Select(t.Context(), r.call, list, []string{"insured"}))
	}
	r.did("")
}

func TestTypeReplacesWhatADrawnEditorHolds(t *testing.T) {
	r := impatient(t)
	// As in CodeMirror 5, the text area is emptied after each input, and a bracket that is typed gets its partner.
	r.open(`<div style="position:relative;height:90px" onclick="keys.focus(); end = false">
		<div style="overflow:hidden;position:relative;width:3px;height:0"><textarea id=keys aria-label=Query spellcheck=false style="position:absolute;width:1000px"></textarea></div>
		<pre id=code>select 1</pre></div><script>
		var all = false, end = false, locked = false
		keys.onkeydown = e => {
			if ((e.ctrlKey || e.metaKey) && e.key.toLowerCase() == 'a') all = true
			if (e.ctrlKey && e.key == 'End' || e.metaKey && e.key == 'ArrowDown') end = true
			if (e.key == 'Backspace' && all && !locked) { code.textContent = ''; all = false }
		}
		keys.oninput = () => {
			const added = keys.value == '(' ? '()' : keys.value
			if (!locked) code.textContent = end ? code.textContent + added : added + code.textContent
			keys.value = ''
		}</script>`)
	r.has(r.fill("Query", "count(*)\nfrom new"), "!did not keep")
	r.ok(r.Type(t.Context(), r.call, "Query", " limit 2", Typing{Append: true}))
	r.is(`code.textContent.replace("\n", "/")`, "count(*)/from new limit 2")
	r.is("locked = true", "true")
	r.has(r.fill("Query", "other"), "did not keep")
}
