"""A Qt window of many kinds of control. Each prints its own reaction."""

from PyQt5 import QtCore, QtGui, QtWidgets as W


def hit(name: str) -> None:
    print("hit", name, flush=True)


class Field(W.QLineEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        hit(self.name)
        super().mousePressEvent(event)


class Choice(W.QComboBox):
    def __init__(self, name: str, entries: list[str]) -> None:
        super().__init__()
        self.name = name
        self.addItems(entries)
        self.currentTextChanged.connect(lambda text: print("chose", text, flush=True))

    def showPopup(self) -> None:
        hit(self.name)
        super().showPopup()


def clickable(kind: type[W.QAbstractButton], label: str, name: str = "") -> W.QAbstractButton:
    widget = kind(label)
    widget.clicked.connect(lambda: hit(name or label.replace("&", "")))
    return widget


def row(*widgets: W.QWidget) -> W.QHBoxLayout:
    layout = W.QHBoxLayout()
    for widget in widgets:
        layout.addWidget(widget)
    return layout


def main() -> None:
    app = W.QApplication(["jukebox"])
    window = W.QMainWindow(windowTitle="Jukebox")
    for title in ["Library", "Playback"]:
        menu = window.menuBar().addMenu("&" + title)
        menu.aboutToShow.connect(lambda title=title: hit(title))
        menu.addAction(f"Reset {title.lower()}", lambda title=title: hit(f"Reset {title.lower()}"))
    bar = window.addToolBar("Transport")
    for name, icon in [("Play", W.QStyle.SP_MediaPlay), ("Stop", W.QStyle.SP_MediaStop), ("Next track", W.QStyle.SP_MediaSkipForward)]:
        bar.addAction(window.style().standardIcon(icon), name, lambda name=name: hit(name))
    form = W.QFormLayout()
    for name in ["Artist", "Album", "Year"]:
        form.addRow(name + ":", Field(name))
    form.addRow("Genre:", Choice("Genre", ["Blues", "Folk", "Jazz"] + [f"Style {n}" for n in range(1, 40)]))
    form.addRow(row(*(clickable(W.QCheckBox, name) for name in ["Shuffle", "Repeat all", "Show lyrics"])))
    form.addRow(row(*(clickable(W.QRadioButton, name) for name in ["Speakers", "Headphones"])))
    tracks = W.QListWidget(maximumHeight=80)
    tracks.addItems(["Morning Rain", "Open Road", "Last Light"])
    tracks.itemClicked.connect(lambda item: hit(item.text()))
    form.addRow(tracks)
    for name in ["Favourites", "Workout"]:
        form.addRow(row(W.QLabel(name), clickable(W.QPushButton, "Rename", f"Rename {name}"), clickable(W.QPushButton, "Remove", f"Remove {name}")))
    tabs = W.QTabBar()
    for name in ["Queue", "Radio", "Podcasts"]:
        tabs.addTab(name)
    tabs.tabBarClicked.connect(lambda index: hit(tabs.tabText(index)))
    form.addRow(tabs)
    burn = clickable(W.QPushButton, "Burn disc")
    burn.setEnabled(False)
    form.addRow(row(*(clickable(W.QPushButton, name) for name in ["&Import", "Preferences", "Quit"]), burn))
    window.setCentralWidget(W.QWidget())
    window.centralWidget().setLayout(form)
    window.show()
    QtCore.QTimer.singleShot(0, lambda: print("ready", flush=True))
    app.exec()


main()
