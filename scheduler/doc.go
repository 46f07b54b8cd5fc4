// Package scheduler is jobs, reminders and blessed mode as a feature: the settings, the tools, the slash commands, and the wiring of the packages below.
//
// Whatever is asked for is on disk before the reply, which says in words what was understood and when it comes next.
// The daemon stays while anything is pending, and waiting costs nothing.
package scheduler
