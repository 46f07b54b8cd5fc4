"""A GTK text area that prints what it receives. Function keys give it orders."""

import json
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk

TITLE: str = sys.argv[1]
window = Gtk.Window(title=TITLE, default_width=500, default_height=300)
view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
menu = Gtk.Menu()


def report() -> None:
    buffer = view.get_buffer()
    print("text", json.dumps(buffer.props.text))
    buffer.set_text("")


def ask() -> None:
    Gtk.Dialog(title="question", transient_for=window, modal=True).show_all()


def hide_a_password() -> None:
    Gtk.selection_owner_set(window, Gdk.SELECTION_CLIPBOARD, Gtk.get_current_event_time())
    for form in ("UTF8_STRING", "x-kde-passwordManagerHint"):
        Gtk.selection_add_target(window, Gdk.SELECTION_CLIPBOARD, Gdk.Atom.intern(form, False), 0)
    print("hidden")


ORDERS = {
    "F5": window.maximize,
    "F6": hide_a_password,
    "F7": ask,
    "F8": window.fullscreen,
    "F9": lambda: menu.popup_at_widget(view, Gdk.Gravity.CENTER, Gdk.Gravity.NORTH_WEST, None),
    "F11": lambda: time.sleep(3),
    "F12": report,
}


def on_key(_: Gtk.Widget, event: Gdk.EventKey) -> bool:
    name = Gdk.keyval_name(event.keyval)
    modifiers = event.state & Gtk.accelerator_get_default_mod_mask()
    if name.endswith(("_L", "_R")):
        return False
    if modifiers & ~Gdk.ModifierType.SHIFT_MASK:
        print("chord", Gtk.accelerator_name(0, modifiers) + name)
    elif name in ORDERS:
        ORDERS[name]()
        return True
    return False


def on_button(_: Gtk.Widget, event: Gdk.EventButton) -> bool:
    print("pointer", event.type.value_nick, event.button, int(event.x_root), int(event.y_root), event.state & 0xFF)
    return True


def on_scroll(_: Gtk.Widget, event: Gdk.EventScroll) -> bool:
    print("pointer", event.direction.value_nick)
    return True


item = Gtk.MenuItem(label="Choose me")
item.connect("activate", lambda _: print("chosen"))
menu.append(item)
menu.attach_to_widget(view)
menu.show_all()
view.connect("button-press-event", on_button)
view.connect("button-release-event", on_button)
view.connect("scroll-event", on_scroll)
window.connect("key-press-event", on_key)
window.connect("focus-in-event", lambda *_: print("focus in"))
window.connect("focus-out-event", lambda *_: print("focus out"))
window.connect("destroy", Gtk.main_quit)
if TITLE == "shadowed":
    window.set_titlebar(Gtk.HeaderBar(title=TITLE))
elif TITLE == "dock":
    window.set_type_hint(Gdk.WindowTypeHint.DOCK)
elif TITLE == "tip":
    view.set_tooltip_text("a hint")
area = Gtk.ScrolledWindow()
area.add(view)
window.add(area)
window.show_all()
Gtk.main()
