"""Splits a corpus into training text and held-out text, once. To do it anew, delete data/prepared.

The corpus is the .txt and .md files below data/. With none, it is this Python's own library and help, which needs no download.
"""

import json
import shutil
import sys
import sysconfig
from pathlib import Path

PREPARED = Path("data/prepared")
BLOCK = 4096
HELD_OUT_EVERY = 16
LEAST_BYTES = 100_000
MOST_BYTES = 500_000_000


def sources() -> tuple[list[Path], str]:
    own = sorted(f for f in Path("data").rglob("*") if f.suffix in (".txt", ".md") and f.is_file() and f.name.lower() != "readme.md")
    if own:
        return own, "the text files in data/"
    library = Path(sysconfig.get_path("stdlib"))
    return sorted([*library.glob("*.py"), *library.glob("pydoc_data/*.py")]), "Python's library and help"


def split(text: bytes) -> tuple[bytes, bytes]:
    # A block that occurs twice could otherwise be on both sides.
    blocks = list(dict.fromkeys(text[i : i + BLOCK] for i in range(0, len(text), BLOCK)))
    return b"".join(b for i, b in enumerate(blocks) if i % HELD_OUT_EVERY), b"".join(blocks[::HELD_OUT_EVERY])


def prepare() -> None:
    files, name = sources()
    text = bytearray()
    for file in files:
        with file.open("rb") as f:
            text += f.read(MOST_BYTES - len(text))
    training, held_out = split(bytes(text))
    if len(training) < LEAST_BYTES:
        sys.exit(f"{name} give only {len(training)} bytes to train on; put more .txt files in data/, for at least {LEAST_BYTES}")
    partial = PREPARED.with_name("prepared.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    (partial / ".gitignore").write_text("*\n")
    (partial / "train.bin").write_bytes(training)
    (partial / "held_out.bin").write_bytes(held_out)
    about = f"{name}: {len(training):,} bytes to train on and {len(held_out):,} held out"
    (partial / "corpus.json").write_text(json.dumps({"about": about, "sources": [str(f.resolve()) for f in files]}))
    partial.rename(PREPARED)


if __name__ == "__main__":
    if not PREPARED.is_dir():
        prepare()
    print("corpus:", json.loads((PREPARED / "corpus.json").read_text())["about"])
