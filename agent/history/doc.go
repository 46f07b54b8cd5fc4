// Package history records conversations and turns them into requests.
//
// A conversation is a frozen prefix and a tree of entries that never change,
// of which one chain is in use. It forks only just before a message of the user's.
// Each request begins with the messages of the one before, byte for byte, until
// the prefix is replaced or Trim makes room. A call and its results always
// travel together, and a chain that a crash left open is mended when it is loaded.
package history
