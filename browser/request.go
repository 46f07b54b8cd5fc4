package browser

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
)

// A request is a call of browser_action. Access reads it once, so that what runs is what the gate saw.
type request struct {
	Action  string  `json:"action,omitempty" alias:"command,cmd,op,operation,method,type" desc:"navigate, snapshot, click, type, select, press, hover, scroll, wait, back, tabs, upload, download, screenshot, pdf, read, dom, evaluate, console, close"`
	URL     string  `json:"url,omitempty" alias:"address,href,site,website"`
	Target  string  `json:"target,omitempty" alias:"ref,selector,element,locator,label,field,name,id,index,tab,css,xpath,from" desc:"A reference such as e5, words on the page, or CSS"`
	Text    string  `json:"text,omitempty" alias:"value,values,input,content,key,keys,option,direction,script,code,expression,function,js,query,find,search,to,full_page" desc:"Text to type or find, option, key, direction or script"`
	Submit  bool    `json:"submit,omitempty" alias:"enter,press_enter" desc:"Press Enter after typing"`
	Append  bool    `json:"append,omitempty" alias:"keep"`
	Path    string  `json:"path,omitempty" alias:"paths,files,output,save_as,save_path" desc:"File to upload or save"`
	Page    int     `json:"page,omitempty" alias:"part"`
	Seconds float64 `json:"seconds,omitempty" alias:"timeout,time,duration,ms,timeout_ms"`

	// hasText tells an empty Text from none.
	hasText bool
	do      action
	// to is nil if the call names no address. Its file is resolved.
	to *address
	// uploads are resolved. A file is saved in folder, under name if that is known.
	uploads      []string
	folder, name string
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *request) UnmarshalJSON(data []byte) error {
	type plain request
	var given struct {
		Text *string `json:"text"`
	}
	err := cmp.Or(json.Unmarshal(data, (*plain)(r)), json.Unmarshal(data, &given))
	r.hasText = given.Text != nil
	return err
}

// Access implements tool.Accessor.
func (r *request) Access(env *tool.Env) (access tool.Access, err error) {
	if err := r.interpret(); err != nil {
		return access, err
	}
	if r.URL != "" || r.do == navigate {
		if access, err = r.aim(env); err != nil {
			return access, err
		}
	}
	access.Acts = r.do.acts()
	var files tool.Access
	switch r.do {
	case upload:
		files, err = r.findUploads(env)
	case download, printPDF, screenshot:
		files, err = r.findRoom(env)
	default:
	}
	access.Reads, access.Writes = append(access.Reads, files.Reads...), files.Writes
	return access, err
}

// interpret finds the action, and moves what a model put in the wrong argument.
func (r *request) interpret() (err error) {
	switch {
	case r.Action != "":
		if r.do, err = findAction(r.Action); err != nil {
			return err
		}
	case r.Target+r.Text+r.Path != "":
		return fmt.Errorf(`say what to do: call browser_action with an "action", such as {"action":%s}`, r.likelyCall())
	case r.URL != "":
		r.do = navigate
	default:
		r.do = snapshot
	}
	switch word := squash(r.Action); {
	case strings.HasSuffix(word, "scrollup"):
		r.Text = "up " + r.Text
	case strings.HasSuffix(word, "scrolldown"):
		r.Text = "down " + r.Text
	case strings.HasPrefix(word, "append"):
		r.Append = true
	case word == "submit":
		if r.Text = "Enter"; r.Target != "" {
			r.Text = ""
			r.do = click
		}
	case r.do == listTabs:
		r.interpretTabs()
	case r.do == closeAll && r.Target != "" && !slices.Contains([]string{"browser", "all"}, squash(r.Target)):
		r.do = closeTab
	}
	switch r.do {
	case navigate, newTab:
		r.URL, r.Target, r.Text = cmp.Or(r.URL, r.Target, r.Text, r.Path), "", ""
	case click, doubleClick, rightClick, hover, tick, untick, closeTab, listTabs:
		r.Target, r.Text = cmp.Or(r.Target, r.Text), ""
	case typeText:
		if r.Text == "" && !r.hasText {
			return errors.New(`give what to type as text, as in {"action":"type","target":"e5","text":"WORDS"}; "text":"" empties the field`)
		}
	case press, evaluate:
		if r.Text == "" {
			r.Target, r.Text = "", r.Target
		}
	case scroll:
		if r.Text == "" && slices.Contains([]string{"up", "down", "left", "right", "top", "bottom"}, strings.ToLower(r.Target)) {
			r.Target, r.Text = "", r.Target
		}
	case download:
		if r.URL == "" && regexp.MustCompile(`^https?://\S+$`).MatchString(r.Target) {
			r.URL, r.Target = r.Target, ""
		}
	case closeAll, signOut, back, forward, reload:
		r.URL = ""
	default:
	}
	return nil
}

// likelyCall is the rest of an example for a call that names no action, as one to another harness's browser_click does not.
func (r *request) likelyCall() string {
	switch {
	case r.Path != "":
		return `"upload","path":"FILE"`
	case r.Target == "":
		return `"press","text":"Enter"`
	case r.Text == "":
		return `"click","target":"e5"`
	}
	return `"type","target":"e5","text":"WORDS"`
}

// interpretTabs reads "close 2" or "new" as the action that it is.
func (r *request) interpretTabs() {
	verb, which, _ := strings.Cut(strings.TrimSpace(cmp.Or(r.Text, r.Target)), " ")
	if r.Text != "" {
		which = cmp.Or(which, r.Target)
	}
	switch verb = strings.ToLower(verb); {
	case r.URL != "" && r.Target == "" && r.Text == "", (verb == "new" || verb == "open") && (which == "" || which == "tab"):
		r.do, r.Target, r.Text = newTab, "", ""
	case verb == "close":
		r.do, r.Target, r.Text, r.URL = closeTab, which, "", ""
	case verb == "list", verb == "switch", verb == "select":
		r.Target, r.Text, r.URL = which, "", ""
	}
}

func (r *request) aim(env *tool.Env) (access tool.Access, err error) {
	to, err := parseAddress(env, r.URL)
	switch r.to = &to; {
	case err != nil:
	case to.web != nil:
		access.Host, access.URL = to.web.Host, to.web.String()
	case to.file != "":
		if access, err = new(place.Judged).Reading(env, to.file); err == nil {
			to.file = access.Reads[0]
		}
	}
	return access, err
}

func (r *request) findUploads(env *tool.Env) (access tool.Access, err error) {
	switch {
	case r.Target == cmp.Or(r.Path, r.Text):
		r.Target = ""
	case r.Path == "" && listsFiles(env, r.Target) && !listsFiles(env, r.Text):
		r.Target, r.Text = r.Text, r.Target
	}
	list := strings.TrimSpace(cmp.Or(r.Path, r.Text))
	if list == "" {
		return access, errors.New("give the file to upload as path")
	}
	names := []string{list}
	if whole, err := env.Resolve(list); err != nil || !exists(whole) {
		names = splitPaths(list)
	}
	for _, name := range names {
		file, err := new(place.Judged).Reading(env, strings.TrimSpace(name))
		if err != nil {
			return access, err
		}
		r.uploads = append(r.uploads, file.Reads...)
	}
	return tool.Access{Reads: r.uploads}, nil
}

func splitPaths(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == '\n' || c == ',' })
}

// listsFiles tells paths from words on a page, and from an XPath.
func listsFiles(env *tool.Env, text string) bool {
	return slices.ContainsFunc(append(splitPaths(text), text), func(name string) bool {
		name = strings.TrimSpace(name)
		return name != "" && namesFile(env, name) || filepath.IsAbs(name) && !strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "/html")
	})
}

// savedFolder is where files go that the call gives no place.
const savedFolder = "downloads"

// findRoom decides where a file goes. A model that is shown a screenshot needs none, unless it asks.
func (r *request) findRoom(env *tool.Env) (tool.Access, error) {
	usual := map[action]string{screenshot: "screenshot.png", printPDF: "page.pdf"}[r.do]
	path := r.Path
	if path == "" && filepath.Ext(r.Text) != "" && (r.do != download || r.Target+r.URL != "") {
		path, r.Text = r.Text, ""
	}
	if r.do == download && r.URL == "" {
		r.Target = cmp.Or(r.Target, r.Text)
	}
	if path == "" && r.do == screenshot && env.Sees {
		return tool.Access{}, nil
	}
	access, err := new(place.Judged).Writing(env, cmp.Or(path, savedFolder))
	if err != nil {
		return access, err
	}
	r.folder, r.name = filepath.Split(access.Writes[0])
	if info, err := os.Stat(access.Writes[0]); path == "" || strings.HasSuffix(path, "/") || err == nil && info.IsDir() {
		r.folder, r.name = access.Writes[0], usual
	}
	if r.folder = filepath.Clean(r.folder); r.name != "" {
		r.name = freeName(r.folder, r.name)
	}
	return tool.Access{Writes: []string{filepath.Join(r.folder, r.name)}}, nil
}
