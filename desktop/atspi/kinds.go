package atspi

import "github.com/oa/oa/internal/aim"

// A kind is one of AT-SPI's roles.
type kind uint32

const (
	alert             kind = 2
	checkBox          kind = 7
	checkMenuItem     kind = 8
	columnHeader      kind = 10
	comboBox          kind = 11
	dateEditor        kind = 12
	dialog            kind = 16
	filler            kind = 20
	icon              kind = 26
	picture           kind = 27
	label             kind = 29
	list              kind = 31
	listItem          kind = 32
	menu              kind = 33
	menuBar           kind = 34
	menuItem          kind = 35
	pageTab           kind = 37
	pageTabList       kind = 38
	panel             kind = 39
	password          kind = 40
	popupMenu         kind = 41
	pushButton        kind = 43
	radioButton       kind = 44
	radioMenuItem     kind = 45
	rowHeader         kind = 47
	scrollBar         kind = 48
	scrollPane        kind = 49
	separator         kind = 50
	slider            kind = 51
	spinButton        kind = 52
	statusBar         kind = 54
	table             kind = 55
	tableCell         kind = 56
	tableColumnHeader kind = 57
	terminal          kind = 60
	text              kind = 61
	toggleButton      kind = 62
	toolBar           kind = 63
	toolTip           kind = 64
	tree              kind = 65
	treeTable         kind = 66
	viewport          kind = 68
	window            kind = 69
	paragraph         kind = 73
	entry             kind = 79
	caption           kind = 81
	documentFrame     kind = 82
	heading           kind = 83
	section           kind = 85
	form              kind = 87
	link              kind = 88
	tableRow          kind = 90
	treeItem          kind = 91
	documentWeb       kind = 95
	listBox           kind = 98
	grouping          kind = 99
	landmark          kind = 110
	static            kind = 116
	pushButtonMenu    kind = 129
	switchControl     kind = 130
)

// role returns "" for what only holds other nodes.
func (k kind) role(s state) aim.Role {
	switch k {
	case pushButton, toggleButton, pushButtonMenu:
		return aim.Button
	case checkBox:
		return aim.CheckBox
	case radioButton:
		return aim.Radio
	case switchControl:
		return aim.Switch
	case comboBox:
		return aim.DropDown
	case menu:
		return aim.Menu
	case menuItem, checkMenuItem, radioMenuItem:
		return aim.MenuItem
	case pageTab:
		return aim.Tab
	case link:
		return aim.Link
	case listItem, treeItem, tableCell, rowHeader:
		return aim.Item
	case columnHeader, tableColumnHeader:
		return aim.Header
	case slider:
		return aim.Slider
	case spinButton:
		return aim.Spinner
	case icon, picture:
		return aim.Image
	case terminal:
		return aim.Terminal
	case password:
		return aim.Password
	case entry, dateEditor:
		return aim.Field
	case text:
		if s.has(editable) || s.has(focusable) {
			return aim.Field
		}
		return aim.Text
	case label, static, heading, caption:
		return aim.Text
	}
	return ""
}

// noun returns what people call a container, which they may say in place of its name.
func (k kind) noun() string {
	switch k {
	case toolBar:
		return "toolbar"
	case menuBar:
		return "menu bar"
	case statusBar:
		return "status bar"
	case dialog, alert:
		return "dialog"
	case table, treeTable:
		return "table"
	case list, listBox, tree:
		return "list"
	case documentWeb:
		return "page"
	}
	return ""
}

// clips reports whether a node shows only the part of its children that lies inside it.
func (k kind) clips() bool {
	switch k {
	case scrollPane, viewport, documentWeb, documentFrame, table, treeTable, tree, listBox:
		return true
	}
	return false
}

// A state is a set of flags.
type state uint64

type flag uint

const (
	active             flag = 1
	checked            flag = 4
	editable           flag = 7
	enabled            flag = 8
	expanded           flag = 10
	focusable          flag = 11
	focused            flag = 12
	modal              flag = 16
	multiLine          flag = 17
	pressed            flag = 20
	selected           flag = 23
	sensitive          flag = 24
	showing            flag = 25
	visible            flag = 30
	managesDescendants flag = 31
)

func (s state) has(f flag) bool { return s&(1<<f) != 0 }

func stateOf(q question) state {
	words := append(answerOrZero[[]uint32](q), 0, 0)
	return state(words[0]) | state(words[1])<<32
}
