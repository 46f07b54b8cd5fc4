"""Runs train.py against the clock, and saves its model as a graph with no Python in it. evaluate.py starts this."""

import importlib
import json
import os
import secrets
import sys
import time
from pathlib import Path

import jax
import numpy as np


def close_corpus() -> None:
    """From here on, Python opens no file of the corpus and starts no program."""
    sources = set(json.loads(Path("data/prepared/corpus.json").read_text())["sources"])
    folders = (os.path.realpath("data") + os.sep, os.path.realpath("data/prepared") + os.sep)

    def watch(event: str, args: tuple[object, ...]) -> None:
        if event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork"):
            raise PermissionError("training may start no other process")
        if event != "open" or not isinstance(args[0], (str, bytes, os.PathLike)):
            return
        path = os.path.realpath(os.fsdecode(args[0]))
        # Python's library may be the corpus, and still has to be imported.
        importing = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
        if path.startswith(folders) or path in sources and not importing:
            raise PermissionError(f"{path} has held-out text; learn from the text that train() is given")

    sys.addaudithook(watch)


def main(model: Path, rows: int, context: int, cpu_seconds: float, gpu_seconds: float) -> None:
    text = np.fromfile("data/prepared/train.bin", dtype=np.uint8)
    device = jax.default_backend()
    # Processor time gives each run the same work, whatever else the machine is doing.
    clock, seconds = (time.process_time, cpu_seconds) if device == "cpu" else (time.monotonic, gpu_seconds)
    print("device:", device)
    close_corpus()
    sys.dont_write_bytecode = True
    sys.path.append(os.getcwd())
    start = clock()
    predict = importlib.import_module("train").train(text, context, lambda: (clock() - start) / seconds, secrets.randbits(31))
    graph = jax.export.export(jax.jit(predict))(jax.ShapeDtypeStruct((rows, context), np.int32))
    took = clock() - start
    model.write_bytes(graph.serialize())
    model.with_suffix(".json").write_text(json.dumps({"took": took, "allowed": seconds}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]), float(sys.argv[5]))
