"""A Qt editor that prints its text on F5, and reports one shortcut."""

import json

from PyQt5.QtGui import QKeySequence
from PyQt5.QtWidgets import QApplication, QPlainTextEdit, QShortcut

app = QApplication(["probe"])
editor = QPlainTextEdit(windowTitle="editor")
QShortcut(QKeySequence("F5"), editor, lambda: print("text", json.dumps(editor.toPlainText()), flush=True))
QShortcut(QKeySequence("Ctrl+Shift+K"), editor, lambda: print("shortcut", flush=True))
app.focusWindowChanged.connect(lambda _: print("focused", flush=True))
editor.show()
app.exec()
