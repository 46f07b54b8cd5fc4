package feature

import "github.com/oa/oa/internal/secrets"

// Redactor returns what takes the caller's secrets out of a text: the saved keys, and those of its variables and flags.
func (c *Caller) Redactor() (*secrets.Redactor, error) {
	known, err := secrets.NewStore(c.Home).Known(c.Environ)
	flagKey, _ := secrets.Resolve(c.APIKey, c.Getenv)
	variableKey, _ := secrets.Resolve(c.Getenv(KeyVariable), c.Getenv)
	return secrets.NewRedactor(append(known, flagKey, variableKey)...), err
}
