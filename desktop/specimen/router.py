"""A GTK 4 window with what that toolkit describes badly: a stack, a masked entry, a switch and a drop-down."""

import os

import gi

os.environ["GSK_RENDERER"] = "cairo"
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk  # noqa: E402


def tell(*words: str) -> None:
    print(*words, flush=True)


def main() -> None:
    GLib.set_prgname("router")
    window = Gtk.Window(title="Router", titlebar=Gtk.HeaderBar())
    page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
    switch, band = Gtk.Switch(), Gtk.DropDown.new_from_strings(["Narrow", "Medium", "Wide"])
    switch.connect("notify::active", lambda *_: tell("hit Guests"))
    band.connect("notify::selected", lambda *_: tell("chose", band.get_selected_item().get_string()))
    power = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
    power.set_hexpand(True)
    power.connect("value-changed", lambda _: tell(f"power {power.get_value():g}"))
    for caption, widget in [("Network", Gtk.Entry()), ("Key", Gtk.Entry(visibility=False)), ("Guests", switch), ("Band", band), ("Power", power)]:
        row = Gtk.Box(spacing=8)
        row.append(Gtk.Label(label=caption))
        row.append(widget)
        page.append(row)
    stack = Gtk.Stack()
    for title, caption in [("Basics", "Apply"), ("Danger", "Erase")]:
        button = Gtk.Button(label=caption)
        button.connect("clicked", lambda button: tell("hit", button.get_label()))
        stack.add_titled(button, title, title)
    page.append(Gtk.StackSwitcher(stack=stack))
    page.append(stack)
    window.set_child(page)
    window.connect("map", lambda _: tell("ready"))
    window.present()
    GLib.MainLoop().run()


main()
