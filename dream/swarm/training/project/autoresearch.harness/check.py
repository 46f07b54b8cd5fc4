"""Refuses training code that could reach the held-out text, or more time, by way of another process or native code."""

import ast
import sys
from pathlib import Path

REFUSED = {"_ctypes", "_posixsubprocess", "ctypes", "multiprocessing", "pty", "socket", "subprocess"}


def imports(file: Path) -> set[str]:
    names: set[str] = set()
    for node in ast.walk(ast.parse(file.read_bytes(), str(file))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module)
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names


def main() -> None:
    files = [Path("train.py")]
    for file in files:
        for name in sorted(imports(file)):
            parts = name.split(".")
            if parts[0] in REFUSED:
                sys.exit(f"{file} imports {name}; train in this process, with JAX and NumPy")
            for own in (Path(*parts).with_suffix(".py"), Path(*parts, "__init__.py")):
                if own.is_file() and own not in files:
                    files.append(own)
    print("checked", *files)


if __name__ == "__main__":
    main()
