// Package access decides whom the bot serves, and how much.
//
// Rights follow the numeric id of a message's sender alone. Names, forwards and quotes grant nothing, and a channel,
// an anonymous admin or another bot is never served. With no settings, nobody is.
//
// For each message, call Intercept, then Judge, then Address, and for one of the public that is to be answered, Admit.
package access
