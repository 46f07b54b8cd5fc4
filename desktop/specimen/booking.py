"""A Tk form, which has no accessibility tree. Each control prints its own reaction. The argument is the scale."""

import sys
import tkinter as tk
from tkinter import font, ttk


def hit(name: str) -> None:
    print("hit", name, flush=True)


def main() -> None:
    scale = int(sys.argv[1])
    root = tk.Tk(className="booking")
    root.title("Booking")
    for name in font.names():
        font.nametofont(name).configure(size=-13 * scale)
    pad = {"padx": 6 * scale, "pady": 4 * scale}

    def place(line: int, column: int, caption: str, widget: tk.Widget) -> None:
        tk.Label(root, text=caption + ":").grid(row=line, column=column, sticky="w", **pad)
        widget.grid(row=line, column=column + 1, sticky="we", **pad)
        widget.bind("<Button-1>", lambda _: hit(caption), add=True)

    texts = {caption: tk.StringVar() for caption in ["Guest", "Company", "Arrival", "Departure", "Telephone", "Postcode", "Passport number", "Voucher"]}
    for i, (caption, text) in enumerate(texts.items()):
        place(i // 2, 2 * (i % 2), caption, (tk.Entry if i < 4 else ttk.Entry)(root, textvariable=text))
    room, board = tk.StringVar(value="Single"), tk.StringVar(value="Half")
    place(4, 0, "Room", tk.OptionMenu(root, room, "Single", "Double", "Suite"))
    place(4, 2, "Board", tk.OptionMenu(root, board, "None", "Half", "Full"))
    floor = ttk.Combobox(root, values=["Ground", "Middle", "Top"], state="readonly")
    place(5, 0, "Floor", floor)
    place(5, 2, "Payment", ttk.Combobox(root, values=["Card", "Cash"], state="readonly"))
    ticks = {caption: tk.BooleanVar() for caption in ["Breakfast", "Late checkout", "Parking", "Pets allowed"]}
    for i, (caption, tick) in enumerate(ticks.items()):
        kind = tk.Checkbutton if i < 2 else ttk.Checkbutton
        kind(root, name=f"tick{i}", text=caption, variable=tick, command=lambda caption=caption: hit(caption)).grid(row=6, column=i, sticky="w", **pad)

    def book() -> None:
        hit("Book")
        if texts["Guest"].get():
            print("booked", texts["Guest"].get(), room.get(), floor.get(), ticks["Parking"].get(), sep="|", flush=True)
        texts["Guest"].set("")

    for i, caption in enumerate(["Book", "Clear form", "Check rates", "Print receipt", "Previous", "Next", "Help", "Exit"]):
        command = book if caption == "Book" else lambda caption=caption: hit(caption)
        (tk.Button if i < 4 else ttk.Button)(root, text=caption, command=command).grid(row=7 + i // 4, column=i % 4, **pad)
    tk.Button(root, text="Refund", state="disabled").grid(row=9, column=0, **pad)
    root.wait_visibility()
    root.update()
    print("ready", flush=True)
    root.mainloop()


main()
