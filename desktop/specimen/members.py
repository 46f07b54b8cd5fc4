"""A GTK 3 form that prints each record it accepts as JSON, and then empties itself."""

import json

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def main() -> None:
    window = Gtk.Window(title="Members")
    grid = Gtk.Grid(row_spacing=6, column_spacing=6, margin=12)
    name, email, plan = Gtk.Entry(), Gtk.Entry(), Gtk.ComboBoxText()
    active, submit, status = Gtk.CheckButton(label="Active"), Gtk.Button(label="Submit"), Gtk.Label(label="0 records")
    for choice in ["Basic", "Family", "Student"]:
        plan.append_text(choice)
    plan.set_active(0)
    for line, (caption, widget) in enumerate([("Name", name), ("Email", email), ("Plan", plan), ("", active), ("", submit), ("", status)]):
        grid.attach(Gtk.Label(label=caption, xalign=0), 0, line, 1, 1)
        grid.attach(widget, 1, line, 1, 1)
    records: list[list[str]] = []

    def accept(_: Gtk.Widget) -> None:
        if "@" not in email.get_text():
            status.set_text("That is no address")
            return
        records.append([name.get_text(), email.get_text(), plan.get_active_text(), "yes" if active.get_active() else "no"])
        print("record", json.dumps(records[-1]), flush=True)
        name.set_text("")
        email.set_text("")
        status.set_text(f"{len(records)} records")

    submit.connect("clicked", accept)
    email.connect("activate", accept)
    window.add(grid)
    window.connect("map-event", lambda *_: print("ready", flush=True))
    window.show_all()
    Gtk.main()


main()
