"""Shows a Tk form, and prints where its controls are as one line of JSON.

Usage: form.py THEME SCALE light|dark grid|stacked SEED, where THEME is tk or one of ttk's.
"""

import json
import random
import sys
import tkinter as tk
from tkinter import font, ttk
from typing import TypedDict

NAMES: dict[str, list[str]] = {
    "field": ["First name", "Surname", "Email", "Phone", "Street", "City", "Postcode", "Company", "Invoice number", "Notes", "Age"],
    "password field": ["Password", "Passphrase", "PIN", "Access key"],
    "drop-down": ["Country", "Language", "Size", "Priority", "Currency", "Department"],
    "check box": ["Subscribe", "I agree to the terms", "Remember me", "Gift wrap", "Urgent", "Open at login", "Dark mode"],
    "radio button": ["Monthly", "Yearly", "Express", "Standard", "Other"],
    "button": ["Save", "Cancel", "OK", "Clear form", "Apply", "Help", "Submit", "Next", "Delete", "Quit"],
}
VALUES = ["Lisbon", "ada@example.org", "Medium", "12 High Street", "Blue", "2041"]


class Control(TypedDict):
    role: str
    name: str
    value: str
    checked: bool
    box: list[int]


class Form:
    def __init__(self, theme: str, scale: int, dark: bool, stacked: bool, seed: int) -> None:
        self.random = random.Random(seed)
        self.root = tk.Tk()
        self.scale, self.stacked, self.themed = scale, stacked, theme != "tk"
        self.kit = ttk if self.themed else tk
        self.placed: list[tuple[tk.Widget, Control]] = []
        self.variables: list[tk.Variable] = []
        self.row = 0
        self.style(theme, dark)
        self.body = self.kit.Frame(self.root)
        self.body.pack(ipadx=8 * scale, ipady=8 * scale)
        self.pad = self.random.choice([0, 2, 4, 8]) * scale
        self.colon = self.random.choice(["", ":"])
        self.side = self.random.choice(["w", "w", "e", ""])

    def style(self, theme: str, dark: bool) -> None:
        self.root.tk.call("tk", "scaling", self.scale * 96 / 72)
        pixels = self.random.choice([12, 13, 15]) * self.scale
        for name in ("TkDefaultFont", "TkTextFont", "TkMenuFont"):
            font.nametofont(name).configure(size=-pixels)
        if self.themed:
            ttk.Style().theme_use(theme)
        if not dark:
            return
        self.root.tk_setPalette(background="#303030", foreground="#eeeeee", selectColor="#1c1c1c")
        self.root.option_add("*Entry.background", "#1c1c1c")
        self.root.option_add("*Text.background", "#1c1c1c")
        ttk.Style().configure(
            ".", background="#303030", foreground="#eeeeee", fieldbackground="#1c1c1c", arrowcolor="#eeeeee",
            bordercolor="#666666", lightcolor="#444444", darkcolor="#222222",
        )
        ttk.Style().configure("TEntry", fieldbackground="#1c1c1c")
        ttk.Style().map("TCombobox", fieldbackground=[("readonly", "#303030"), ("!readonly", "#1c1c1c")])

    def variable(self, value: str) -> tk.StringVar:
        made = tk.StringVar(value=value)
        self.variables.append(made)
        return made

    def note(self, widget: tk.Widget, role: str, name: str, value: str = "", checked: bool = False) -> None:
        self.placed.append((widget, Control(role=role, name=name, value=value, checked=checked, box=[])))

    def place(self, widget: tk.Widget, column: int, side: str = "w") -> None:
        widget.grid(row=self.row, column=0 if self.stacked else column, sticky=side, padx=self.pad, pady=self.pad // 2)
        if self.stacked or column == 1:
            self.row += 1

    def labelled(self, role: str, name: str) -> None:
        value = self.random.choice(VALUES) if self.random.random() < (0.3 if role == "field" else 0.7) else ""
        held = self.variable(value)
        widget: tk.Widget
        if role != "drop-down":
            widget = self.kit.Entry(self.body, textvariable=held, width=self.random.choice([16, 20, 30]))
        elif self.random.random() < 0.5:
            widget = ttk.Combobox(self.body, textvariable=held, state=self.random.choice(["normal", "readonly"]))
        else:
            widget = self.kit.OptionMenu(self.body, held, value, *VALUES)
        if role == "password field":
            held.set("x" * self.random.randint(4, 12))
            widget["show"], value = self.random.choice("*•●"), ""
        self.place(self.kit.Label(self.body, text=name + self.colon), 0, self.side.strip("e") if self.stacked else self.side)
        self.place(widget, 1, self.side.strip("e") if self.stacked else "w")
        self.note(widget, role, name, value)

    def toggle(self, role: str, name: str) -> None:
        on = self.random.random() < 0.4
        held = self.variable(str(int(on)))
        if role == "check box":
            widget: tk.Widget = self.kit.Checkbutton(self.body, text=name, variable=held)
        else:
            widget = self.kit.Radiobutton(self.body, text=name, variable=held, value="1")
        self.place(widget, 1)
        self.note(widget, role, name, checked=on)

    def show(self) -> None:
        for role, count in (("field", 4), ("password field", 1), ("drop-down", 2), ("check box", 3), ("radio button", 2)):
            for name in self.random.sample(NAMES[role], count):
                (self.toggle if role in ("check box", "radio button") else self.labelled)(role, name)
        bar = self.kit.Frame(self.body)
        self.place(bar, 1)
        for name in self.random.sample(NAMES["button"], 3):
            button = self.kit.Button(bar, text=name)
            button.pack(side="left", padx=self.pad)
            self.note(button, "button", name)
        self.root.geometry("+20+20")
        self.root.wait_visibility()
        self.root.update()
        # This answer comes only once the server has drawn everything.
        self.root.winfo_pointerxy()
        for widget, control in self.placed:
            x, y = widget.winfo_rootx(), widget.winfo_rooty()
            control["box"] = [x, y, x + widget.winfo_width(), y + widget.winfo_height()]
        print(json.dumps([control for _, control in self.placed]), flush=True)
        self.root.mainloop()


if __name__ == "__main__":
    Form(sys.argv[1], int(sys.argv[2]), sys.argv[3] == "dark", sys.argv[4] == "stacked", int(sys.argv[5])).show()
