package research

// InScope returns the paths and patterns that autoresearch.md lists as the files to change.
func InScope(notes string) []string { return listed(notes, inScope) }
