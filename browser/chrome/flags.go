package chrome

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/internal/netenv"
)

// quiet keeps Chrome from making requests of its own.
var quiet = []string{
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad", "--disable-crash-reporter",
	"--disable-client-side-phishing-detection", "--disable-domain-reliability", "--disable-field-trial-config", "--disable-default-apps",
	"--disable-component-extensions-with-background-pages", "--disable-extensions", "--metrics-recording-only", "--no-pings", "--no-service-autorun",
	"--disable-auto-reload", "--component-updater=url-source=" + nowhere,
}

// nowhere is for the services that no flag turns off. Chrome never connects to port 1.
const nowhere = "http://127.0.0.1:1/"

// steady keeps a page the same whether or not anyone looks at it, and keeps Chrome's own questions out of the way.
var steady = []string{
	"--no-first-run", "--no-default-browser-check", "--no-startup-window", "--disable-search-engine-choice-screen", "--hide-crash-restore-bubble",
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-back-forward-cache", "--disable-hang-monitor", "--disable-ipc-flooding-protection", "--disable-popup-blocking",
	"--disable-prompt-on-repost", "--allow-pre-commit-input", "--force-color-profile=srgb",
}

var disabledFeatures = []string{
	"AutofillServerCommunication", "CertificateTransparencyComponentUpdater", "DialMediaRouteProvider", "GlobalMediaControls", "HttpsUpgrades",
	"LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PaintHolding", "Prerender2", "Translate",
	// With it, each page of a site gets a new frame and compositor, which slows every navigation.
	"RenderDocument",
}

func flags(o Options, profile string) []string {
	all := slices.Concat(quiet, steady, []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-features=" + strings.Join(disabledFeatures, ","),
		fmt.Sprintf("--window-size=%d,%d", cmp.Or(o.Width, 1280), cmp.Or(o.Height, 800)),
	})
	if !o.Visible {
		// With no pointing device, pages would take it for a touch screen and drop their hover menus.
		all = append(all, "--headless", "--mute-audio", "--hide-scrollbars",
			"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	// A real profile keeps its account, and the keyring: Chrome drops the cookies that it cannot unlock.
	if o.Profile == "" {
		all = append(all, "--password-store=basic", "--use-mock-keychain", "--gaia-url="+nowhere)
	}
	// Chrome refuses to run its sandbox as root.
	if os.Geteuid() == 0 {
		all = append(all, "--no-sandbox")
	}
	return append(all, o.Flags...)
}

var (
	basicVariables = []string{
		"PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "FONTCONFIG_FILE", "FONTCONFIG_PATH",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
	}
	displayVariables = []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "PULSE_SERVER", "GTK_THEME", "GTK_IM_MODULE", "XMODIFIERS"}
)

func environ(o Options, profile string) []string {
	// Crash dumps hold pages, and would go to the folder of the owner's own browser.
	kept := []string{"BREAKPAD_DUMP_LOCATION=" + filepath.Join(profile, "Crash Reports")}
	for _, entry := range o.Environ {
		name, _, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if slices.Contains(basicVariables, upper) || strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_") ||
			netenv.Relevant(name) || (o.Visible || o.Profile != "") && slices.Contains(displayVariables, name) {
			kept = append(kept, entry)
		}
	}
	return kept
}
