// Package telegram is the Telegram bridge as a feature: its settings, /telegram, the polling, and the wiring of the packages below.
//
// An update is on disk before Telegram is told that it arrived. The bridge stays on across restarts, follows a change of key or
// server without one, and costs nothing while it is off.
package telegram
