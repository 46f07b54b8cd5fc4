// Package win32 is the desktop of Windows 10 (1703) and later. Layout units are physical pixels on every monitor.
//
// A click, a chord and a typed character each reach the system in one call, so a killed process cannot leave them half done.
// A drag cannot: kill -9 leaves its button down until the owner clicks it or the next Open lets go.
//
// Files without a build tag hold the arithmetic and the tables, and are tested on every system.
package win32
