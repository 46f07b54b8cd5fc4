// Package models finds the model that a turn talks to: the endpoint in the
// settings, else a server that runs on this machine, else oa's own engine. It
// never falls back from one to another after it has chosen, and never goes to
// another machine unasked.
package models
