package aim

import (
	"fmt"
	"image"
	"strings"
	"testing"
)

// at makes an element one line high.
func at(role Role, name string, x, y, width int, changes ...func(*Element)) Element {
	e := Element{Role: role, Name: name, Box: image.Rect(x, y, x+width, y+20)}
	for _, change := range changes {
		change(&e)
	}
	return e
}

func obstacle(why string) func(*Element)    { return func(e *Element) { e.Obstacle = why } }
func hint(text string) func(*Element)       { return func(e *Element) { e.Hint = text } }
func value(text string) func(*Element)      { return func(e *Element) { e.Value = text } }
func within(group ...string) func(*Element) { return func(e *Element) { e.Groups = group } }
func high(pixels int) func(*Element)        { return func(e *Element) { e.Box.Max.Y = e.Box.Min.Y + pixels } }
func hasFocus(e *Element)                   { e.Focused = true }
func ticked(e *Element)                     { e.Checked = true }
func seen(e *Element)                       { e.Seen = true }

func closed(e *Element) {
	e.Obstacle, e.Box = "hidden in the File menu, which has to be opened first", image.Rectangle{}
}

func window(app, title string, elements ...Element) []Element {
	for i := range elements {
		elements[i].App, elements[i].Window = app, title
	}
	return elements
}

// column stacks elements of one role.
func column(role Role, names ...string) (elements []Element) {
	for i, name := range names {
		elements = append(elements, at(role, name, 0, i*30, 100))
	}
	return elements
}

// read makes a line as OCR gives it, in type 10 wide.
func read(text string, x, y int) Element {
	e := at(Text, strings.Join(strings.Fields(text), " "), x, y, 10*len(text), seen)
	for part := range strings.SplitSeq(text, " ") {
		if part != "" {
			e.Words = append(e.Words, Word{part, image.Rect(x, y, x+10*len(part), y+20)})
		}
		x += 10*len(part) + 8
	}
	return e
}

// outcome puts a Finding as "3", "several 1 2", "blocked 4" or "absent: why".
func outcome(found Finding) string {
	var indexes []string
	for _, m := range found.Matches[:found.Equals] {
		indexes = append(indexes, fmt.Sprint(m.Index))
	}
	if found.Verdict == Absent {
		return "absent: " + found.Why
	}
	return map[Verdict]string{Several: "several ", Blocked: "blocked "}[found.Verdict] + strings.Join(indexes, " ")
}

// expect takes outcomes with the phrases that lead to each, between bars. A bare "absent" may have any reason.
func expect(t *testing.T, elements []Element, phrases map[string]string) {
	t.Helper()
	for want, list := range phrases {
		for phrase := range strings.SplitSeq(list, "|") {
			phrase = strings.TrimSpace(phrase)
			found := Find(t.Context(), phrase, elements, nil)
			if got := outcome(found); got != want && (want != "absent" || found.Verdict != Absent) {
				t.Errorf("%q is %s, want %s", phrase, got, want)
			}
		}
	}
}

func TestWording(t *testing.T) {
	expect(t, []Element{
		at(Button, "_Save", 0, 0, 80), at(Button, "Delete", 100, 0, 80), at(Menu, "File", 200, 0, 80), at(CheckBox, "Subscribe to our newsletter", 0, 40, 200),
		at(DropDown, "Country", 0, 80, 100, value("Norway")), at(Button, "", 300, 0, 20, hint("Undo the last action")), at(Text, "Print", 0, 300, 50),
		at(Tab, "Downloads", 0, 120, 80), at(Link, "Terms & Conditions", 0, 160, 80), at(Field, "", 0, 200, 200, hint("Search…"), value("Export")),
	}, map[string]string{
		"0":      `Save | save | the Save button | click on the "Save" button | please press SAVE. | button labelled Save | the button 'Save' | “Save” | save icon | the blue Save button`,
		"2":      "File | the File menu | open the file menu | menu",
		"3":      "the newsletter checkbox | newsletter tick box | the check box | subscribe to newsletter | enable newsletter | the newsletter option",
		"4":      "Country combo | the country drop-down | the dropdown | Norway | country box",
		"5":      "undo the last action",
		"7":      "the Downloads tab | view the downloads | switch to Downloads | open my downloads folder | go to the downloads page please",
		"8":      "terms and conditions | the terms link",
		"9":      "search box | the search bar | the text field | input | the field containing Export",
		"absent": "the Print button | Save As | Delete all | Don't save | Export | Save field | the slider | Image | | the | \"\" | Delete folder | Select All | the red button",
	})
}

func TestLiteralNamesWin(t *testing.T) {
	names := []string{
		"Next", "Last name", "Name", "First", "Open in New Window", "Open", "Sign in", "Sign", "Menu", "Left", "Tab width", "Width", "Check for updates", "Updates",
		"Select All", "All", "The End", "Click here", "Text field", "Second thoughts", "Top", "Save to the left of A", "Bob's list", "In stock, new",
	}
	elements := append(column(Button, names...), at(Menu, "Edit", 200, 0, 50), at(Field, "", 400, 900, 50), at(Tab, "Width", 300, 0, 50))
	for i, name := range names {
		phrases := fmt.Sprintf(`the %[1]s button | click the %[2]s button | "%[1]s" button`, name, strings.ToLower(name))
		if name != "Width" {
			phrases += fmt.Sprintf(" | %s | %s | click %[1]s", name, strings.ToLower(name))
		}
		expect(t, elements, map[string]string{fmt.Sprint(i): phrases})
	}
	expect(t, []Element{at(Field, "Name", 0, 0, 99), at(Button, "Open", 0, 30, 99), at(Tab, "Width", 0, 60, 99), at(Field, "Margin", 0, 90, 99)},
		map[string]string{"absent": "Last name | the first name field | First Name | Open in New Window | Tab width | left margin | Sign in"})
}

func TestSpelling(t *testing.T) {
	expect(t, column(MenuItem,
		"Save _As…\tCtrl+Shift+S", "Préférences:", "E&xit", "FindCtrl+F", "保存(S)", "Größe", "Row 12", "Inbox (3)", "Cancel", "Paint", "Log In", "C++", "Bookmarks",
		"Unlock", "Contract", "Открыть", "全部删除", "Zoom 1.5", "News", "Plan A",
	), map[string]string{
		"0": "save as | Save As... | Save As… Ctrl+Shift+S", "1": "preferences | PRÉFÉRENCES | prefurences | settings", "2": "exit | quit", "3": "Find", "4": "保存",
		"5": "grösse | GROSSE", "6": "row 12 | Row12 | row twelve", "7": "inbox | Inbox (3)", "8": "cancle | cancell | cancl", "10": "login | log-in | sign in",
		"11": "c++", "12": "bookmark", "15": "открыть", "16": "全部删除", "17": "zoom 1.5", "19": "plan a",
		"absent": "Save | Row 13 | Row 1 | Row 1 2 | Inbox (4) | Print | C | C# | Lock | Contact | 删除 | Zoom 15 | New | Plan B | Plan | log out",
	})
}

func TestSymbols(t *testing.T) {
	expect(t, column(Button, "7", "+", "−", "×", "÷", "=", ".", "+/-", "(", "%", "√", "C"), map[string]string{
		"0": "7 | seven | the 7 key | press seven", "1": `+ | plus | the "+" button | add`, "2": "- | minus | subtract", "3": "* | times | multiply", "4": "/ | divide | divided by",
		"5": "equals | the = button | equals sign", "6": ". | decimal point | the . button", "7": "+/- | negate", "8": "( | open bracket", "9": "percent", "10": "square root", "11": "clear | c",
		"absent": "8 | eight | 77 | -7 | )",
	})
}

func TestOrdinals(t *testing.T) {
	expect(t, []Element{
		at(Button, "Delete", 300, 80, 60), at(Button, "Delete", 200, 2, 60), at(Button, "Delete", 100, 40, 60, obstacle("disabled")), at(Button, "Delete", 0, 0, 60, closed),
		at(Button, "Delete", 400, 0, 60), at(Button, "Only", 0, 200, 60), at(Text, "Delete", 0, 300, 60), at(Field, "User", 0, 400, 99), at(Password, "", 0, 440, 99),
	}, map[string]string{
		"several 1 4 0":            "Delete | the delete button",
		"several 1 4":              "the top Delete button",
		"1":                        "first Delete button | the 1st delete | Delete button number 1",
		"4":                        "the second Delete button | rightmost Delete | the Delete button at the top right | second button",
		"blocked 2":                "third Delete | leftmost delete button | second to last Delete button | the second Delete button from the bottom",
		"0":                        "last Delete | the bottom Delete button | 4th Delete",
		"5":                        "the first Only button | last button",
		"8":                        "the second field | the password field | last input",
		"absent: there are only 4": "fifth Delete button",
		"absent":                   "second Only button | 0th Delete | 99999999999999999999th Delete",
	})
}

func TestLabels(t *testing.T) {
	form := []Element{
		at(Text, "Email:", 0, 0, 50), at(Field, "", 100, 0, 200),
		at(Text, "Phone", 0, 30, 50), at(Field, "Phone", 100, 30, 200),
		at(Text, "Notes", 0, 70, 50), at(Field, "", 0, 92, 300, high(100), hasFocus),
		at(CheckBox, "", 0, 220, 20, ticked), at(Text, "Remember me", 25, 220, 90), at(CheckBox, "", 130, 220, 20), at(Text, "Stay", 155, 220, 50),
		at(Button, "Send", 0, 260, 80), at(Text, "Send", 10, 260, 60), at(Link, "", 100, 260, 80), at(Text, "Help", 110, 260, 60),
		at(Text, "Size", 0, 300, 50), at(DropDown, "Small", 100, 300, 99, value("Small")), at(Field, "City", 100, 340, 200),
	}
	expect(t, form, map[string]string{
		"1":  "Email | email field | the field next to Email | the box for email | field to the right of Email | the input after Email | the field above Phone | first field",
		"3":  "Phone | the field beside Phone | the field below Email | the field under the Email field | the field after the Email field | telephone number",
		"5":  "Notes | the field below Notes | the text area | the editor | the focused field | the field next to Notes",
		"0":  "the Email label",
		"6":  "Remember me | the checkbox left of Remember me | the checked box",
		"8":  "Stay | the checkbox next to Stay | unchecked checkbox",
		"10": "Send", "12": "Help | help link", "15": "Size | the size dropdown", "16": "the field next to City",
		"absent": "the field next to Fax | the field left of Email | the Email button | the field above Email",
	})
	var names []string
	for _, e := range Labelled(form) {
		if e.Role != Text {
			names = append(names, e.Name)
		}
	}
	if got, want := strings.Join(names, ","), "Email,Phone,Notes,Remember me,Stay,Send,Help,Small,City"; got != want || form[1].Name != "" {
		t.Errorf("Labelled gives %s, want %s, and must leave its argument alone", got, want)
	}
}

func TestRows(t *testing.T) {
	var table []Element
	for i, name := range []string{"Ann", "Bob Stone", "Row 12"} {
		table = append(table, at(CheckBox, "", 0, i*30, 20), at(Item, name, 30, i*30, 100), at(Button, "Edit", 200, i*30, 50), at(Button, "Delete", 260, i*30, 50))
	}
	expect(t, append(table, at(Item, "Cy", 30, 90, 100)), map[string]string{
		"7": "Delete next to Bob | the Delete button in the row of Bob Stone | Delete for Bob | Bob's Delete button | delete in Bob's row | Delete in the Bob row | " +
			"the Delete button below Ann | the second button right of Bob | the last button in the row of Bob",
		"6":           "the button next to Bob | the Edit button above Row 12",
		"4":           "the checkbox next to Bob | the checkbox for Bob",
		"11":          "Delete in row 12",
		"several 2 3": "the button in the row of Ann",
		"absent":      "Delete next to Cy | Delete in row 13 | Delete left of Bob",

		`absent: nothing is called "Dan"`: "Delete next to Dan",
	})
}

func desk() []Element {
	return append(append(
		window("mousepad", "notes.txt - Mousepad",
			at(Button, "Open", 0, 0, 60, within("toolbar")), at(Button, "Open", 0, 500, 600), at(Field, "Street", 0, 100, 200, within("Billing")),
			at(Field, "Street", 0, 200, 200, within("Shipping")), at(Button, "OK", 0, 300, 60), at(MenuItem, "Quit", 0, 0, 0, closed, within("File", "menu bar"))),
		window("galculator", "galculator", at(Button, "OK", 700, 0, 60), at(Button, "7", 700, 40, 60))...),
		window("mousepad", "Save As", at(Button, "OK", 300, 300, 60))...)
}

func TestScopes(t *testing.T) {
	expect(t, desk(), map[string]string{
		"0":         "Open in the toolbar | the Open button on the tool bar in mousepad",
		"2":         "Street in the Billing section | the street field under Billing | the field in billing | Street for billing",
		"3":         "Street in Shipping | second field in mousepad",
		"4":         "OK in the notes.txt window",
		"6":         "OK in the Calculator window | OK in galculator | In galculator, click OK | first button in the calculator",
		"8":         `OK in the dialog | OK in the Save As dialog | OK in the window called "Save As"`,
		"blocked 5": "Quit in the File menu | File > Quit",
		"absent":    "7 in mousepad | OK in the toolbar | Street in the Payment section",

		"several 4 8":                           "OK in the Mousepad window",
		`absent: no window is called "Firefox"`: "7 in the Firefox window",
	})
}

func TestScope(t *testing.T) {
	for phrase, want := range map[string]string{
		"7 in the Calculator window": "Calculator", "the text area in mousepad": "mousepad", `OK in the "Save As" dialog`: "Save As", "in Files, click Home": "Files",
		"Sign in button in the Web Shop app": "Web Shop", "Save in the toolbar in mousepad": "mousepad",
		"Sign in": "", "Open in New Window": "", "OK in the dialog": "", "Street in the Billing section": "", "Delete in the row of Bob": "", "": "", `"Zoom in more"`: "",
		"the Sign in button": "", "Delete in Bob's row": "",
	} {
		if got := Scope(phrase); got != want {
			t.Errorf("Scope(%q) = %q, want %q", phrase, got, want)
		}
	}
}

func TestObstacles(t *testing.T) {
	expect(t, []Element{
		at(MenuItem, "Save", 0, 0, 0, closed), at(Button, "Save", 0, 0, 60), at(Button, "Delete", 0, 30, 60, obstacle("disabled")), at(Button, "Remove", 0, 60, 60),
		at(Text, "Delete", 200, 90, 60), at(Button, "Send", 0, 120, 60, obstacle("covered by Files")), at(MenuItem, "Print…", 0, 0, 0, closed),
		at(MenuItem, "Undo", 0, 0, 0, closed), at(Button, "edit-undo", 0, 150, 20, hint("Undo")), at(Button, "Go", 0, 180, 60, obstacle("disabled")), at(Button, "Go", 0, 210, 60),
		at(Text, "Age", 0, 240, 40), at(Field, "", 50, 240, 60, obstacle("disabled")), at(Button, "Send", 0, 270, 60, obstacle("covered by Files")),
	}, map[string]string{
		"1": "Save", "8": "Undo", "10": "Go", "blocked 0": "the Save menu item", "blocked 2": "Delete", "blocked 5": "Send", "blocked 6": "Print", "blocked 12": "Age",
		"blocked 13": "second Send button",
	})
}

func TestSeen(t *testing.T) {
	picture := []Element{
		read("File Edit View Help", 0, 0), read("Save As", 0, 40), read("Sett1ngs", 0, 80), read("Apply   Cancel", 0, 120), read("Q Search", 0, 160),
		read("Do you want to print the terms of service?", 0, 200), read("Row l2", 0, 240), read("Name", 0, 280), at(Field, "", 60, 280, 200, seen), read("Paint", 0, 320),
		read("Remove", 0, 360), at(Button, "Remove", 0, 400, 80, seen), read("Downloacls", 0, 440),
	}
	expect(t, picture, map[string]string{
		"0": "Edit | the View menu", "1": "the Save As button", "2": "settings", "3": "Cancel button", "4": "search", "5": "the terms of service link", "6": "Row 12",
		"8": "Name | the field next to Name", "10": "the first Remove button", "11": "Remove | the Remove button | second Remove button",
		"absent": "Save | the Print button | print | Row 13 | Apply all",
	})
	if got, want := Find(t.Context(), "Edit", picture, nil).Matches[0].Box, picture[0].Words[1].Box; got != want {
		t.Errorf("Edit is at %v, want %v", got, want)
	}
	expect(t, column(Button, "Sett1ngs", "Q Search"), map[string]string{"absent": "Settings | Search"})
}

func TestNearest(t *testing.T) {
	elements := column(Button, "Cancel", "Sort by", "Save")
	for phrase, want := range map[string]int{"Save As": 2, "sorting method": 1, "second Save button": 2} {
		if found := Find(t.Context(), phrase, elements, nil); found.Verdict != Absent || found.Matches[0].Index != want || found.Matches[0].Exact {
			t.Errorf("%q gives %+v, want %d as the nearest", phrase, found, want)
		}
	}
	if found := Find(t.Context(), "zebra", elements, nil); len(found.Matches) == 0 {
		t.Error("nothing is ranked")
	}
}

func TestCaptionsInPixels(t *testing.T) {
	heading := read("Network", 300, 0)
	heading.Box.Max = heading.Box.Max.Add(image.Pt(40, 12))
	picture := []Element{
		read("Format", 0, 100), read("Painter", 0, 126), read("Page", 100, 100), read("Setup", 100, 150), heading, read("Network", 0, 200),
		read("Theme:", 0, 250), read("Get a new email address", 0, 300), read("Bluetooth", 0, 350), read("Chart Table Shape", 0, 400),
	}
	expect(t, picture, map[string]string{
		"0": "format painter", "5": "Network", "6": "Theme", "9": "the Chart Table Shape label",
		"absent": "Page Setup | choose theme | the email address field | turn off bluetooth",
	})
	if got, want := Find(t.Context(), "draw some shape", picture, nil).Matches[0].Box, picture[9].Words[2].Box; got != want {
		t.Errorf("the nearest is at %v, want %v", got, want)
	}
}

func TestIntents(t *testing.T) {
	expect(t, column(Button, "Save", "Account", "New Note", "Next"), map[string]string{
		"0": "save the document", "1": "add an account | edit my account | manage account", "2": "create a new note | add note",
		"absent": "save the password | Add Account | the add account button | delete my account | find next | close account",
	})
}

func TestNoGuesses(t *testing.T) {
	expect(t, column(MenuItem, "Zoom In", "Zoom Out", "New Private Window", "Delete Row 12", "Trash", "Revert", "Open With", "Close Other Tabs", "×", "=", "Delete account", "Export to PDF file"),
		map[string]string{"11": "export PDF", "absent": "Zoom | New Window | Row 12 | Delete | Undo | Open | Close Tabs | Close | the account button | the delete item"})
	expect(t, column(Button, "×"), map[string]string{"0": "close"})
	expect(t, []Element{read("Title", 0, 0), at(Field, "Title", 60, 0, 200, seen, value("Print"))}, map[string]string{"1": "Title", "absent": "Title button | Print | Print button"})
	expect(t, []Element{at(Text, "Send", 0, 0, 50), at(Button, "Send", 0, 90, 50, obstacle("covered by Files"))}, map[string]string{"blocked 1": "Send"})
}

func TestRowsByNumber(t *testing.T) {
	for _, role := range []Role{Item, Text} {
		var table []Element
		for i, name := range []string{"Ann", "Bob", "Cy"} {
			table = append(table, at(role, name, 0, i*30, 90), at(role, "Oslo", 100, i*30, 90), at(Button, "Delete", 200, i*30, 50))
		}
		expect(t, table, map[string]string{"5": "Delete in the second row", "8": "the button in the last row", "absent": "Delete in the fourth row"})
		if role == Item {
			expect(t, table, map[string]string{"3": "the second row | the Bob row", "1": "the second cell"})
		}
	}
}

func TestBareNamesInPixelsKeepToTheWords(t *testing.T) {
	picture := []Element{
		read("General", 0, 0), at(Field, "General", 500, 0, 200, seen), at(Radio, "Recents", 0, 100, 20, seen), read("Recents", 25, 100),
		read("Age", 0, 300), at(Field, "Age", 200, 300, 200, seen), read("Date of arrival", 0, 330), at(Field, "Date of arrival", 200, 330, 200, seen),
	}
	expect(t, picture, map[string]string{"0": "General", "1": "the General field", "2": "Recents", "5": "Age", "7": "date of arrival"})
	expect(t, picture[:2], map[string]string{"1": "the text box", "absent": "add a text box | view text box"})
	for phrase, want := range map[string]int{"Recents": 3, "the Recents radio button": 2} {
		if got := Find(t.Context(), phrase, picture, nil).Matches[0].Box; got != picture[want].Box {
			t.Errorf("%q is at %v, want %v", phrase, got, picture[want].Box)
		}
	}
}
