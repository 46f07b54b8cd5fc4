// Package worker is the inside of oa-senses: it carries out the operations of
// package wire, and keeps each model loaded from its first use. It catches no
// panic, since a fresh process is the only cure for what native code may have done.
package worker
