//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/specimen"
)

func member(n int) (row, record string) {
	plan, active := []string{"Student", "Basic", "Family"}[n%3], []string{"no", "yes"}[n%2]
	return fmt.Sprintf("Ann %d,a%[1]d@example.org,%s,%s\n", n, plan, active), fmt.Sprintf(`record ["Ann %d", "a%[1]d@example.org", %q, %q]`, n, plan, active)
}

func TestDesktopMacroFromTheOwnersHandResumesAfterACrash(t *testing.T) {
	d := newOffice(t)
	form := d.show(specimen.Form)
	d.oa("/macro record member")
	d.clickByHand("Name")
	d.byHand("type", "Adx")
	d.byHand("key", "BackSpace", "a", "Tab")
	d.byHand("type", "ada@example.org")
	for _, target := range []string{"Plan", "Family", "Active", "Submit"} {
		d.clickByHand(target)
	}
	d.holds(d.oa("/macro stop"), `1. type Name field: "Ada"`, `3. type Plan drop-down: "Family"`, "5. click Submit")
	form.reacts(`record ["Ada", "ada@example.org", "Family", "yes"]`)

	d.byHand("getactivewindow", "windowmove", "40", "300")
	table, records := "Name,Email,Plan,Active\n", []string{}
	for n := range 6 {
		row, record := member(n)
		table, records = table+row, append(records, record)
	}
	d.write("members.csv", table)
	run := d.start("/macro run member --each members.csv")
	// The kill comes just after a row was submitted, before oa can know that it arrived.
	first, second := <-form.Lines, <-form.Lines
	d.kill(d.daemon())
	run.exits(1)
	again := d.start("/macro run member --each members.csv").wait()
	if first.Text != records[0] || second.Text != records[1] {
		t.Errorf("it began with %v and %v", first, second)
	}
	form.reacts(records[2:]...)
	if out := again.stdout.String() + again.stderr.String(); !strings.Contains(out, "6 done") {
		d.holds(out, "5 done, 0 failed, 1 unknown", "Row 2 (Ann 1) unknown")
	}
	d.oa("/macro mark member 2 done --each members.csv")
	d.holds(d.oa("/macro run member --each members.csv"), "Entered 0 rows now", "6 done")
	form.reacts()
}

func TestDesktopMacroFromTheAgentStopsAtWhatDoesNotVerify(t *testing.T) {
	d := newOffice(t)
	form := d.show(specimen.Form)
	d.oa("/macro record member")
	d.model.queue(call("desktop_type", "target", "Name", "text", "Ada"), call("desktop_type", "target", "Email", "text", "ada@example.org"),
		call("desktop_type", "target", "Plan", "text", "Basic"), call("desktop_click", "target", "Submit"))
	d.task("--allow", "desktop(members)", "enter Ada")
	d.oa("/macro stop")
	d.holds(d.oa("/macro run member"), "all 4 steps verified")
	ada := `record ["Ada", "ada@example.org", "Basic", "no"]`
	form.reacts(ada, ada)

	d.write("rows.csv", "Name;Email;Plan\n\"Bo\nBo\";bo@x;Basic\nCy;cy@x;Gold\nDi;none;Basic\nEd;ed@x;Basic\n")
	d.holds(d.start("/macro run member --each rows.csv").exits(1).stderr.String(), "1 done, 1 failed, 0 unknown, 2 to do", `has no entry "Gold"`)
	d.write("rows.csv", strings.Replace(d.read("rows.csv"), "Gold", "Family", 1))
	d.holds(d.start("/macro run member --each rows.csv").exits(1).stderr.String(), "2 done, 0 failed, 1 unknown, 1 to do", "was not emptied", "That is no address")
	form.reacts(`record ["Bo Bo", "bo@x", "Basic", "no"]`, `record ["Cy", "cy@x", "Family", "no"]`)
}

func TestDesktopMacroStoresNoPassword(t *testing.T) {
	d := newOffice(t)
	d.show(specimen.GTK)
	d.oa("/macro record login")
	d.clickByHand("Email")
	d.byHand("type", "ann\tswordfish\t")
	d.clickByHand("Passphrase")
	d.byHand("type", "marlin")
	d.holds(d.oa("/macro stop"), "A password was not stored")
	if found := append(filesWith(d.home, "swordfish"), filesWith(d.home, "marlin")...); found != nil {
		t.Errorf("the password is in %v", found)
	}
	d.holds(d.start("/macro run login").exits(1).stderr.String(), "PASSWORD, which is not set")
}
