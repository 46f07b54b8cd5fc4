// Package swaytest gives a test on Linux a Wayland desktop of its own: headless sway, with a session bus and accessibility.
package swaytest
