package page

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"testing"

	"github.com/chromedp/cdproto/emulation"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func TestOddDocuments(t *testing.T) {
	r := newRig(t)
	r.has(r.snapshot(), "shows nothing")
	r.serve("/part", "<button>Framed</button>")
	for i, each := range []struct{ mediaType, body, want string }{
		{"application/json", `{"name": "Ada"}`, `"name": "Ada"`},
		{"text/plain", "one\ntwo", "one\ntwo"},
		{"image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><a href="/x"><text y="20">Drawn</text></a></svg>`, `[link "Drawn"]`},
		{"text/html", `<frameset cols="*,*"><frame src=/part><frame></frameset>`, `[button "Framed"]`},
		{"text/html", `<p id=p></p><script>p.textContent = 'Half \ud83d pair \0 end'; console.log(p.textContent)</script>`, "pair end"},
		{"text/html", `<body><script>let at = document.body; for (let i = 0; i < 900; i++) at = at.appendChild(document.createElement('div')); at.append('Deep')</script>`, "Deep"},
		{"text/html", `<script>document.documentElement.remove()</script>`, "shows nothing"},
		{"text/html", `<meta http-equiv=Content-Security-Policy content="default-src 'none'; require-trusted-types-for 'script'"><meta name=color-scheme content=dark>Strict`, "Strict"},
		{"text/html", `<meta http-equiv=refresh content="0;url=/part">`, "Framed"},
	} {
		path := fmt.Sprint("/odd", i)
		r.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", each.mediaType)
			fmt.Fprint(w, each.body)
		})
		r.has(r.ok(r.Navigate(t.Context(), r.call, r.base+path)), each.want)
		r.ok(r.Read(t.Context(), r.call, ""))
	}
}

func TestDenseScreensAndPhones(t *testing.T) {
	options := browsertest.Options(t)
	options.Flags = append(options.Flags, "--force-device-scale-factor=2")
	r := rigWith(t, browsertest.Launch(t, options).Default(), Options{})
	r.serve("/frame", `<button onclick="this.textContent = 'Hit'">Framed</button>`)
	const html = `<p style="position:fixed;bottom:0;right:0">Bar</p><div style="height:3000px"></div><button style="margin-left:900px" onclick="did('far')">Far</button><iframe src=FAR/frame></iframe>
		<div id=red style="width:50px;height:40px;background:red"></div>`
	for _, head := range []string{"", "<!-- phone -->", `<meta name=viewport content="width=device-width, initial-scale=1">`} {
		if head != "" {
			chrome.Send(r.current.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 844, DeviceScaleFactor: 3, Mobile: true})
		}
		r.open(head + html)
		r.click("Far")
		r.did("far")
		r.has(r.click("Framed"), "Hit")
		r.has(r.snapshot(), "Bar")
		r.ok(r.Screenshot(t.Context(), r.call, "#red", false))
		picture, err := png.Decode(bytes.NewReader(r.last.Data))
		if err != nil {
			t.Fatal(err)
		}
		if red, green, _, _ := picture.At(picture.Bounds().Dx()/2, picture.Bounds().Dy()/2).RGBA(); red != 0xffff || green != 0 {
			t.Errorf("with %q, the picture is %v and not of the red box: %v", head, picture.Bounds(), picture.At(0, 0))
		}
	}
}

func TestWidgetsThatHideTheirInputs(t *testing.T) {
	r := newRig(t)
	r.has(r.open(`<div style="width:200px;height:20px"><input type=range id=v aria-label=Volume style="position:absolute;clip:rect(0,0,0,0)"></div>
		<h3>Story</h3><p><button>Bold</button></p><div id=story contenteditable style="height:80px"></div>
		<h3>Address</h3><p><label>Street <input id=street list=streets></label><datalist id=streets><option>High Street</datalist>
		<input name=trap style="position:absolute;left:-9999px"><button onclick="this.textContent = 'Copied!'; setTimeout(() => this.textContent = 'Copy', 2000)">Copy</button>
		<button onclick="this.textContent = 'Saving…'; setTimeout(() => this.textContent = 'Saved', 1200)">Save</button>`), `[slider "Volume"`, "!trap")
	r.fill("Volume", "20")
	r.fill("Story", "Once")
	r.fails(nil)(r.Type(t.Context(), r.call, "Address", "lost", Typing{}))
	r.choose("Street", "High Street")
	r.has(r.click("Save"), `~ [button "Saved"]`, "!Copy")
	r.has(r.click("Copy"), "Copied!")
	r.is("[v.value, story.innerText, street.value]", "20,Once,High Street")
}
