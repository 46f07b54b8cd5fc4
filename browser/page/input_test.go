package page

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
)

func TestClickWaitsUntilReady(t *testing.T) {
	r := newRig(t)
	r.open(`<button onclick="begin()">Begin</button><div id=sheet hidden style="position:fixed;inset:0"></div><button id=b disabled onclick="did('enabled')">Next</button>
		<div style="position:fixed;top:40px;height:70%;width:100%;background:#eee"></div><div style="height:3000px"></div><button onclick="did('low')">Low</button>
		<script>function begin() { sheet.hidden = false; setTimeout(() => b.disabled = false, 1200); setTimeout(() => sheet.remove(), 1400)
			setTimeout(() => b.insertAdjacentHTML('afterend', '<button onclick="did(\'late\')">Late</button>'), 1800) }</script>`)
	r.click("Begin")
	r.click("Next")
	r.click("Late")
	r.click("Low")
	r.did("enabled,late,low")
	r.open(`<style>@keyframes go { to { margin-left: 600px } }</style><button style="animation:go 1.6s linear forwards" onclick="did(this.offsetLeft)">Moving</button>`)
	r.click("Moving")
	r.did("608")
}

func TestObstaclesAreNamed(t *testing.T) {
	r := impatient(t)
	r.open(`<button onclick="did('buy')">Buy</button><button disabled>Sell</button>
		<div id=c style="position:fixed;inset:0;background:#0008"><p>We use cookies</p><button onclick="c.remove()">Accept</button></div>`)
	r.has(r.fails(ErrNotReady)(r.Click(t.Context(), r.call, "Buy", Left)), "covered by", "We use cookies", `[button "Accept"]`)
	r.click("Accept")
	r.has(r.fails(ErrNotReady)(r.Click(t.Context(), r.call, "Sell", Left)), "disabled")
	r.did("")
	r.open(`<button onclick="d.showModal()">Delete</button><dialog id=d aria-label=Sure><button onclick="did('inner'); d.close()">Delete</button></dialog>`)
	r.has(r.click("Delete"), `dialog "Sure":`)
	r.click("Delete")
	r.did("inner")
}

func TestResultsThatComeLateAreCaught(t *testing.T) {
	r := newRig(t)
	r.mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(400 * time.Millisecond)
		fmt.Fprint(w, "Fetched")
	})
	r.open(`<p id=out></p><p id=clock></p><div id=panel style="height:0;overflow:hidden;transition:height .2s .2s">Slid open</div>
		<button onclick="fetch('/slow').then(r => r.text()).then(t => setTimeout(() => out.textContent = t, 100))">Fetch</button>
		<button onclick="panel.style.height = '30px'">Slide</button><button onclick="history.pushState(0, '', '/route'); out.textContent = 'Routed'">Route</button>
		<input aria-label=Search oninput="clearTimeout(window.t); t = setTimeout(() => out.textContent = 'Found ' + this.value, 300)">
		<script>onpopstate = () => out.textContent = 'Popped'; (function tick() { clock.dataset.t = Date.now(); setTimeout(tick, 10) })()</script>`)
	r.has(r.click("Fetch"), "Fetched")
	r.has(r.click("Slide"), "Slid open")
	r.has(r.fill("Search", "tea"), "Found tea")
	r.has(r.click("Route"), "/route", "Routed")
	r.has(r.ok(r.Back(t.Context(), r.call)), "/page1", "Popped")
}

func TestPointer(t *testing.T) {
	r := newRig(t)
	r.open(`<style>li ul { display: none } li:hover ul { display: block } .row button { opacity: 0 } .row:hover button { opacity: 1 }</style>
		<ul><li>Products<ul><li><a href=# onclick="did('sub')">Kettles</a></ul></ul><p ondblclick="did('double')" oncontextmenu="did('right'); return false">Notes.txt</p>
		<p class=row>Row <button onclick="did('faded')">Remove</button></p>
		<div draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div><div style="height:1500px"></div>
		<div ondragover="return false" ondrop="did(event.dataTransfer.getData('text'))">Done column</div>
		<p onpointerdown="window.held = true">Knob</p><p onpointerup="held && did('pointer')">Slot</p>`)
	r.has(r.ok(r.Hover(t.Context(), r.call, "Products")), `[link "Kettles"]`)
	r.click("Kettles")
	r.ok(r.Click(t.Context(), r.call, "Notes.txt", Double))
	r.ok(r.Click(t.Context(), r.call, "Notes.txt", Right))
	r.click("Remove")
	r.ok(r.Drag(t.Context(), r.call, "Card", "Done column"))
	r.ok(r.Drag(t.Context(), r.call, "Knob", "Slot"))
	r.did("sub,double,right,faded,card,pointer")
}

func TestType(t *testing.T) {
	r := newRig(t)
	r.open(`<form onsubmit="did('sent ' + q.value); return false"><input id=q placeholder=Search value=old><button>Search</button></form>
		<p><label>Email <input id=mail type=email value=a@b></label><label>Count <input id=count type=number value=5></label><label>Notes <textarea id=notes>x</textarea></label>
		<div id=rich contenteditable aria-label=Message onkeydown="event.key == 'Enter' && did('enter')"><p>Draft <b>text</b></p></div>
		<p><label>Phone <input id=phone oninput="value = value.replace(/\D/g, '').replace(/^(\d{3})(\d)/, '($1) $2')"></label>
		<label>Late <input id=late oninput="setTimeout(() => setSelectionRange(99, 99)); setSelectionRange(0, 0)"></label><label>Short <input maxlength=3></label>
		<p id=code><input aria-label=Code maxlength=1><input maxlength=1><input maxlength=1></p><p><span onclick="this.outerHTML = '<input id=inline>'; inline.focus()">Untitled</span>
		<script>code.oninput = e => e.target.nextSibling?.focus(); onkeydown = e => e.isTrusted || did('key')</script>`)
	r.ok(r.Type(t.Context(), r.call, "Search", "Grüße, 世界 🙂!", Typing{Submit: true}))
	r.did("sent Grüße, 世界 🙂!")
	r.ok(r.Type(t.Context(), r.call, "email field", ".org", Typing{Append: true}))
	r.fill("Count", "-12.5")
	r.fill("Notes", strings.Repeat("long ", 500)+"\nend")
	r.fill("Message", "one\ntwo")
	r.fill("Phone", "5551234")
	r.fill("Late", "abcdef")
	r.has(r.fill("Short", "abcdef"), "did not keep", `="abc"`)
	r.fill("Code", "123")
	r.fill("Untitled", "Plan")
	r.fill("", "Plan B")
	r.fill("Search", "")
	r.is(`[mail.value, count.value, notes.value.length, rich.innerText.split(/\n+/), phone.value, late.value, [...code.children].map(i => i.value), inline.value, q.value]`,
		"a@b.org,-12.5,2504,one,two,(555) 1234,abcdef,1,2,3,Plan B,")
	r.did("")
	r.has(r.fails(nil)(r.Type(t.Context(), r.call, "Count", "many", Typing{})), "only a number")
	r.has(r.fails(nil)(r.Type(t.Context(), r.call, "form button", "x", Typing{})), "takes no text")
}

func TestTypeValues(t *testing.T) {
	r := newRig(t)
	// As React does, the page ignores an event for a value that came through its own setter.
	r.open(`<label>Day <input type=date id=day></label><label>At <input type=time id=at></label><label>Volume <input type=range id=vol max=10></label>
		<label>Tint <input type=color id=tint></label><div role=slider aria-label=Heat tabindex=0 aria-valuenow=3 id=heat onkeydown="this.ariaValueNow -= event.key == 'ArrowLeft' ? 1 : -1">o</div>
		<script>Object.defineProperty(day, 'value', {set() { did('own setter') }}); day.oninput = () => log.push(day.valueAsDate.toISOString().slice(0, 10))</script>`)
	r.fill("Day", "March 5th, 2031")
	r.did("2031-03-05")
	r.fill("At", "2:30 pm")
	r.has(r.fill("Volume", "70"), "nearest", "10")
	r.fill("Tint", "red")
	r.fill("Heat", "7")
	r.is("[at.value, vol.value, tint.value, heat.ariaValueNow]", "14:30,10,#ff0000,7")
	r.has(r.fails(nil)(r.Type(t.Context(), r.call, "Day", "3/4/2031", Typing{})), "2025-03-31")
	r.did("")
}

func TestBrowserValidationIsReported(t *testing.T) {
	r := newRig(t)
	r.open(`<form><label>Name <input required></label><button>Send</button></form>`)
	r.has(r.click("Send"), "not sent", `[textbox "Name"]`)
}

func TestPermitHearsTheReceivingHost(t *testing.T) {
	r := newRig(t)
	r.serve("/far", `<label>Card <input></label><input type=file aria-label=Scan><iframe srcdoc="<input aria-label=Inline>"></iframe>`)
	r.open(`<label>Name <input></label><iframe src=FAR/far width=600 height=400></iframe>`)
	file := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	refused := errors.New("refused")
	r.call.Permit = func(_ context.Context, host string) error {
		if "http://"+host != r.base {
			return refused
		}
		return nil
	}
	r.fill("Name", "Ada")
	r.ok(r.Press(t.Context(), r.call, "", "x"))
	r.fails(refused)(r.Press(t.Context(), r.call, "", "Tab z"))
	r.fails(refused)(r.Type(t.Context(), r.call, "Card", "zzz", Typing{}))
	r.fails(refused)(r.Type(t.Context(), r.call, "Inline", "zzz", Typing{}))
	r.fails(refused)(r.Select(t.Context(), r.call, "Card", []string{"zzz"}))
	r.fails(refused)(r.Upload(t.Context(), r.call, "Scan", []string{file}))
	r.has(r.snapshot(), "Adax", `!="z`, "!a.txt")
}

func TestSelect(t *testing.T) {
	r := impatient(t)
	r.open(`<label>Country <select onchange="did(value)"><option value=at>Austria<option disabled>Atlantis<option value=de>Germany<option>Guinea-Bissau<option>New Guinea</select></label>
		<label>Toppings <select multiple id=tops><option>Ham<option>Egg<option>Olives</select></label>
		<div role=combobox aria-label=Fruit aria-controls=fruits tabindex=0 onclick="fruits.hidden = false">Pick</div>
		<ul role=listbox id=fruits hidden onclick="did(event.target.textContent); hidden = true"><li role=option>Apple<li role=option>Pineapple</ul>
		<input role=combobox aria-label=City oninput="setTimeout(() => cities.innerHTML = ['Paris', 'Parma'].filter(c => c.startsWith(value)).map(c => '<li role=option>' + c).join(''), 150)">
		<ul role=listbox id=cities onclick="did(event.target.textContent); innerHTML = ''"></ul>
		<button onclick="plain.hidden = false">Sort by</button><div id=plain hidden onclick="did(event.target.textContent)"><div>Price</div><div>Rating</div></div>
		<fieldset><legend>Size</legend><label><input type=radio name=s onclick="did('small')">Small</label><label><input type=radio name=s onclick="did('large')">Large</label></fieldset>`)
	r.has(r.choose("Country", "germany"), `="Germany"`)
	r.choose("country dropdown", "at")
	r.has(r.choose("Country", "Austria"), "already")
	r.choose("", "New Guinea")
	r.choose("Toppings", "Ham, Olives")
	r.choose("Fruit", "Apple")
	r.choose("City", "Parma")
	r.choose("Sort by", "Rating")
	r.choose("Size", "Large")
	r.has(r.fails(ErrNotFound)(r.Select(t.Context(), r.call, "Country", []string{"Peru"})), "Austria|Atlantis")
	r.fails(ErrAmbiguous)(r.Select(t.Context(), r.call, "Country", []string{"Guinea"}))
	r.has(r.fails(nil)(r.Select(t.Context(), r.call, "Country", []string{"Atlantis"})), "disabled")
	r.has(r.fails(ErrNotFound)(r.Select(t.Context(), r.call, "Fruit", []string{"Plum"})), "Apple|Pineapple")
	r.did("de,at,New Guinea,Apple,Parma,Rating,large")
	r.is("[...tops.selectedOptions].map(o => o.text)", "Ham,Olives")
}

func TestCheckAndPress(t *testing.T) {
	r := newRig(t)
	r.open(`<label><input type=checkbox hidden onchange="did('styled ' + checked)"><span>I agree to the <a href=/terms>terms</a></span></label>
		<div role=switch aria-checked=true onclick="this.ariaChecked = this.ariaChecked != 'true'; did('switch')">Dark mode</div>
		<label><input type=checkbox onclick="return false">Stuck</label><input id=a aria-label=First value=abc><input aria-label=Second>
		<script>onkeydown = e => { e.ctrlKey && e.key == 'k' && did(e.code) }</script>`)
	r.ok(r.Check(t.Context(), r.call, "agree checkbox", true))
	r.has(r.ok(r.Check(t.Context(), r.call, "Dark mode", true)), "already")
	r.ok(r.Check(t.Context(), r.call, "Dark mode", false))
	r.has(r.ok(r.Check(t.Context(), r.call, "Stuck", true)), "still unchecked")
	r.ok(r.Press(t.Context(), r.call, "", "ctrl+K"))
	r.has(r.ok(r.Press(t.Context(), r.call, "First", "Control+A Delete Shift+x Tab")), `="X"`, `focus is on [textbox "Second"]`)
	r.did("styled true,switch,KeyK")
	r.has(r.fails(nil)(r.Press(t.Context(), r.call, "", "hello")), "not a key")
}

func TestScrollAndWait(t *testing.T) {
	r := impatient(t)
	r.open(`<h2>Terms</h2><div id=terms style="height:100px;overflow:auto"><div style="height:900px">Legal</div></div><div id=feed></div><p id=end>Loading</p>
		<script>let n = 0; new IntersectionObserver(([e]) => e.isIntersecting && setTimeout(() => feed.insertAdjacentHTML('beforeend', '<p style="height:2000px">Batch ' + ++n), 100)).observe(end)</script>`)
	r.has(r.ok(r.Scroll(t.Context(), r.call, "the terms box", "bottom")), "At the end")
	r.is("[terms.scrollTop, scrollY]", "800,0")
	r.has(r.ok(r.Scroll(t.Context(), r.call, "", "bottom")), "+ Batch 2", "Scrolled to")
	r.has(r.ok(r.Scroll(t.Context(), r.call, "top", "")), "At the start")
	r.ok(r.Scroll(t.Context(), r.call, "", "down 300"))
	r.is("scrollY", "300")
	r.open(`<p id=p>Working</p><script>setTimeout(() => p.innerHTML = 'All <b>done</b>', 1200)</script>`)
	r.has(r.ok(r.Wait(t.Context(), r.call, Until{Text: "all done", Time: time.Minute})), "is there")
	r.ok(r.Wait(t.Context(), r.call, Until{Text: "Working", Gone: true}))
	r.has(r.fails(ErrNotFound)(r.Wait(t.Context(), r.call, Until{Target: "#never", Time: time.Millisecond})), "did not appear")
}

func TestPermitHoldsOnlyForThePageThatItWasAskedFor(t *testing.T) {
	r := newRig(t)
	r.serve("/other", `<label>Name <input autofocus></label>`)
	r.open(`<label>Name <input autofocus></label>`)
	r.call.Permit = func(ctx context.Context, _ string) error {
		_, err := cdp.Call(ctx, r.current.session, cdppage.Navigate, cdppage.NavigateParams{URL: r.far + "/other"})
		if err == nil {
			_, err = cdp.Call(ctx, r.current.session, cdppage.GetFrameTree, cdp.Empty{})
		}
		return err
	}
	r.has(r.fails(nil)(r.Press(t.Context(), r.call, "", "z")), "nothing was sent")
	r.has(r.snapshot(), "/other", `!="z`)
}
