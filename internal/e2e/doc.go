// Package e2e tests the built program as its users meet it, against a scripted
// model server. Each test has a home, a cache and a daemon of its own, and no
// traffic leaves the servers that it starts.
//
// The scripts in testdata show what the user sees; script_test.go lists their commands.
package e2e
