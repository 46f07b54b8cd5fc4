//go:build linux

package wayland

import (
	_ "embed"
	"net/url"
	"strings"
	"testing"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/desktop/wayland/swaytest"
)

//go:embed testdata/probe_qt.py
var qtScript string

// manyCharacters are all of ASCII, and more others than one keymap holds.
func manyCharacters() string {
	var text strings.Builder
	for _, span := range [][2]rune{{' ', '~'}, {'À', 'ÿ'}, {'А', 'я'}, {'一', '一' + 60}} {
		for r := span[0]; r <= span[1]; r++ {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func TestDesktopTypesIntoGTK(t *testing.T) {
	_, d, p := startSway(t, swaytest.Options{})
	check(t, d.Type(t.Context(), manyCharacters()+"\r\n"))
	press(t, d, "é backspace A ß")
	wantText(t, d, p.Program, manyCharacters()+"\nAß")
	mustFail(t, d.Type(t.Context(), "a\x1b"), "control character")
}

func TestDesktopTypesIntoQt(t *testing.T) {
	needPython(t, "import PyQt5.QtWidgets, glob; assert glob.glob('/usr/lib*/**/qt5/plugins/platforms/libqwayland*')", "python3-pyqt5 with qtwayland5")
	s := swaytest.Start(t, swaytest.Options{})
	d, p := open(t, s.Environ()), s.Run(python, "-c", qtScript)
	p.Await("focused")
	check(t, d.Type(t.Context(), "replaced"))
	press(t, d, "ctrl+shift+k ctrl+a")
	p.Await("shortcut")
	check(t, d.Type(t.Context(), sentence+manyCharacters()))
	wantText(t, d, p, sentence+manyCharacters())
}

func TestDesktopTypesIntoChromium(t *testing.T) {
	const page = `<meta charset=utf-8><textarea autofocus onfocus="document.title='ready'" oninput="document.title='['+this.value+']'"></textarea>`
	s := swaytest.Start(t, swaytest.Options{})
	d := open(t, s.Environ())
	s.Run("chromium", "--ozone-platform=wayland", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--password-store=basic", "--user-data-dir="+s.Bus.Dir+"/chromium", "--app=data:text/html,"+url.PathEscape(page))
	awaitWindow(t, d, "ready", focused)
	check(t, d.Type(t.Context(), "replaced"))
	press(t, d, "ctrl+a")
	text := "Déjà 🙂" + manyCharacters()
	check(t, d.Type(t.Context(), text))
	awaitWindow(t, d, "["+text+"]", func(screen.Window) bool { return true })
}
