package browser

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/suggest"
)

// An action is one thing that browser_action does.
type action string

const (
	navigate    action = "navigate"
	snapshot    action = "snapshot"
	click       action = "click"
	doubleClick action = "double_click"
	rightClick  action = "right_click"
	tick        action = "check"
	untick      action = "uncheck"
	typeText    action = "type"
	choose      action = "select"
	press       action = "press"
	hover       action = "hover"
	drag        action = "drag"
	scroll      action = "scroll"
	wait        action = "wait"
	back        action = "back"
	forward     action = "forward"
	reload      action = "reload"
	listTabs    action = "tabs"
	newTab      action = "new_tab"
	closeTab    action = "close_tab"
	accept      action = "accept"
	dismiss     action = "dismiss"
	upload      action = "upload"
	download    action = "download"
	screenshot  action = "screenshot"
	printPDF    action = "pdf"
	read        action = "read"
	dom         action = "dom"
	evaluate    action = "evaluate"
	console     action = "console"
	requests    action = "network"
	closeAll    action = "close"
	signOut     action = "sign_out"
)

// actionWords gives each action the other names that models know it by, in lower case and without separators.
var actionWords = []struct {
	action action
	others string
}{
	{navigate, "goto go open visit load browse get openurl gotourl navigateto openpage launch start"},
	{snapshot, "look observe view outline state getstate find search elements getelements accessibility"},
	{click, "tap clickelement clicklink clickbutton clickon leftclick follow toggle"},
	{typeText, "fill input enter write typetext inputtext entertext fillin settext setvalue append appendtext"},
	{choose, "selectoption choose pick dropdown"},
	{press, "key keys presskey keypress sendkeys hotkey keyboard submit"},
	{hover, "mouseover mousemove moveto"},
	{scroll, "scrollto scrollintoview scrollpage scrolldown scrollup"},
	{wait, "waitfor sleep pause waitfortext waitforselector waitforelement"},
	{back, "goback navigateback"},
	{listTabs, "tab listtabs switchtab selecttab switch pages"},
	{upload, "uploadfile fileupload attach setinputfiles"},
	{download, "downloadfile"},
	{screenshot, "takescreenshot capture picture"},
	{printPDF, "print savepdf pdfsave printtopdf"},
	{read, "text gettext content getcontent extract extracttext extractcontent markdown readpage scrape"},
	{dom, "html gethtml source getdom"},
	{evaluate, "eval js javascript script execute executescript runscript evaluatejs executejs"},
	{console, "logs log consolemessages consolelogs consoleerrors errors"},
	{requests, "networkerrors networkrequests requests"},
	{accept, "ok confirm acceptdialog dialogaccept"},
	{dismiss, "cancel dismissdialog dialogdismiss"},
	{closeAll, "quit exit closebrowser"},
	{doubleClick, "dblclick"},
	{rightClick, "contextmenu"},
	{tick, "tick"},
	{untick, "untick"},
	{drag, "draganddrop dragto"},
	{forward, "goforward navigateforward"},
	{reload, "refresh"},
	{newTab, "opentab tabnew"},
	{closeTab, "tabclose closepage"},
	{signOut, "clearcookies"},
}

func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func findAction(name string) (action, error) {
	word := strings.TrimPrefix(squash(name), "browser")
	var all []string
	for _, row := range actionWords {
		if word == squash(string(row.action)) || slices.Contains(strings.Fields(row.others), word) {
			return row.action, nil
		}
		all = append(all, string(row.action))
	}
	if hint := suggest.Hint(name, all); hint != "" {
		return "", fmt.Errorf("there is no action %.40q%s", name, hint)
	}
	return "", fmt.Errorf("there is no action %.40q; use one of %s", name, strings.Join(all, ", "))
}

// acts reports whether the action may change something at a site.
func (a action) acts() bool {
	return slices.Contains([]action{click, doubleClick, rightClick, tick, untick, typeText, choose, press, drag, accept, dismiss, upload, download}, a)
}

// looks reports whether the action makes as much sense on a page that has just been loaded again.
func (a action) looks() bool {
	return slices.Contains([]action{snapshot, read, dom, screenshot, printPDF, evaluate, wait, listTabs, console, requests}, a)
}
