// Package web holds the files of the dashboard. They are served as they are written.
package web

import _ "embed"

var (
	// Base has the colours and the type, which an exported chart shares.
	//go:embed base.css
	Base string
)
