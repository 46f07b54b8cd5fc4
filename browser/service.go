// Package browser drives Chrome.
package browser

// A Service is the browser as a feature.
type Service struct{}

// Forget closes what a conversation has open.
func (*Service) Forget(string) {}
