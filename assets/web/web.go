// Package web holds the files of the dashboard. They are served as they are written.
package web

import _ "embed"

// Name ends the title of the dashboard's page, by which the desktop tools know its window.
const Name = "oa morning page"

var (
	// Base has the colours and the type, which an exported chart shares.
	//go:embed base.css
	Base string
	// Style is the rest of the dashboard's.
	//go:embed page.css
	Style string
	// Page is the frame, which holds no data.
	//go:embed index.html
	Page string
	// Script fills the frame, and sends what the owner does.
	//go:embed page.js
	Script string
	// Parts has the templates of what fills it.
	//go:embed parts.html
	Parts string
	// Icon is the tab's.
	//go:embed icon.svg
	Icon string
)
