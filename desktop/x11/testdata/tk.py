"""A Tk text area. F12 prints and clears it, and F11 makes it busy."""

import json
import sys
import time
import tkinter


def report(_: tkinter.Event) -> None:
    print("text", json.dumps(text.get("1.0", "end-1c")))
    text.delete("1.0", "end")


root = tkinter.Tk()
root.title(sys.argv[1])
text = tkinter.Text(root)
text.pack()
text.focus_set()
text.bind("<F11>", lambda _: time.sleep(3))
text.bind("<F12>", report)
text.bind("<Control-s>", lambda _: print("chord <Primary>s"))
root.mainloop()
