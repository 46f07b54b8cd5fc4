// Package win32 is the desktop of Windows.
package win32
