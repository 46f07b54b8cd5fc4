package aim

import "image"

// A Role is a kind of control, as a user would call it.
type Role string

// The roles.
const (
	// Text is a label, or words that OCR has read, which may belong to a control of any role.
	Text     Role = "text"
	Button   Role = "button"
	Field    Role = "field"
	Password Role = "password field"
	CheckBox Role = "check box"
	Radio    Role = "radio button"
	Switch   Role = "switch"
	DropDown Role = "drop-down"
	Menu     Role = "menu"
	MenuItem Role = "menu item"
	Tab      Role = "tab"
	Link     Role = "link"
	// Item is an entry of a list or a tree, or a cell of a table.
	Item     Role = "item"
	Header   Role = "column header"
	Slider   Role = "slider"
	Spinner  Role = "number field"
	Image    Role = "image"
	Terminal Role = "terminal"
)

// An Element is something on a screen. All that are searched together share one coordinate space.
type Element struct {
	Role Role
	// Name is its own caption, or that of the label that the program has tied to it. A blank field may have none.
	Name string
	// Hint is its tooltip, description or placeholder.
	Hint string
	// Value is what a field holds or a drop-down shows.
	Value string
	Box   image.Rectangle
	// Words are the parts of Name with their own boxes, where it was read from pixels.
	Words []Word
	// Window is the title of its window, and App the program.
	Window, App string
	// Groups names what it lies in, innermost first: a frame, a tab's page, a toolbar, a menu.
	Groups []string
	// Seen is set when it was made out from pixels, so that its role is a guess and its name may be misread.
	Seen             bool
	Focused, Checked bool
	// Obstacle says why it cannot be clicked now, completing "it is …": "disabled", "hidden", "covered by Files".
	Obstacle string
}

// A Word is a part of a name.
type Word struct {
	Text string
	Box  image.Rectangle
}
