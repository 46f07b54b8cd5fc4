// Package macos is the desktop of macOS.
package macos
