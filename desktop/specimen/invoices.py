"""A GTK 3 window of many kinds of control. Each prints its own reaction."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402


def report(widget: Gtk.Widget, signal: str, name: str) -> Gtk.Widget:
    widget.connect(signal, lambda *_: print("hit", name, flush=True))
    return widget


def button(label: str, name: str = "") -> Gtk.Widget:
    return report(Gtk.Button(label=label), "clicked", name or label)


def row(*widgets: Gtk.Widget) -> Gtk.Box:
    box = Gtk.Box(spacing=6)
    for widget in widgets:
        box.add(widget)
    return box


def toolbar() -> Gtk.Toolbar:
    bar = Gtk.Toolbar()
    for icon, tip in [("document-new", "New invoice"), ("edit-undo", "Undo"), ("edit-find", "Find"), ("view-refresh", "Reload")]:
        tool = Gtk.ToolButton(icon_name=icon, label=tip, tooltip_text=tip)
        bar.add(report(tool, "clicked", tip))
    return bar


def menus() -> Gtk.MenuBar:
    bar = Gtk.MenuBar()
    for title, entries in [("Ledger", ["Archive year", "Quit"]), ("Reports", ["Balance", "Taxes"])]:
        menu = Gtk.Menu()
        for entry in entries:
            menu.add(report(Gtk.MenuItem(label=entry), "activate", entry))
        bar.add(Gtk.MenuItem(label=title, submenu=report(menu, "map", title)))
    return bar


def address(title: str) -> Gtk.Frame:
    grid = Gtk.Grid(row_spacing=4, column_spacing=6, margin=6)
    for line, caption in enumerate(["Street", "City"]):
        grid.attach(Gtk.Label(label=caption, xalign=0), 0, line, 1, 1)
        grid.attach(report(Gtk.Entry(), "button-press-event", f"{title} {caption}"), 1, line, 1, 1)
    return Gtk.Frame(label=title, child=grid)


def main() -> None:
    window = Gtk.Window(title="Invoices")
    page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
    email = report(Gtk.Entry(), "button-press-event", "Email")
    secret = report(Gtk.Entry(visibility=False, text="hunter2"), "button-press-event", "Passphrase")
    currency = Gtk.ComboBoxText()
    for name in ["Euro", "Pound", "Yen"]:
        currency.append_text(name)
    currency.set_active(0)
    currency.connect("notify::popup-shown", lambda box, _: box.props.popup_shown and print("hit Currency", flush=True))
    currency.connect("changed", lambda box: print("chose", box.get_active_text(), flush=True))
    monthly = Gtk.RadioButton(label="Monthly")
    yearly = Gtk.RadioButton(label="Yearly", group=monthly)
    tabs = Gtk.Notebook()
    for title in ["Summary", "History", "Attachments"]:
        tabs.append_page(Gtk.Label(label=f"Nothing under {title.lower()} yet"), Gtk.Label(label=title))
    tabs.connect("switch-page", lambda book, child, _: book.get_mapped() and print("hit", book.get_tab_label_text(child), flush=True))
    locked, hidden = button("Send reminder"), button("Purge")
    locked.set_sensitive(False)
    hidden.set_no_show_all(True)
    status = Gtk.Label(label="Ready")
    save = button("Save")
    save.connect("clicked", lambda _: status.set_text("Invoice stored"))
    parts = [menus(), toolbar(), row(Gtk.Label(label="Email"), email, Gtk.Label(label="Passphrase"), secret)]
    parts += [row(address("Billing"), address("Shipping")), row(Gtk.Label(label="Currency"), currency, monthly, report(yearly, "released", "Yearly"))]
    parts += [row(*(report(Gtk.CheckButton(label=name), "toggled", name) for name in ["Paid", "Include tax", "Send a copy to me"]))]
    parts += [row(Gtk.Label(label=name, width_chars=12, xalign=0), button("Edit", f"Edit {name}"), button("Delete", f"Delete {name}")) for name in ["Paper", "Toner", "Staples"]]
    parts += [tabs, row(save, button("Save As…", "Save As"), button("Settings"), button("Cancel"), locked, hidden, status)]
    for part in parts:
        page.add(part)
    window.add(page)
    window.connect("map-event", lambda *_: print("ready", flush=True))
    window.show_all()
    Gtk.main()


main()
