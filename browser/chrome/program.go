package chrome

import "github.com/oa/oa/internal/install"

// Program is Chrome, or another browser made from Chromium, for install to find or fetch.
func Program() install.Program {
	return install.Program{
		Name: "chromium",
		Commands: []string{
			"google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome", "Google Chrome", "Chromium",
			"microsoft-edge", "msedge", "Microsoft Edge", "brave-browser", "Brave Browser",
		},
		Dirs: []string{
			"/opt/google/chrome", "/snap/bin",
			"/Applications/Google Chrome.app/Contents/MacOS", "$HOME/Applications/Google Chrome.app/Contents/MacOS",
			"/Applications/Chromium.app/Contents/MacOS", "/Applications/Microsoft Edge.app/Contents/MacOS", "/Applications/Brave Browser.app/Contents/MacOS",
			"$ProgramFiles/Google/Chrome/Application", "$LOCALAPPDATA/Google/Chrome/Application",
			"$SystemDrive/Program Files (x86)/Google/Chrome/Application", "$SystemDrive/Program Files (x86)/Microsoft/Edge/Application",
		},
		Size: 100 << 20,
		Apt:  "chromium", Dnf: "chromium", Pacman: "chromium", Brew: "google-chrome", Winget: "Google.Chrome",
	}
}
