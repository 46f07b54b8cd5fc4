// Package inertgit holds what makes git run nothing that a repository names.
package inertgit

import "strings"

const (
	settings = "core.fsmonitor= core.hooksPath=/dev/null log.showSignature=false diff.autoRefreshIndex=false " +
		"diff.submodule=short status.submoduleSummary=false core.quotePath=false color.ui=false diff.relative=false core.safecrlf=false"
	variables = "GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL=none GIT_LITERAL_PATHSPECS=1"
)

// Options override the settings through which a repository could run a program or be written. Filters are left to the caller.
func Options() (options []string) {
	for setting := range strings.FieldsSeq(settings) {
		options = append(options, "-c", setting)
	}
	return options
}

// Variables take no lock, fetch no missing object and read no pattern into a path.
func Variables() []string { return strings.Fields(variables) }
