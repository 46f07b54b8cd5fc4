"""A Qt text area. F12 prints and clears it, and F11 makes it busy."""

import json
import sys
import time

from PyQt5.QtWidgets import QApplication, QPlainTextEdit, QShortcut


def report() -> None:
    print("text", json.dumps(text.toPlainText()))
    text.clear()


app = QApplication([])
text = QPlainTextEdit()
text.setWindowTitle(sys.argv[1])
QShortcut("F11", text, lambda: time.sleep(3))
QShortcut("F12", text, report)
QShortcut("Ctrl+S", text, lambda: print("chord <Primary>s"))
text.show()
app.exec()
