package page

import "testing"

const people = `<h2>People</h2><table><tr><th>Name<th>Role<th></tr>
	<tr><td><input type=checkbox onclick="did('tick alice')"> Alice Ng<td>admin<td><button onclick="did('edit alice')">Edit</button><button onclick="did('alice')">Delete</button>
	<tr><td><input type=checkbox onclick="did('tick bob')"> Bob<td>user<td><button onclick="did('edit bob')">Edit</button><button onclick="did('bob')">Delete</button>
	<tr><td>Carol<td>owner<td><button onclick="did('edit carol')">Edit</button></table>`

func TestPlainWordsAndSelectors(t *testing.T) {
	r := newRig(t)
	r.open(people + `<div style="display:flex;gap:20px">
		<div class=card><button onclick="did('red')">Add to cart</button><h3>Red kettle</h3><p>Not the Blue kettle</p></div>
		<div class=card><button onclick="did('blue')">Add to cart</button><h3>Blue kettle</h3><p>$20</p></div></div>
		<fieldset><legend>Billing</legend><label>City <input onclick="did('billing')"></label></fieldset>
		<fieldset><legend>Shipping</legend><label>City <input onclick="did('shipping')"></label></fieldset>
		<h3>Drafts</h3><button onclick="did('drafts')">Clear</button><h3>Sent</h3><button onclick="did('sent')">Clear</button>
		<p><span>Nickname</span> <input onclick="did('nick')"></p><p><input name=promo_code onclick="did('promo')"></p>
		<button id=save onclick="did('save')">Save</button><button onclick="did('save as')">Save as</button><a href=# onclick="did('in')">Sign in</a>
		<button onclick="did('gear')"><i class="fa fa-cog">&nbsp;</i></button><button onclick="did('x')">×</button>
		<button onclick="did('svg')"><svg width=9 height=9><title>Print</title></svg></button><button onclick="did('sr')">★<span style="position:absolute;clip:rect(0,0,0,0)">Favourite</span></button>
		<div id=tile>Open tile</div><ul id=menu><li>Apples<li>Pears</ul><a href=#top onclick="did('story')">Council votes to close the old bridge after a long debate</a>
		<script>tile.addEventListener('click', () => did('tile')); menu.addEventListener('click', e => did(e.target.textContent))</script>`)
	for target, want := range map[string]string{
		"the Save button": "save", "save": "save", "Save as": "save as", "sign in link": "in", "log in": "in", "second Delete button": "bob", "last Edit": "edit carol",
		"Delete in the row of Alice": "alice", "Bob's Delete button": "bob", "the Edit button next to Carol": "edit carol", "checkbox for Bob": "tick bob",
		"Edit in the second row": "edit bob", "Delete button in Bob's row": "bob", "Delete Bob": "bob",
		"Add to cart for Blue kettle": "blue", "Add to cart in the Red kettle card": "red", "City in Shipping": "shipping", "billing city": "billing",
		"Clear under Sent": "sent", "Clear in Drafts": "drafts", "nickname field": "nick", "promo code": "promo",
		"settings icon": "gear", "close button": "x", "Print": "svg", "Favourite": "sr", "Open tile": "tile", "Pears": "Pears", "close the old bridge": "story",
		"#save": "save", "button#save": "save", "//button[.='Save as']": "save as", "input[name=promo_code]": "promo", "text=Save as": "save as", `button:has-text("Save as")`: "save as",
	} {
		if _, err := r.Click(t.Context(), r.call, target, Left); err != nil {
			t.Errorf("%s: %v", target, err)
			continue
		}
		t.Log(target)
		r.did(want)
	}
}

func TestNothingIsGuessed(t *testing.T) {
	r := impatient(t)
	r.open(people + `<button onclick="did('all')">Archive all</button><button hidden onclick="did('hidden')" id=h>Purge</button>`)
	text := r.fails(ErrAmbiguous)(r.Click(t.Context(), r.call, "Delete", Left))
	r.has(text, "2 elements", `[button "Delete"] near "Alice Ng admin"`, `near "Bob user"`)
	r.fails(ErrAmbiguous)(r.Click(t.Context(), r.call, "td button", Left))
	for _, target := range []string{"Delete in the row of Carol", "Delete for Dave", "third Delete button", "Archive", "Purge", "#nothing"} {
		r.has(r.fails(ErrNotFound)(r.Click(t.Context(), r.call, target, Left)), "[")
	}
	r.has(r.fails(ErrNotReady)(r.Click(t.Context(), r.call, "#h", Left)), "hidden")
	r.has(r.fails(nil)(r.Click(t.Context(), r.call, "//a[", Left)), "not a valid selector")
	r.did("")
	r.click(r.ref(text, `button "Delete"] near "Bob`))
	r.did("bob")
}

func TestFramesAndShadowTrees(t *testing.T) {
	r := newRig(t)
	r.serve("/deep", `<div style="height:600px"></div><button onclick="this.textContent = 'Deep ' + event.isTrusted">Deepest</button>`)
	r.serve("/pay", `<label>Card <input id=card></label><button class=pay onclick="out.textContent = 'Paid ' + card.value">Pay</button><p id=out></p><iframe src=NEAR/deep></iframe>`)
	first := r.open(`<div style="height:1500px"></div><iframe title=Payment src=FAR/pay style="border:9px solid;padding:7px;width:600px;height:400px;transform:scale(.7)"></iframe>
		<iframe sandbox srcdoc="<label><input type=checkbox> Sandboxed</label>"></iframe><x-outer id=outer>Slotted</x-outer>
		<script>const root = outer.attachShadow({mode: 'closed'})
		root.innerHTML = '<button onclick="did(1)"><slot></slot></button><x-inner></x-inner>'
		root.lastChild.attachShadow({mode: 'closed'}).innerHTML = '<label for=a>Inner</label><input id=a class=inner onchange="did(this.value)">'</script>`)
	r.has(first, `frame `+r.far[len("http://"):]+` "Payment":`, `[button "Deepest"]`, `[button "Slotted"]`, `[textbox "Inner"]`)
	r.fill("Card", "4242")
	r.has(r.click(".pay"), "Paid 4242")
	r.has(r.click("Deepest"), "Deep true")
	r.has(r.click("Sandboxed"), "checked")
	r.fill("input.inner", "typed")
	r.click("Slotted")
	r.did("typed,1")
}

func TestPageScriptsCannotBreakTheDriver(t *testing.T) {
	r := newRig(t)
	r.open(`<form><input name=parentNode><input name=getRootNode hidden><input name=matches hidden><label>Name <input id=n></label><button type=button onclick="out.textContent = 'Hi ' + n.value">Go</button></form><p id=out></p>
		<script>const broken = () => { throw 1 }
		Element.prototype.getClientRects = Document.prototype.elementFromPoint = Document.prototype.querySelectorAll = Array.prototype.map = JSON.stringify = broken
		window.Promise = window.requestAnimationFrame = window.setTimeout = window.MutationObserver = window.Symbol = Date.now = broken</script>`)
	r.fill("#n", "Ada")
	r.has(r.click("Go"), "Hi Ada")
}
