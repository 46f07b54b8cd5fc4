// Package senses is hearing, speaking and reading as a feature of oa: its settings,
// its set-up and checks, its tools, and the client of oa-senses, the child that
// holds all native code. Only a client installs anything; the daemon uses what
// a set-up has recorded.
package senses
