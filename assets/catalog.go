package assets

import _ "embed" // for Catalog

// Catalog is the list of language models that oa can install, read by package catalog.
//
//go:embed catalog.json
var Catalog []byte
