//go:build linux

package e2e

import (
	"encoding/base64"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/oa/oa/desktop"
	"github.com/oa/oa/desktop/desktoptest"
	"github.com/oa/oa/desktop/specimen"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestDesktopClicksWhatIsNamedAndNothingElse(t *testing.T) {
	d := newOfficeWith(t, desktoptest.Options{Scale: 2}, modelserver.Config{})
	gtk := d.show(specimen.GTK)
	if reply := d.click("the Save button"); reply.Data.Via != "accessibility" || !*reply.Data.Changed {
		t.Errorf("%+v", reply)
	} else {
		d.holds(reply.Output, `"Ready" now reads "Invoice stored"`)
	}
	d.holds(d.click("preferences").Output, "Nothing changed")
	gtk.reacts("hit Save", "hit Settings")

	if several := d.refuses("desktop_click", `{"target":"Delete"}`, "3 controls match", "2. ", "next to Toner"); len(several.Data.Matches) != 3 {
		t.Errorf("%+v", several.Data)
	}
	d.refuses("desktop_click", `{"target":"Delete","index":4}`, "no match number 4")
	d.refuses("desktop_click", `{"target":"Send reminder"}`, "is disabled")
	d.refuses("desktop_click", `{"target":"Taxes"}`, `hidden in the "Reports" menu`)
	d.refuses("desktop_click", `{"target":"Purge"}`)
	d.refuses("desktop_click", `{"target":"Delete in the row of Stapels"}`, `nothing is called "Stapels"`)
	d.refuses("desktop_wait", `{"target":"Send reminder","gone":true,"timeout":0.1}`, "still there")
	dry := d.does("desktop_click", `{"target":"Cancel","dry_run":true}`).Data
	if _, info, err := picture.Load(dry.Picture); err != nil || info.Width != 2560 {
		t.Errorf("the marked picture: %+v, %v", info, err)
	}
	gtk.reacts()

	d.does("desktop_click", `{"target":"Delete","index":3}`)
	d.holds(d.click("Reports").Output, `menu item "Taxes"`)
	d.click("Taxes")
	d.click("Ledger")
	// The open menu must not swallow this one.
	d.click("Cancel")
	gtk.reacts("hit Delete Staples", "hit Reports", "hit Taxes", "hit Ledger", "hit Cancel")
}

func TestDesktopLeavesWhatIsCovered(t *testing.T) {
	d := newOffice(t)
	gtk := d.show(specimen.GTK)
	d.show(specimen.Qt)
	d.does("desktop_window", `{"action":"move","name":"Jukebox","x":0,"y":0,"width":1200,"height":780}`)
	d.refuses("desktop_click", `{"target":"Include tax"}`, `covered by "Jukebox"`)
	gtk.reacts()
	d.does("desktop_window", `{"action":"focus","name":"Invoices"}`)
	d.holds(d.click("Include tax").Output, "is now checked")
	gtk.reacts("hit Include tax")
}

func TestDesktopTypesAndChoosesInEveryToolkit(t *testing.T) {
	for kind, c := range map[specimen.Kind]struct{ field, list, entry string }{
		specimen.GTK: {"Email", "Currency", "Yen"}, specimen.Qt: {"Album", "Genre", "Style 30"}, specimen.Chromium: {"First name", "Country", "Norway"},
	} {
		t.Run(string(kind), func(t *testing.T) {
			d := newOffice(t)
			d.x.MustOutput(t, "setxkbmap", "ru")
			s := d.show(kind)
			d.does("desktop_wait", `{"target":%q,"timeout":60}`, c.field)
			d.does("desktop_type", `{"target":%q,"text":"old"}`, c.field)
			d.does("desktop_type", `{"target":%q,"text":"Żółć 東京","replace":true}`, c.field)
			d.holds(d.does("desktop_type", `{"text":" ñ"}`).Output, `it holds "Żółć 東京 ñ"`)
			d.does("desktop_type", `{"target":%q,"text":%q}`, c.list, c.entry)
			s.reacts("hit "+c.field, "hit "+c.list, "chose "+c.entry)
			d.refuses("desktop_type", fmt.Sprintf(`{"target":%q,"text":"Atlantis"}`, c.list), "has no entry", c.entry)

			outline := d.start("tool", "--json", "desktop_describe").exits(0).stdout.String()
			if d.holds(outline, "Żółć 東京 ñ"); strings.Contains(outline, "hunter2") || strings.Contains(outline, "8421") || strings.Contains(outline, "•") {
				t.Errorf("a password was read: %s", outline)
			}
		})
	}
}

func TestDesktopPageHidesWhatLiesUnderAnOverlayOrBelowTheFold(t *testing.T) {
	d := newOffice(t)
	page := d.show(specimen.Chromium)
	d.does("desktop_wait", `{"target":"Place order","timeout":60}`)
	d.refuses("desktop_click", `{"target":"Close account"}`, "covered by another part of the page")
	d.refuses("desktop_click", `{"target":"Imprint"}`, "scroll to it")
	d.does("desktop_scroll", `{"amount":60}`)
	d.does("desktop_wait", `{"target":"Imprint"}`)
	d.click("Imprint")
	page.reacts("hit Imprint")
}

func TestDesktopWorksFromPixelsWhereThereIsNoTree(t *testing.T) {
	d := newOffice(t, "tesseract")
	tk := d.show(specimen.Tk)
	if reply := d.does("desktop_type", `{"target":"the field next to Guest","text":"Maria Lund"}`); reply.Data.Via != "ocr" {
		t.Errorf("%+v", reply)
	}
	d.does("desktop_type", `{"target":"Room","text":"Suite"}`)
	d.does("desktop_type", `{"target":"Floor","text":"Middle"}`)
	d.holds(d.click("Parking").Output, "is now checked")
	d.refuses("desktop_click", `{"target":"Upgrade"}`, "What is there", "Check rates")
	d.refuses("desktop_click", `{"target":"Refund"}`, "is disabled")
	d.click("Book")
	tk.reacts("hit Guest", "hit Room", "hit Floor", "hit Parking", "hit Book", "booked|Maria Lund|Suite|Middle|True")
}

const accented = "Voilà : déjà l’été à Tromsø, ¿señor?"

func TestDesktopAgentSavesASentenceThroughTheDialog(t *testing.T) {
	d := newOffice(t, "mousepad")
	d.model.queue(
		call("desktop_window", "action", "launch", "name", "mousepad"),
		call("desktop_type", "text", accented),
		call("desktop_click", "target", "File"),
		call("desktop_click", "target", "Save As"),
		call("desktop_wait", "window", "Save As"),
		modelserver.Call("desktop_type", fmt.Sprintf(`{"target":"Name","text":%q,"replace":true}`, d.path("note.txt"))),
		call("desktop_click", "target", "the Save button"),
	)
	term := d.onTerminal("open the editor and write a note there").answer("y").shows(lastWord).exits(0)
	d.await("the file", func() bool { return d.read("note.txt") != "" })
	if got := d.read("note.txt"); got != accented {
		t.Errorf("the file holds %q:\n%s", got, &term.stdout)
	}
	if first := string(d.model.Requests()[0].Body); strings.Count(term.stdout.String(), "[N]o") != 1 || !strings.Contains(first, "desktop_click") {
		t.Errorf("it did not ask just once, or the tools were not declared:\n%s", &term.stdout)
	}
	d.oa("shutdown")
	d.holds(d.does("desktop_window", "{}").Output, "note.txt")
	d.does("desktop_window", `{"action":"close","name":"mousepad"}`)
}

func TestDesktopWeakModelFollowsStepsThatAreSpelledOut(t *testing.T) {
	d := newOfficeWith(t, desktoptest.Options{}, modelserver.Config{NoTools: true, Parameters: 1.7e9}, "mousepad")
	d.oa("config", "set", "toolCalls", "guided")
	d.task("--allow", "desktop(mousepad)", `Open mousepad, type "`+accented+`" and save it as note.txt`)
	if got := d.read("note.txt"); got != accented {
		t.Errorf("the file holds %q", got)
	}
}

func TestDesktopAsksForEachProgramAndAlwaysInATerminal(t *testing.T) {
	d := newOffice(t, "xterm")
	gtk := d.show(specimen.GTK)
	d.model.queue(call("desktop_click", "target", "Paid"))
	d.holds(d.task("tick it")[0].output, "--allow 'desktop(invoices)'")
	gtk.reacts()

	d.x.MustRun(t, "xterm", "-e", "sh", "-c", "cat > "+d.path("typed"))
	d.does("desktop_wait", `{"window":"xterm"}`)
	d.does("desktop_window", `{"action":"focus","name":"xterm"}`)
	d.model.queue(call("desktop_type", "text", "no\n"), call("desktop_key", "keys", "enter"), call("desktop_window", "action", "launch", "name", "touch made"))
	for _, r := range d.task("--allow", "desktop", "type it") {
		if r.ok {
			t.Errorf("with no one to ask: %s", r.output)
		}
	}

	d.model.queue(call("desktop_type", "text", "yes\n"))
	term := d.onTerminal("type it").question()
	d.refuses("desktop_key", `{"keys":"y"}`, "an approval is waiting")
	// The owner goes to another window to answer.
	d.byHand("search", "--onlyvisible", "--name", "Invoices", "windowactivate", "--sync")
	_, err := term.keys.WriteString("y\n")
	d.must(err)
	term.shows(lastWord).exits(0)
	d.await("the line", func() bool { return d.read("typed") != "" })
	if got := d.read("typed"); got != "yes\n" || d.exists("made") {
		t.Errorf("the terminal got %q", got)
	}
}

func TestDesktopLetsGoWhenTheOwnerTakesOver(t *testing.T) {
	d := newOffice(t)
	gtk := d.show(specimen.GTK)
	slowly := modelserver.Call("desktop_click", `{"target":"Cancel","delay_ms":60000}`)
	d.model.queue(call("desktop_click", "target", "Paid"), slowly, call("desktop_click", "target", "Save"))
	task := d.start("--json", "--allow", "desktop", "go").shows("delay_ms")
	d.byHand("mousemove_relative", "40", "40")
	if out := task.exits(0).stdout.String(); strings.Count(out, "the owner moved the mouse") != 2 {
		t.Errorf("it went on:\n%s", out)
	}
	gtk.reacts("hit Paid")

	d.model.queue(call("desktop_click", "target", "Paid"), slowly)
	task = d.start("--json", "--allow", "desktop", "go").shows("delay_ms")
	d.byHand("key", "ctrl+alt+space")
	if done := task.wait().done(); done.Status != "stopped" {
		t.Errorf("after the stop key: %+v", done)
	}
	gtk.reacts("hit Paid")
}

func TestDesktopDoesNotTypeIntoAWindowThatStoleTheFocus(t *testing.T) {
	d := newOffice(t)
	d.show(specimen.Form)
	d.show(specimen.GTK)
	d.model.queue(call("desktop_click", "target", "Passphrase"), shell("until [ -e stolen ]; do sleep 0.05; done"), call("desktop_type", "text", "open sesame"))
	task := d.start("--json", "--allow", "desktop", "go").shows("stolen")
	d.byHand("search", "--onlyvisible", "--name", "Members", "windowactivate", "--sync")
	d.write("stolen", "")
	d.holds(task.exits(0).stdout.String(), "the focus has moved to")
	if outline := d.does("desktop_describe", "{}").Output; strings.Contains(outline, "sesame") {
		t.Error(outline)
	}
}

func TestDesktopKeepsPrivateProgramsOutOfSight(t *testing.T) {
	d := newOffice(t)
	gtk := d.show(specimen.GTK)
	at := d.does("desktop_click", `{"target":"Email","dry_run":true}`).Data
	d.oa("config", "set", "desktop.private", "Invoices")
	if outline := d.does("desktop_describe", "{}").Output; strings.Contains(outline, "Email") || strings.Contains(outline, `"Invoices"`) {
		t.Error(outline)
	}
	shot := decode[struct{ Data desktop.Pictured }](d.world, d.oa("tool", "--json", "screenshot")).Data
	img, _, err := picture.Load(shot.Path)
	if d.must(err); img.RGBAAt(*at.X, *at.Y) != (color.RGBA{0x80, 0x80, 0x80, 0xff}) {
		t.Errorf("its field shows as %v", img.RGBAAt(*at.X, *at.Y))
	}
	d.refuses("desktop_click", `{"target":"Save"}`)
	d.refuses("desktop_click", fmt.Sprintf(`{"target":"%d,%d"}`, *at.X, *at.Y), "private")
	d.refuses("desktop_type", `{"text":"x"}`, "desktop.private")
	gtk.reacts()
}

func TestDesktopGivesALockedScreenNoInput(t *testing.T) {
	d := newOffice(t, "i3lock")
	gtk := d.show(specimen.GTK)
	d.x.MustRun(t, "i3lock", "--nofork")
	d.await("the lock", func() bool { return !d.tool("screenshot", "{}").OK })
	for name, args := range map[string]string{"screenshot": "{}", "desktop_click": `{"target":"Save"}`, "desktop_type": `{"text":"x"}`, "desktop_key": `{"keys":"enter"}`} {
		d.refuses(name, args, "the screen is locked")
	}
	gtk.reacts()
}

func TestF17DesktopClickInAShrunkScreenshotLands(t *testing.T) {
	d := newOfficeWith(t, desktoptest.Options{Width: 2880, Height: 1800, Scale: 2}, modelserver.Config{API: modelserver.LlamaCpp, Vision: true})
	gtk := d.show(specimen.GTK)
	at := d.does("desktop_click", `{"target":"Cancel","dry_run":true}`).Data
	inPicture := fmt.Sprintf("%d,%d", *at.X*1280/2880, *at.Y*800/1800)
	d.model.queue(call("screenshot"), call("desktop_click", "target", inPicture), call("desktop_click", "target", "1300,10"),
		modelserver.Call("desktop_window", `{"action":"move","x":300,"y":200}`), call("desktop_click", "target", inPicture))
	results := d.task("--allow", "desktop", "look and click")
	gtk.reacts("hit Cancel")
	d.holds(results[2].output, "outside the picture")
	d.holds(results[4].output, "take a new one")

	var sizes []image.Point
	for _, m := range d.model.last().Messages {
		for _, address := range m.Images {
			data, _ := base64.StdEncoding.DecodeString(address[strings.Index(address, ",")+1:])
			_, info, _ := picture.Decode(data)
			sizes = append(sizes, image.Pt(info.Width, info.Height))
		}
	}
	if fmt.Sprint(sizes) != "[(1280,800)]" {
		t.Errorf("the model was shown %v", sizes)
	}
}

func TestF18DesktopNeverFallsBackFromWaylandToX(t *testing.T) {
	d := newOffice(t)
	d.show(specimen.GTK)
	d.holds(d.start("doctor").wait().stdout.String(), "X11: took a 1280×800 picture")
	d.setenv("WAYLAND_DISPLAY=wayland-9")
	d.refuses("screenshot", "{}", "wayland-9")
	d.holds(d.start("doctor").exits(1).stdout.String(), "wayland-9")
}

func TestWithNoDisplayTheRepairIsNamed(t *testing.T) {
	w := newWorld(t)
	w.refuses("screenshot", "{}", "neither DISPLAY nor WAYLAND_DISPLAY is set", "DISPLAY=:0")
}

func TestDesktopClipboardAndNumbersAndSlashCommands(t *testing.T) {
	d := newOffice(t, "xclip")
	gtk := d.show(specimen.GTK)
	d.does("clipboard", `{"text":"née"}`)
	if got := d.x.MustOutput(t, "xclip", "-o", "-selection", "clipboard"); got != "née" {
		t.Errorf("another program pastes %q", got)
	}
	outline := d.does("desktop_describe", "{}").Output
	line, _, _ := strings.Cut(outline, ` field "Email"`)
	d.does("desktop_window", `{"action":"move","x":20,"y":30}`)
	d.click(line[strings.LastIndex(line, "#"):])
	d.oa("/press control v")
	d.oa(`/type " Roy"`)
	d.oa("/press ctrl+a ctrl+c")
	d.holds(d.does("clipboard", "{}").Output, "née Roy")
	d.oa("/press the Cancel button")
	gtk.reacts("hit Email", "hit Cancel")
}

func TestDesktopByVoiceNeedsNoModel(t *testing.T) {
	p := newParlour(t)
	d := p.withDesktop(desktoptest.Options{}, "xterm")
	p.setenv(p.sound.Environ()...)
	gtk := d.show(specimen.GTK)
	p.converses()
	p.says("Click the second delete button.")
	gtk.reacts("hit Delete Toner")
	p.says("Click the field next to email.")
	gtk.reacts("hit Email")
	p.says("Start dictating.")
	p.await("dictation", func() bool { return strings.Contains(p.oa("status"), "dictating") })
	p.says("Good morning to all of you.")
	p.await("the words", func() bool {
		return strings.Contains(strings.ToLower(p.does("desktop_describe", "{}").Output), "good morning")
	})

	d.x.MustRun(t, "xterm", "-e", "sh", "-c", "cat > "+d.path("typed"))
	d.does("desktop_wait", `{"window":"xterm"}`)
	d.does("desktop_window", `{"action":"focus","name":"xterm"}`)
	p.says("Remove all of my files.")
	p.hearsUpTo("command")
	for _, request := range p.model.Requests() {
		if body := strings.ToLower(string(request.Body)); strings.Contains(body, "second delete button.") || strings.Contains(body, "good morning") {
			t.Errorf("the model was sent %s", request.Last().Text)
		}
	}
}

func TestDesktopSeesThroughWhatGTK4SaysBadly(t *testing.T) {
	for _, scale := range []int{1, 2} {
		t.Run(fmt.Sprint("scale ", scale), func(t *testing.T) {
			d := newOfficeWith(t, desktoptest.Options{Scale: scale}, modelserver.Config{}, "tesseract")
			gtk := d.show(specimen.GTK4)
			d.does("desktop_wait", `{"target":"Apply"}`)
			if reply := d.click("the Guests switch"); reply.Data.Via != "accessibility" {
				t.Errorf("%+v", reply)
			}
			d.click("Danger")
			d.refuses("desktop_click", `{"target":"Apply"}`, "hidden")
			d.does("desktop_type", `{"target":"Band","text":"Wide"}`)
			d.does("desktop_type", `{"target":"Power","text":"75"}`)
			gtk.reacts("hit Guests", "chose Wide", "power 75")
			said := d.does("desktop_type", `{"target":"Network","text":"Attic"}`).Output + d.does("desktop_type", `{"target":"Key","text":"swordfish"}`).Output
			said += d.does("desktop_describe", "{}").Output
			d.does("desktop_key", `{"keys":"ctrl+a"}`)
			said += d.does("desktop_describe", "{}").Output
			if d.holds(said, `it holds "Attic"`, `field "Network" = "Attic"`); strings.Contains(said, "swordfish") || strings.Contains(said, "Gtk") {
				t.Error(said)
			}
		})
	}
}
