"""A GTK 3 window that prints what happens to it: an editor above, and a pad with a red patch at (40, 120)."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

GLib.set_prgname("Probe")
CSS = b"#pad { background: #0000ff; } #patch { background: #ff0000; }"
MODIFIERS = Gdk.ModifierType.CONTROL_MASK | Gdk.ModifierType.SHIFT_MASK | Gdk.ModifierType.MOD1_MASK


def say(*words: object) -> None:
    print(*words, flush=True)


def on_button(_: Gtk.Widget, event: Gdk.EventButton) -> bool:
    names = {Gdk.EventType.BUTTON_PRESS: "press", Gdk.EventType._2BUTTON_PRESS: "double", Gdk.EventType.BUTTON_RELEASE: "release"}
    say(names.get(event.type, "triple"), event.button, int(event.x), int(event.y))
    return True


def on_motion(_: Gtk.Widget, event: Gdk.EventMotion) -> None:
    say("dragged" if event.state & Gdk.ModifierType.BUTTON1_MASK else "moved", int(event.x), int(event.y))


def on_scroll(_: Gtk.Widget, event: Gdk.EventScroll) -> None:
    if event.direction != Gdk.ScrollDirection.SMOOTH:
        say("scroll", event.direction.value_nick)
    elif event.delta_y:
        say("scroll", "down" if event.delta_y > 0 else "up")
    elif event.delta_x:
        say("scroll", "right" if event.delta_x > 0 else "left")


def on_key(_: Gtk.Widget, event: Gdk.EventKey) -> bool:
    if event.keyval == Gdk.KEY_F5:
        say("text", json.dumps(editor.get_buffer().props.text))
    elif event.state & Gdk.ModifierType.CONTROL_MASK:
        say("key", Gtk.accelerator_name(event.keyval, event.state & MODIFIERS), event.hardware_keycode)
    return False


style = Gtk.CssProvider()
style.load_from_data(CSS)
Gtk.StyleContext.add_provider_for_screen(Gdk.Screen.get_default(), style, Gtk.STYLE_PROVIDER_PRIORITY_USER)

editor = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
editor.connect("paste-clipboard", lambda _: say("pasting"))
editor.get_buffer().connect("paste-done", lambda *_: say("pasted"))
scroller = Gtk.ScrolledWindow(width_request=200, height_request=60)
scroller.add(editor)
fixed = Gtk.Fixed()
fixed.put(scroller, 0, 0)
fixed.put(Gtk.Box(name="patch", width_request=20, height_request=20), 40, 120)
pad = Gtk.EventBox(name="pad")
pad.add(fixed)
pad.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.POINTER_MOTION_MASK)
if "Wayland" in Gdk.Display.get_default().__gtype__.name:
    # There, GTK 3 swaps left and right in its old, stepwise events.
    pad.add_events(Gdk.EventMask.SMOOTH_SCROLL_MASK)
pad.connect("button-press-event", on_button)
pad.connect("button-release-event", on_button)
pad.connect("motion-notify-event", on_motion)
pad.connect("scroll-event", on_scroll)

window = Gtk.Window(title=sys.argv[1], default_width=400, default_height=300)
window.add(pad)
window.connect("key-press-event", on_key)
window.connect("focus-in-event", lambda *_: say("focused"))
window.connect("destroy", Gtk.main_quit)
window.show_all()
# On a busy machine GTK would merge the motions that a test waits for.
for surface in window.get_window(), pad.get_window():
    surface.set_event_compression(False)
Gtk.main()
say("closed")
