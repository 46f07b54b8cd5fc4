// Package webtest uses the dashboard in a real Chromium, with the mouse and the keyboard as a person does.
package webtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

// A Page is a tab in a browser of its own.
type Page struct {
	t   *testing.T
	Tab *chrome.Session

	mu     sync.Mutex
	faults []string
}

// Open shows an address. The test is skipped where there is no Chromium.
func Open(t *testing.T, address string) *Page {
	t.Helper()
	tab, err := browsertest.Launch(t, browsertest.Options(t)).Default().NewTab(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p := &Page{t: t, Tab: tab}
	for _, event := range []string{"Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening"} {
		events, stop := tab.Subscribe(event)
		t.Cleanup(stop)
		go func() {
			for e := range events {
				p.mu.Lock()
				p.faults = append(p.faults, string(e))
				p.mu.Unlock()
			}
		}()
		domain, _, _ := strings.Cut(event, ".")
		p.Send(domain+".enable", `{}`)
	}
	p.Go(address)
	return p
}

// Faults returns the exceptions, dialogs, refusals of the content policy and failed requests so far.
func (p *Page) Faults() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.faults
}

// Send sends a command of the DevTools protocol, with its parameters as JSON.
func (p *Page) Send(method, params string) (result json.RawMessage) {
	p.t.Helper()
	if err := p.Tab.Call(p.t.Context(), method, json.RawMessage(params), &result); err != nil {
		p.t.Fatal(method, err)
	}
	return result
}

// Quote makes a string of JSON, and so of JavaScript.
func Quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// Go goes to an address.
func (p *Page) Go(address string) { p.Send("Page.navigate", `{"url":`+Quote(address)+`}`) }

// Size gives the page a viewport, and light or dark as its scheme.
func (p *Page) Size(width, height int, scheme string) {
	p.Send("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":%d,"deviceScaleFactor":1,"mobile":false}`, width, height))
	p.Send("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":`+Quote(scheme)+`}]}`)
}

// Eval returns an expression's value as text, or "" if it throws or the page is changing.
func (p *Page) Eval(expression string) string {
	var answer struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}
	params := json.RawMessage(`{"expression":` + Quote("String("+expression+")") + `}`)
	if p.Tab.Call(p.t.Context(), "Runtime.evaluate", params, &answer) != nil {
		return ""
	}
	return answer.Result.Value
}

// Until waits for an expression to be true.
func (p *Page) Until(expression string) {
	p.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); p.Eval("!!("+expression+")") != "true"; time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\nfaults: %q\nthe page:\n%s", expression, p.Faults(), p.Eval("document.body.innerText"))
		}
	}
}

// Shows waits for texts to be in sight.
func (p *Page) Shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.Until("document.body.innerText.includes(" + Quote(text) + ")")
	}
}

// Click presses the first control in sight whose text begins with label, once it takes a click.
func (p *Page) Click(label string) {
	p.t.Helper()
	p.Until(`(() => {
		const e = [...document.querySelectorAll("button, a, summary")].find((e) => e.checkVisibility() && !e.disabled && e.innerText.trim().startsWith(` + Quote(label) + `));
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		window.aim = '"x":' + x + ',"y":' + y;
		return e.contains(document.elementFromPoint(x, y));
	})()`)
	at := p.Eval("window.aim")
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		p.Send("Input.dispatchMouseEvent", `{"type":"`+kind+`","button":"left","clickCount":1,`+at+`}`)
	}
}

// Type types into the first field in sight that a selector names.
func (p *Page) Type(selector, text string) {
	p.t.Helper()
	p.Until(`([...document.querySelectorAll(` + Quote(selector) + `)].find((e) => e.checkVisibility()).focus(), true)`)
	p.Send("Input.insertText", `{"text":`+Quote(text)+`}`)
}

// Enter presses that key.
func (p *Page) Enter() {
	for _, kind := range []string{"keyDown", "keyUp"} {
		p.Send("Input.dispatchKeyEvent", `{"type":"`+kind+`","key":"Enter","text":"\r","windowsVirtualKeyCode":13}`)
	}
}
