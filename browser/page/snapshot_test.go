package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOutline(t *testing.T) {
	r := newRig(t)
	got := r.open(`<title>Shop</title><nav aria-label=Main><a href=/a>Home</a> <a href=/b aria-current=page>Cart</a></nav>
		<h1>Your <em>cart</em></h1><p>Read the <a href=/terms>terms</a> first.</p><p>Sec<b>ond</b><br>line</p>
		<table><tr><th>Item<th>Price<th></tr><tr><td>Kettle<td>$20<td><button>Remove</button></tr></table>
		<p><label>Email: <input type=email required value=a@b.c></label></p>
		<p><label for=s>Size</label><select id=s><option>S<option selected>M</select></p>
		<p><label><input type=checkbox checked> Gift</label> <button disabled>Pay</button></p>
		<details><summary>More</summary>folded away</details><img alt="A kettle" src=data:, width=20 height=20>
		<pre>one
two</pre><div role=alert>Oops</div>`)
	want := "Page: Shop " + r.base + `/page1
nav "Main":
 [e1 link "Home"] [e2 link "Cart" current]
# Your cart
Read the [e3 link "terms"] first.
Second
line
Item | Price |
Kettle | $20 | [e4 button "Remove"]
[e5 textbox "Email" ="a@b.c" required]
[e6 combobox "Size" ="M" options: S|M]
[e7 checkbox "Gift" checked] [e8 button "Pay" disabled]
[e9 button "More" collapsed]
(img A kettle)
one
two
alert:
 Oops`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if want := []string{r.base + "/a", r.base + "/b", r.base + "/terms"}; !slices.Equal(r.last.Links, want) {
		t.Errorf("links = %v, want %v", r.last.Links, want)
	}
}

func TestHiddenTextIsLeftOut(t *testing.T) {
	r := newRig(t)
	html := `<p hidden>secret</p><p style="visibility:hidden">secret <b style="visibility:visible">seen1</b></p><p style="opacity:0">secret</p>
		<p style="font-size:0">secret</p><p style="position:absolute;left:-9999px">secret</p><p style="color:#fff">secret</p><p style="color:transparent">secret</p>
		<p style="height:0;overflow:hidden">secret</p><p style="position:absolute;clip:rect(0,0,0,0)">secret</p><p style="text-indent:-9999px">secret</p>
		<div style="background:#123"><p style="color:#123">secret</p><p style="color:#fff">seen2</p></div><template>secret</template><!-- secret -->
		<div style="position:fixed;top:0;left:100%;width:200px">secret</div><iframe style="display:none" srcdoc=secret></iframe><dialog>secret</dialog>
		<div style="display:contents">seen3</div><div style="height:0;overflow:hidden"><p style="position:absolute;right:0">seen4</p></div>
		<div style="position:relative;height:40px"><div style="position:absolute;inset:0;background:navy"></div><p style="position:relative;color:#fff">seen5</p></div>
		<div id=box style="height:40px;overflow:auto">seen6<div style="height:2000px"></div></div><script>box.scrollTop = 2000</script>
		<div style="height:5000px"></div><section style="content-visibility:auto"><p>seen7</p></section><p style="opacity:0;transition:opacity 1s">seen8</p>`
	for _, text := range []string{r.open(html), r.ok(r.Read(t.Context(), r.call, ""))} {
		r.has(text, "!secret", "seen1", "seen2", "seen3", "seen4", "seen5", "seen6", "seen7", "seen8")
	}
}

func TestPasswordsNeverAppear(t *testing.T) {
	r := newRig(t)
	r.serve("/in", "Welcome")
	all := r.open(`<form action=/in><label>Password <input name=p id=p type=password value=preset-value oninput="this.setAttribute('value', this.value); console.log(this.value)"></label>
		<button type=button onclick="p.type = 'text'">Show</button><button>Go</button></form>`)
	all += r.fill("password", "hunter two!") + r.click("Show") + r.snapshot() + r.ok(r.DOM(t.Context(), r.call, "")) + r.ok(r.Read(t.Context(), r.call, ""))
	all += r.ok(r.Evaluate(t.Context(), r.call, Script{Source: "[p.value, p]"}))
	r.is("p.value.length", "11")
	all += r.click("Go") + r.ok(r.Tabs(t.Context(), r.call))
	r.has(all, "!hunter", "!preset", `="••••"`)
}

func TestOnlyChangesAreReturned(t *testing.T) {
	r := newRig(t)
	first := r.open(`<h1>Tasks</h1><p>` + strings.Repeat("Filler. ", 40) + `</p><p id=n>2 left</p><ul id=list></ul><button>Nothing</button><button onclick="items.reverse(); draw()">Flip</button>
		<script>var items = ['Milk', 'Eggs', 'Jam']
		function draw() { list.innerHTML = items.map((x, i) => '<li>' + x + ' <button onclick="items.splice(' + i + ', 1); draw()">Done</button>').join(''); n.textContent = items.length + ' left' }
		draw()</script>`)
	_, row, _ := strings.Cut(first, "Jam")
	jam := r.ref(row, "button")
	r.has(r.click("Done for Milk"), "~ 2 left", `- Milk [button "Done"]`, "!Eggs", "!Filler")
	r.has(r.click("Nothing"), unchanged)
	r.has(r.click("Flip"), "+ ", "!Filler")
	// The list has been made anew twice, and the reference still means that row.
	r.click(jam)
	r.is("items", "Eggs")
	r.has(r.fails(ErrStale)(r.Click(t.Context(), r.call, jam, Left)), `(button "Done") is no longer`, "Eggs")
	r.has(r.fails(ErrStale)(r.Click(t.Context(), r.call, "e999", Left)), "no e999", "Eggs")
	flip := r.ref(first, `button "Flip"`)
	r.open(`<button onclick="did('wrong')">Flip</button>`)
	r.fails(ErrStale)(r.Click(t.Context(), r.call, flip, Left))
	r.did("")
}

func shop(products int) string {
	var b strings.Builder
	for i := range products {
		fmt.Fprintf(&b, `<div class=card><h3>Product %d</h3><p>A sturdy thing, the best of its kind, made to last and priced at %d.</p><button onclick="did(%d)">Add to cart</button></div>`, i, 9000+i, i)
	}
	return b.String() + `<button onclick="did('checkout')">Check out now</button>`
}

// This is field case F19.
func TestLargePageFitsAndStaysInReach(t *testing.T) {
	r := newRig(t)
	r.call.Limit = 2000
	r.has(r.open(shop(1800)), "Product 0", "[Cut: page 1 of", "page=2", "!Check out")
	r.click("the check out now button")
	r.click("Add to cart for Product 1750")
	r.did("checkout,1750")
	found := r.ok(r.Snapshot(t.Context(), Call{Limit: 2000, Find: "product 1799"}, ""))
	r.click(r.ref(found, "button"))
	r.did("1799")
	r.has(r.ok(r.Scroll(t.Context(), r.call, "", "bottom")), "At the end", "Check out now")
}

func TestEveryOutputCanBePagedToItsEnd(t *testing.T) {
	r := newRig(t)
	r.open(`<p>` + strings.Repeat("é", 1000) + `needle` + strings.Repeat("é", 1000) + `</p><script>console.log(document.querySelector('p').textContent); var runs = 0</script>`)
	for name, show := range map[string]func(Call) (Result, error){
		"snapshot": func(c Call) (Result, error) { return r.Snapshot(t.Context(), c, "") },
		"read":     func(c Call) (Result, error) { return r.Read(t.Context(), c, "") },
		"dom":      func(c Call) (Result, error) { return r.DOM(t.Context(), c, "") },
		"console":  func(c Call) (Result, error) { return r.Console(t.Context(), c, false) },
		"evaluate": func(c Call) (Result, error) {
			return r.Evaluate(t.Context(), c, Script{Source: "runs++, document.body.innerText"})
		},
	} {
		letters, text := 0, ""
		for page := 1; !strings.Contains(text, "the end."); page++ {
			result, err := show(Call{Limit: 400, Page: page})
			if text = result.Text; err != nil || len(text) > 400 {
				t.Fatalf("%s, page %d: %d bytes, %v", name, page, len(text), err)
			}
			letters += strings.Count(text, "é")
		}
		if letters != 2000 {
			t.Errorf("the pages of %s have %d of 2000 letters", name, letters)
		}
		r.has(r.ok(show(Call{Limit: 400, Find: "NEEDLE"})), "needle")
		r.has(r.fails(nil)(show(Call{Limit: 400, Page: 99})), "no page 99")
	}
	r.is("runs", "1")
}

func TestReadAndDOM(t *testing.T) {
	r := newRig(t)
	r.serve("/inner", `<p>In the <a href=there>frame</a></p>`)
	r.open(`<h1>Top</h1><h2>Prices</h2><table><tr><th>A<th>B<tr><td>1<td>2</table><h2>Other</h2><ul><li>x</ul><iframe src=FAR/inner></iframe>
		<div id=host></div><script>host.attachShadow({mode: 'closed'}).innerHTML = '<p class=deep>In the <b>shadow</b></p>'</script>`)
	r.has(r.ok(r.Read(t.Context(), r.call, "")), "# Top", "- x", "[frame]("+r.far+"/there)", "In the", "shadow")
	if !slices.Equal(r.last.Links, []string{r.far + "/there"}) {
		t.Errorf("links = %v", r.last.Links)
	}
	r.has(r.ok(r.Read(t.Context(), r.call, "Prices")), "## Prices", "1", "!Other")
	r.has(r.ok(r.Snapshot(t.Context(), r.call, "the table")), "1 | 2", "!Prices")
	r.has(r.ok(r.DOM(t.Context(), r.call, ".deep")), `<p class="deep">In the <b>shadow</b></p>`, "!Top")
}
