package page

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/oa/oa/browser/browsertest"
)

// means opens a page and checks which id each target comes to. "" is a refusal.
func (r *rig) means(html string, wanted suits, targets map[string]string) {
	r.Helper()
	r.open(html)
	r.ok(r.run(r.Context(), r.call, func(a *action) error {
		if err := a.capture(); err != nil {
			return err
		}
		for target, want := range targets {
			n, err := a.find(target, wanted)
			switch {
			case err == nil && (want == "" || n.Control().Attr("id") != want):
				r.Errorf("%q hit %s, want %q", target, a.page.Candidate(n), want)
			case err != nil && (want != "" || !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrAmbiguous)):
				r.Errorf("%q, want %q: %v", target, want, err)
			}
		}
		return nil
	}))
}

func TestPartOfAName(t *testing.T) {
	r := newRig(t)
	r.means(`<h1>Account</h1><p><button id=receipt>Download receipt</button> <button id=dark>Turn on dark mode</button> <button id=replies>Load 12 replies</button>
		<p><button id=send>Send $40.00</button> <button id=keep>Don't delete</button> <button id=sub>Cancel subscription</button> <button id=all>Archive all</button>
		<p><button id=csv>Export as CSV</button> <button>Copy link</button> <button>Copy the address of this page</button> <button id=out>Sign out</button>
		<p><button id=cart>Add to cart</button> <button id=un>Unsubscribe from newsletter</button> <a id=go href=/c>Proceed to secure checkout</a>
		<p><button id=google>Log in with Google</button> <button>Turn off alerts</button> <button id=wish>Show wish list</button> <button>Close account</button> <button>Nicht löschen</button> <button id=pin>Set up a PIN</button>
		<h2>Print</h2><button id=print>Print two copies</button>`, nil, map[string]string{
		"Download": "receipt", "the download button": "receipt", "receipt": "receipt", "dark mode": "dark", "dark mode toggle": "dark", "load replies": "replies",
		"replies": "replies", "Send button": "send", "send": "send", "export": "csv", "CSV": "csv", "export csv": "csv", "checkout": "go", "go to checkout": "go",
		"Google": "google", "login with google": "google", "sign in with Google": "google", "wishlist": "wish", "unsubscribe": "un", "Print": "print", "dowload": "receipt", "PIN": "pin",
		"Delete": "", "Löschen": "", "Cancel": "", "cancel button": "", "subscription": "", "Archive": "", "Copy": "", "Sign": "", "cart": "", "newsletter": "", "subscribe": "",
		"Download invoice": "", "Export as PDF": "", "Send $50": "", "load 5 replies": "", "turn off dark mode": "", "turn on alerts": "", "light mode": "", "Close": "",
		"Upload": "", "sign up with Google": "", "Download field": "", "#download": "", "Download all": "", "don't send": "",
	})
}

func TestGroupsAndKinds(t *testing.T) {
	r := newRig(t)
	r.means(`<h1>Profile</h1><fieldset><legend>Home details</legend><label>Phone <input id=hp></label><label>State or province <input id=hs></label><label>Fax <input id=fax></label></fieldset>
		<fieldset><legend>Work details</legend><label>Phone <input id=wp></label><label>State or province <input id=ws></label></fieldset>
		<h2>Ship to</h2><div><label for=sz>ZIP code</label><input id=sz></div><h2>Bill to</h2><div><label for=bz>ZIP code</label><input id=bz></div>
		<table><tr><td>Account No.*:<td><input id=no><tr><td>Dept.<td><input id=dept><tr><td>Account holder<td><input id=holder></table>`, takesValue, map[string]string{
		"work phone": "wp", "Home phone number": "hp", "work state": "ws", "home province field": "hs", "phone (work)": "wp", "phone for work": "wp", "work telephone": "wp",
		"shipping zip": "sz", "billing postcode": "bz", "account number": "no", "department": "dept", "account no": "no", "holder": "holder",
		"phone": "", "work fax": "", "mobile phone": "", "school state": "", "account name": "", "work email": "",
	})
	r.means(`<h1>Linen shirt</h1><div><span>Colour</span><button id=red>Red</button><button>Blue</button></div><div><p>Size</p><div><button>S</button><button id=m>M</button></div></div>
		<aside><label><input type=checkbox id=vegan> Vegan (12)</label><label><input type=checkbox> No nuts</label><button>Filter</button></aside>
		<h3>Shipping method</h3><label><input type=radio id=std><b>Standard</b> <span>No extra cost</span></label><label><input type=radio id=prem><b>Premium</b> <span>Arrives tomorrow, $9</span></label>
		<h3>Gift</h3><ul role=listbox><li role=option id=oslo>Oslo, Norway<li role=option>Paris, France<li role=option>Paris, Texas</ul>
		<nav><a href=/1>1</a> <a id=two href=/2>2</a> <a id=next href=/n>Next</a></nav>
		<div style="position:fixed;bottom:0;right:0"><p>We value your privacy and store cookies.</p><button id=yes>Accept all</button><button id=no>Decline all</button></div>`, nil, map[string]string{
		"colour Red": "red", "red color": "red", "red swatch": "red", "size M": "m", "M size button": "m", "vegan filter": "vegan", "vegan diet": "vegan", "Premium shipping": "prem",
		"standard delivery": "std", "premium option": "prem", "Oslo result": "oslo", "the Oslo suggestion": "oslo", "step 2": "two", "page 2": "two", "go to page 2": "two",
		"next page": "next", "decline tracking": "no", "accept cookies": "yes", "Decline": "no",
		"colour Green": "", "size XL": "", "nuts filter": "", "Paris result": "", "page 3": "", "Express shipping": "", "not vegan": "", "dark red": "", "delete Oslo": "",
		"previous page": "", "accept necessary cookies": "", "Oslo Sweden": "",
	})
	r.means(`<p>Your account is locked.</p><button>Delete</button><div role=dialog><h2>Cancel your subscription?</h2><button>Cancel</button><button>Yes</button></div>
		<div><input placeholder="Coupon code"><button id=coupon>Apply</button></div><div><input placeholder="Gift card"><button>Apply</button></div>`, nil, map[string]string{
		"Delete account": "", "Cancel subscription button": "", "apply coupon": "coupon", "apply voucher": "",
	})
}

func TestCardsAndTables(t *testing.T) {
	r := newRig(t)
	card := func(id, title, text string) string {
		return `<div class=card><h3><a href=/` + id + `>` + title + `</a></h3><p>` + text + `</p><div><button id=t` + id + `>Move to trash</button><button id=f` + id +
			` aria-label="Mark as favourite">☆</button><button id=l` + id + `>Like <span>3</span></button><a id=d` + id + ` href=/d` + id + `>Details</a></div></div>`
	}
	r.means(`<h1>Trips</h1>`+card("1", "A week in Oslo by bike", "Cheaper than Lisbon or Bergen, they say.")+card("2", "Lisbon on foot", "Hills and trams.")+
		`<div class=card><h3>Bergen in the rain</h3><p>Locked.</p></div>`, nil, map[string]string{
		"move Lisbon on foot to trash": "t2", "move Oslo to the trash": "t1", "trash Lisbon": "t2", "favourite button on Lisbon on foot": "f2", "favorite Oslo": "f1",
		"mark the Oslo trip as favourite": "f1", "Details about Lisbon": "d2", "Oslo details": "d1", "Like on the Oslo bike post": "l1", "like the Lisbon post": "l2",
		"Lisbon's like button": "l2", "second favourite": "f2",
		"Like": "", "move Bergen to trash": "", "Like on the Bergen post": "", "Details about Rome": "", "Like on the Oslo foot post": "", "Share Lisbon": "", "unlike Oslo": "",
	})
	r.means(`<table><tr><th>Invoice<th>Owner<th>Status<th>Paid<th></tr>
		<tr><td>1041<td>Ann Lee<td><select id=s1><option>Open</select><td><input type=checkbox id=p1><td><button id=v1>Void</button>
		<tr><td>1042<td>Bob Ray<td><select id=s2><option>Open</select><td><input type=checkbox id=p2><td></table>
		<table><thead><tr><td><th>Disagree<th>Agree<th>Strongly agree</thead>
		<tr><th>The food was good<td><input type=radio id=d1><td><input type=radio id=a1><td><input type=radio id=x1>
		<tr><th>The room was clean<td><input type=radio id=d2><td><input type=radio id=a2><td><input type=radio id=x2></table>`, nil, map[string]string{
		"status of Bob Ray": "s2", "Ann's status": "s1", "status dropdown for invoice 1042": "s2", "Bob paid": "p2", "Paid checkbox in the row of Ann Lee": "p1", "void invoice 1041": "v1",
		"Agree for The room was clean": "a2", "agree for food": "a1", "strongly agree on the room question": "x2", "food: disagree": "d1", "Disagree for The food was good": "d1",
		"status of Carol": "", "Agree for the pool": "", "void invoice 1042": "", "Void for Bob": "", "status of Ann Ray": "", "Neutral for food": "",
	})
}

func TestFloatingLabels(t *testing.T) {
	r := newRig(t)
	field := func(id, label string) string {
		return `<div><input id=` + id + ` placeholder=" "><span>` + label + `</span></div>`
	}
	r.has(r.open(`<style>div { position: relative; margin: 14px 0 } input { height: 30px } span { position: absolute; left: 6px; top: 8px }
		input:not(:placeholder-shown) + span { top: -14px; font-size: 11px }</style>`+field("a", "Given name")+field("b", "Town")+
		`<div>Weight <input id=c><span style="left:200px">kg</span></div>`), `[textbox "Given name"]`, `[textbox "Town"]`, "Weight [textbox]", "kg")
	r.fill("Given name", "Al")
	r.fill("town", "Oslo")
	r.fill("Given name", "Ada")
	r.is("[a.value, b.value, c.value]", "Ada,Oslo,")
	r.has(r.open(`<input style=display:block><div onclick="" style="position:absolute;background:#eee">Bergen</div><input placeholder=To>
		<form style=position:relative><input style="display:block;height:30px"><span style="position:absolute;left:5px;top:8px">First</span>
		<input style="display:block;height:30px"><span style="position:absolute;left:5px;top:44px">Second</span></form>`),
		`[clickable "Bergen"]`, `[textbox "To"]`, "[textbox \"First\"]\n[textbox \"Second\"]")
}

func TestCandidatesSayWhatTellsThemApart(t *testing.T) {
	r := newRig(t)
	r.has(r.open(`<fieldset><legend>Contact</legend><label><input type=radio> Other</label></fieldset>
		<h3>Payment</h3><label><input type=radio> Card</label><label><input type=radio> Other</label>
		<div><h2>Shirt</h2><p>Size</p><div><button>S</button><button>Other</button></div></div>
		<div><a href=/p><img alt="" src=/kettle.png width=9 height=9></a><a href=/p>Kettle</a></div>`), `[link "Kettle"]`, `![link "kettle"]`, `![link]`)
	r.has(r.fails(ErrAmbiguous)(r.Click(t.Context(), r.call, "Other", Left)), `"Other"] near "Contact"`, `"Other"] near "Payment"`, `[button "Other"] near "Size"`)
}

func TestAPartWaitsForWhatIsLoading(t *testing.T) {
	r := rigWith(t, browsertest.Context(t), Options{Patience: 20 * time.Second})
	asked := make(chan struct{})
	r.mux.HandleFunc("/late", func(http.ResponseWriter, *http.Request) {
		close(asked)
		time.Sleep(time.Second)
	})
	r.open(`<button onclick="did('app')">Download the app</button><button id=late hidden onclick="did('late')">Download</button>
		<script>setTimeout(() => fetch('/late').then(() => late.hidden = false), 2300)</script>`)
	<-asked
	r.click("Download")
	r.did("late")
}

func TestListsAndFeeds(t *testing.T) {
	r := newRig(t)
	r.means(`<h1>Inbox</h1><ul>
		<li><label><input type=checkbox id=c1> Buy milk</label> <button id=x1 aria-label="Delete task">×</button> <button id=m1 aria-label="More actions">⋯</button>
		<li><label><input type=checkbox id=c2> Call the plumber</label> <button id=x2 aria-label="Delete task">×</button> <button id=m2 aria-label="More actions">⋯</button>
		<li><label><input type=checkbox id=c3> Water plants</label></ul>
		<article><header><b>Mia Chen</b> <time>2h</time></header><p>Finished my first marathon today and I cannot feel my legs.</p><footer><button id=l1>Like</button> <button id=r1>Reply</button></footer></article>
		<article><header><b>Tom Hale</b> <time>3h</time></header><p>Does anyone have a sourdough starter to share with me?</p><footer><button id=l2>Like</button> <button id=r2>Reply</button></footer></article>
		<div><div class=plan><h3>Starter</h3><p>$5 a month</p><a id=p1 href=/1>Start free trial</a></div><div class=plan><h3>Team</h3><p>$15 a month</p><a id=p2 href=/2>Start free trial</a></div></div>
		<div><div class=line><span>Oak desk</span> <button id=d1 aria-label="Decrease quantity">-</button><button id=i1 aria-label="Increase quantity">+</button></div>
		<div class=line><span>Desk lamp</span> <button id=d2 aria-label="Decrease quantity">-</button><button id=i2 aria-label="Increase quantity">+</button></div>
		<div class=line><span>Chair</span> sold out</div></div>`, nil, map[string]string{
		"delete milk": "x1", "remove the plumber task": "x2", "more actions for Buy milk": "m1", "More on the plumber task": "m2", "milk checkbox": "c1", "plumber": "c2",
		"like Mia's post": "l1", "reply to Tom": "r2", "Like on the marathon post": "l1", "reply to the sourdough post": "r2", "Like button of the post by Tom Hale": "l2",
		"Team trial": "p2", "start the Starter trial": "p1", "free trial for the Team plan": "p2", "increase lamp quantity": "i2", "decrease Oak desk": "d1", "plus for the lamp": "i2",
		"delete plants": "", "Delete Water plants": "", "reply to Zoe": "", "like Mia Hale's post": "", "Enterprise trial": "", "increase desk": "", "increase Chair quantity": "", "delete": "",
	})
	r.means(`<form><div><div>Card number</div><div><input id=card></div></div><div><div>Exp. date (MM/YY)</div><div><input id=exp></div></div>
		<p>Tel. no <input id=tel><br>E-mail address * <input id=mail></p><label for=pw>Choose a password</label><input id=pw type=password>
		<label for=again>Confirm your password</label><input id=again type=password><label>Anything else we should know? <textarea id=notes></textarea></label>
		<section><h2>Passenger 1</h2><label>Full name <input id=n1></label></section><section><h2>Passenger 2</h2><label>Full name <input id=n2></label></section>
		<table><tr><td>Day<td>Start<td>End<tr><td>Monday<td><input id=ms><td><input id=me><tr><td>Tuesday<td><input id=ts><td><input id=te></table></form>`, takesValue, map[string]string{
		"card": "card", "expiry date": "exp", "expiration": "exp", "email": "mail", "confirm password": "again", "anything else": "notes", "passenger 2 name": "n2",
		"name of passenger 1": "n1", "Tuesday end": "te", "start on Monday": "ms", "End for Monday": "me", "start time for Tuesday": "ts",
		"passenger 3 name": "", "name": "", "Friday end": "", "card name": "", "start date for Friday": "",
	})
}

func TestOtherWordingsAndNearMisses(t *testing.T) {
	r := newRig(t)
	r.means(`<header><a id=home href=/>Acme</a> <a id=bag href=/b>Basket (2 items)</a> <a id=help href=/h>Help centre</a> <button id=me aria-label="Open account menu">A</button></header>
		<div role=tablist><button role=tab id=rev>Reviews (14)</button><button role=tab id=spec>Technical specifications</button></div>
		<h2>Alerts</h2><div class=row><div><b>Weekly digest</b><p>A summary of what you have missed this week.</p></div><button role=switch id=w></button></div>
		<div class=row><div><b>Security warnings</b><p>When someone signs in from a new device.</p></div><button role=switch id=s></button></div>
		<p><label><input type=checkbox id=terms> I have read and agree to the terms of service</label><p><label><input type=checkbox> I do not want offers by post</label>
		<fieldset><legend>Do you smoke?</legend><label><input type=radio id=sy>Yes</label><label><input type=radio id=sn>No</label></fieldset>
		<fieldset><legend>Do you have any allergies?</legend><label><input type=radio id=ay>Yes</label><label><input type=radio id=an>No</label></fieldset>
		<div><button id=prev aria-label="Previous month">‹</button><button id=next aria-label="Next month">›</button><button id=d14 aria-label="Friday, 14 March 2031">14</button><button>15</button></div>
		<p><button id=stars aria-label="Rate 4 stars">★</button><button aria-label="Rate 5 stars">★</button> <button id=place>Place order and pay</button> <button>Save as draft</button>
		<details><summary id=faq>How do I return an item?</summary>By post.</details><button>Following</button><button>Remove all filters</button>`, nil, map[string]string{
		"basket": "bag", "cart link": "bag", "help": "help", "account menu": "me", "reviews tab": "rev", "specifications": "spec", "digest switch": "w", "security toggle": "s",
		"agree to terms": "terms", "terms checkbox": "terms", "accept the terms": "terms", "smoke no": "sn", "Yes for allergies": "ay", "No to the allergies question": "an",
		"next": "next", "14 March": "d14", "March 14": "d14", "4 stars": "stars", "place order": "place", "return question": "faq", "how to return an item": "faq",
		"Yes": "", "offers by post": "", "Yes for drinking": "", "3 stars": "", "stars": "", "14 April": "", "Follow": "", "remove filter": "", "marketing toggle": "",
		"next year": "", "cancel order": "", "disagree with terms": "", "delete account": "", "close account menu": "",
	})
}

func TestALongTable(t *testing.T) {
	r := newRig(t)
	r.means(`<table id=rows><tr><th>Name<th>Role<th></table><script>rows.innerHTML += Array.from({length: 1500}, (_, i) =>
		'<tr><th>Member ' + i + '<td><select id=s' + i + '></select><td>' + (i ? '<button aria-label="Edit profile" id=e' + i + '></button>' : '')).join('')</script>`,
		nil, map[string]string{"role of member 1200": "s1200", "edit member 77": "e77", "edit member 0": "", "role of member 1500": ""})
}
