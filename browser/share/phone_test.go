package share

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

// photograph draws a code as a terminal does, on a dark screen.
func photograph(code Code) image.Image {
	const cell, margin = 6, 30
	picture := image.NewGray(image.Rect(0, 0, code.Columns*cell+2*margin, code.Lines*2*cell+2*margin))
	for row, line := range strings.Split(ansi.Strip(code.Text), "\n") {
		for column, r := range []rune(line) {
			for y := range 2 * cell {
				for x := range cell {
					if r == ' ' || r == '▀' && y >= cell || r == '▄' && y < cell {
						picture.Set(margin+column*cell+x, margin+row*2*cell+y, color.White)
					}
				}
			}
		}
	}
	return picture
}

func TestCodeDecodesWithZBar(t *testing.T) {
	if _, err := exec.LookPath("zbarimg"); err != nil {
		t.Skip("needs zbarimg, of zbar-tools")
	}
	for _, text := range []string{"https://a.test/x", "shop://sign-in?t=A%2Fb&next=/basket#top", "http://192.168.1.7:3000/once?jwt=" + strings.Repeat("eyJhbGciOi.9_-", 40)} {
		code, err := Link{text: text}.Code()
		must(t, err)
		var picture bytes.Buffer
		must(t, png.Encode(&picture, photograph(code)))
		path := filepath.Join(t.TempDir(), "code.png")
		must(t, os.WriteFile(path, picture.Bytes(), 0o600))
		if read, err := exec.Command("zbarimg", "--quiet", "--raw", "--nodbus", path).Output(); err != nil || string(read) != text+"\n" {
			t.Errorf("read %q, %v; want %q", read, err, text)
		}
	}
	_, err := Link{text: "https://a.test/" + strings.Repeat("x", 4000)}.Code()
	fails(t, err, "too long for a QR code")
}

func TestLinkIsFoundAmongBanners(t *testing.T) {
	const want = "https://shop.test/in?t=1&u=2"
	for _, output := range []string{
		want, "> shop@1.0 phone\r\n> node link.js --base http://localhost\r\n\r\n" + want + "\r\nnpm notice see https://npm.test/changes\r\n",
		"Open \x1b[32m" + want + "\x1b[0m", `{"link":"` + want + `"}`,
		"{ url: '" + want + "', ttl: 60 }", "Sign in (" + want + ").",
	} {
		if link, _ := lastLink(output); link.text != want {
			t.Errorf("%q gives %q", output, link.text)
		}
	}
}

func TestOnlyThePhoneCommandIsGivenThePage(t *testing.T) {
	c := callerWith(t, Identity{URL: "https://shop.test/", Prepare: `echo "$OA_START_URL" > start; ` + prepares, Phone: `echo "$OA_START_URL"`})
	handoff, err := NewHandoff(c, "admin", "/basket")
	must(t, err)
	link, err := handoff.Link(t.Context(), shell(t), false)
	must(t, err)
	if start, _ := os.ReadFile(filepath.Join(c.Project.Root, "start")); string(start) != "https://shop.test/\n" || link.text != "https://shop.test/basket" {
		t.Errorf("prepared at %q, for the link %q", start, link.text)
	}
}

func TestLinkToThisMachineIsWarnedOf(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost:3000": true, "App.Localhost": true, "127.0.0.2": true, "[::1]:80": true, "0.0.0.0:8000": true,
		"192.168.1.7:3000": false, "localhost.shop.test": false,
	} {
		link, _ := lastLink("http://" + host + "/in?t=onetimetoken")
		if warning := link.Warning(); (warning != "") != want || strings.Contains(warning, "onetimetoken") {
			t.Errorf("%s: %q", host, warning)
		}
	}
}

func TestNoFailureShowsTheLink(t *testing.T) {
	const prints = `echo https://shop.test/in/onetimetoken`
	for _, c := range []struct{ phone, notifier, want string }{
		{prints + "; " + prints + " >&2; echo token onetimetoken was not stored >&2; exit 1", "true", "was not stored"},
		{"echo shop:///in/onetimetoken; echo onetimetoken was not stored >&2; exit 1", "true", "was not stored"},
		{"echo onetimetoken", "true", "printed no link"},
		{prints, `read link; echo "cannot send $link or ${link##*/}"; exit 1`, "cannot send"},
	} {
		handoff, err := NewHandoff(callerWith(t, Identity{Phone: c.phone}, "OA_BROWSER_NOTIFIER="+c.notifier), "admin", "")
		must(t, err)
		link, err := handoff.Link(t.Context(), shell(t), false)
		if err == nil {
			err = handoff.Notify(t.Context(), shell(t), link)
		}
		if fails(t, err, c.want); strings.Contains(fmt.Sprintf("%v %+v", err, link), "onetimetoken") {
			t.Errorf("the link shows: %v", err)
		}
	}
}
