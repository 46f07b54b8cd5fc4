package aim

import "slices"

// A kind is what a word such as "box" asks for.
type kind struct {
	words wordList
	// is lists the roles that the words name, and like those that people take for them.
	is, like []Role
	// large asks for the field that a document is written in.
	large bool
}

var (
	entries  = []Role{Field, Password, Spinner}
	toggles  = []Role{CheckBox, Radio, Switch}
	captions = []Role{Field, Password, Spinner, DropDown, Slider, CheckBox, Radio, Switch}

	textKind    = kind{words: "text label heading caption word words message", is: []Role{Text}, like: []Role{Header, Item, Link}}
	rowKind     = kind{words: "row", is: []Role{Item}, like: []Role{Text}}
	commandKind = kind{is: []Role{Button, MenuItem}, like: []Role{Link}}
	toggleKind  = kind{is: toggles, like: []Role{MenuItem, Button}}

	kinds = []*kind{
		{words: "button btn push-button key toggle-button", is: []Role{Button}, like: []Role{Link, MenuItem, Menu, Tab, CheckBox, Radio, Switch, DropDown, Header}},
		{words: "icon symbol", is: []Role{Button, Image}, like: []Role{Link, Item, MenuItem, Menu, Tab, Switch, CheckBox}},
		{words: "field input textbox text-box text-field textfield input-field input-box text-input entry-field entry-box text-entry edit-box form-field", is: entries, like: []Role{DropDown}},
		{words: "bar", is: []Role{Field}, like: []Role{DropDown, Slider}},
		{words: "box", is: []Role{Field, Password, Spinner, CheckBox, DropDown}},
		{words: "entry", is: []Role{Field, Password, Spinner, Item, MenuItem}},
		{words: "text-area textarea editor text-editor editing-area document text-view big-text-box big-field large-text-box large-field", is: []Role{Field}, large: true},
		{words: "password-field password-box password-input", is: []Role{Password}},
		{words: "number-field spinner spin-button spin-box spinbox stepper number-input", is: []Role{Spinner}, like: []Role{Field}},
		{words: "checkbox check-box tick-box tickbox check-button checkmark", is: []Role{CheckBox}, like: []Role{Switch, MenuItem, Radio}},
		{words: "radio radio-button radiobutton radio-option option-button", is: []Role{Radio}, like: []Role{MenuItem, CheckBox}},
		{words: "switch toggle toggle-switch", is: []Role{Switch, CheckBox}, like: []Role{Button, MenuItem}},
		{words: "dropdown drop-down combo combobox combo-box select select-box selector picker chooser list dropdown-menu drop-down-menu dropdown-list drop-down-list popup-menu", is: []Role{DropDown}, like: []Role{Menu, Button}},
		{words: "menu submenu", is: []Role{Menu}, like: []Role{MenuItem, DropDown, Button}},
		{words: "menu-item menuitem menu-entry menu-option command", is: []Role{MenuItem}, like: []Role{Menu, Item}},
		{words: "option choice", is: []Role{Radio, CheckBox, MenuItem, Item, Switch}, like: []Role{Button, DropDown, Tab, Link, Menu}},
		{words: "tab page-tab", is: []Role{Tab}, like: []Role{Radio}},
		{words: "link hyperlink", is: []Role{Link}, like: []Role{Button}},
		{words: "item list-item list-entry tree-item cell result", is: []Role{Item}, like: []Role{MenuItem, Link, Text}},
		&rowKind,
		{words: "header column-header column column-heading", is: []Role{Header}, like: []Role{Text, Button}},
		{words: "slider scale", is: []Role{Slider}},
		{words: "image picture photo logo thumbnail", is: []Role{Image}, like: []Role{Button, Link}},
		{words: "terminal console", is: []Role{Terminal}},
		{words: "control element widget one thing"},
		&textKind,
	}
)

// What it costs when an element is not of the role that was asked for.
const (
	guessedRole = 0.02
	similarRole = 0.08
)

func kindOf(words []word) *kind {
	if i := slices.IndexFunc(kinds, func(k *kind) bool { return k.words.holds(words) }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// admits returns what it costs to take e for this kind.
func (k *kind) admits(e *Element) (cost float64, ok bool) {
	switch {
	case k == nil || k.is == nil || slices.Contains(k.is, e.Role):
		return 0, true
	case e.Seen && e.Role == Text:
		return guessedRole, k != &toggleKind
	case e.Seen && !slices.Contains(k.like, e.Role):
		// Frames look alike, and so do small marks, but the one is not mistaken for the other. A frame with a label is a field.
		labelled := e.Role == Field && !unnamed(e) && !slices.Contains(captions, k.is[0])
		return similarRole, !labelled && slices.Contains(toggles, e.Role) == slices.Contains(toggles, k.is[0])
	}
	return similarRole, slices.Contains(k.like, e.Role)
}
