"""Answers GNOME's remote desktop dialog as its owner would: switches interaction on, and shares."""

import time
from collections.abc import Iterator

import gi

gi.require_version("Atspi", "2.0")
from gi.repository import Atspi


def below(node: Atspi.Accessible) -> Iterator[Atspi.Accessible]:
    for i in range(node.get_child_count()):
        if child := node.get_child_at_index(i):
            yield child
            yield from below(child)


def controls() -> list[Atspi.Accessible]:
    desktop = Atspi.get_desktop(0)
    desktop.clear_cache()
    programs = [desktop.get_child_at_index(i) for i in range(desktop.get_child_count())]
    return [node for program in programs if "portal" in program.get_name() for node in below(program) if node.get_action_iface()]


while not (share := [node for node in controls() if node.get_role_name().endswith("button") and "Share" in node.get_name()]):
    time.sleep(0.2)
for node in controls():
    if node.get_n_actions() and node.get_action_name(0) == "toggle":
        node.do_action(0)
        break
# The switch takes effect when it has slid across.
time.sleep(2)
share[0].do_action(0)
print("allowed", flush=True)
