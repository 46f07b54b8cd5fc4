// Package wayland is the screen.Display of a Wayland desktop.
//
// Wayland has no one way to see or drive other programs, so each ability takes the first route that the compositor offers:
//
//	pictures   wlr-screencopy, ext-image-copy-capture, the Screenshot portal
//	input      the virtual pointer and keyboard, the RemoteDesktop portal
//	clipboard  data-control, the Clipboard portal, wl-clipboard
//	windows    sway's or Hyprland's socket, wlr-foreign-toplevel, KWin's scripting
//
// DISPLAY is never a route: Xwayland sees none of the native windows.
package wayland
