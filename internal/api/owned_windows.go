package api

// CheckSocketDir has nothing to check: the profile and its temporary folder are the user's own.
func CheckSocketDir(string) error { return nil }
