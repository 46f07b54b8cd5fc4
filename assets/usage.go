package assets

import _ "embed" // for the tables

// Prices is what hosted models cost, read by package price.
//
//go:embed prices.json
var Prices []byte

// Expert is how long a person takes over each tool's work, read by package ledger.
//
//go:embed expert.json
var Expert []byte
