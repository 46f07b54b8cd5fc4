"""The benchmark: has train.py trained in another process, and scores the saved graph on held-out text.

None of the project's code runs in this process, so it can change neither the scoring nor what is printed.
With --smoke it trains for a moment only, to show that everything is installed.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

# The time of one training run. On the CPU it is processor time, summed over the cores.
CPU_SECONDS = 30.0
GPU_SECONDS = 120.0
# The last step and saving the graph may take this much longer.
GRACE_SECONDS = 4.0
CONTEXT = 64
ROWS = 64
MOST_BATCHES = 64

Model = Callable[[np.ndarray], np.ndarray]


def fit(model: Path, smoke: bool) -> float:
    """Returns the seconds that training took."""
    seconds = (1.0, 1.0) if smoke else (CPU_SECONDS, GPU_SECONDS)
    command = [sys.executable, "-I", "-u", Path(__file__).with_name("fit.py"), model, ROWS, CONTEXT, *seconds]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        for line in child.stdout or ():
            print("train:", " ".join(line.decode(errors="replace").replace("METRIC", "metric").splitlines()), flush=True)
    if child.returncode != 0 or not model.exists():
        sys.exit(f"training ended with status {child.returncode} and gave no model")
    timing = json.loads(model.with_suffix(".json").read_text())
    if timing["took"] > timing["allowed"] + GRACE_SECONDS and not smoke:
        sys.exit(f"training took {timing['took']:.0f} s of {timing['allowed']:.0f}; return when progress() reaches 1")
    return float(timing["took"])


def load(model: Path) -> Model:
    """Returns the function from bytes to the log-probabilities of each next byte."""
    # Not before training has ended, since that needs the GPU's memory.
    import jax

    call = jax.jit(jax.export.deserialize(bytearray(model.read_bytes())).call)

    def predict(tokens: np.ndarray) -> np.ndarray:
        logits = np.asarray(call(tokens), dtype=np.float64)
        if logits.shape != (ROWS, CONTEXT, 256) or not np.isfinite(logits).all():
            sys.exit(f"the model must give finite logits of shape {(ROWS, CONTEXT, 256)}; its shape is {logits.shape}, or training diverged")
        logits -= logits.max(axis=-1, keepdims=True)
        return logits - np.log(np.exp(logits).sum(axis=-1, keepdims=True))

    return predict


def held_out() -> np.ndarray:
    """Returns batches of rows from all over the held-out text. They are the same in every run."""
    text = np.fromfile("data/prepared/held_out.bin", dtype=np.uint8)
    rows = text[: len(text) - len(text) % (CONTEXT + 1)].reshape(-1, CONTEXT + 1)
    batches = min(len(rows) // ROWS, MOST_BATCHES)
    chosen = np.linspace(0, len(rows) - 1, batches * ROWS).astype(int)
    return rows[chosen].astype(np.int32).reshape(ROWS, batches, CONTEXT + 1).swapaxes(0, 1)


def check_causal(predict: Model, batches: np.ndarray) -> None:
    """Changes each row after some point, which must change no prediction up to there."""
    rng = np.random.default_rng()
    for batch in rng.permutation(batches)[:4]:
        tokens = batch[:, :-1]
        same = np.arange(CONTEXT) <= rng.permutation(np.arange(ROWS) % CONTEXT)[:, None]
        changed = np.where(same, tokens, rng.permutation(tokens))
        if np.abs(predict(tokens) - predict(changed))[same].max() > 0.01:
            sys.exit("the model looks ahead: a prediction may depend only on the earlier bytes of its row")


def bits_per_byte(predict: Model, batches: np.ndarray) -> float:
    nats = [-np.take_along_axis(predict(batch[:, :-1]), batch[:, 1:, None], axis=-1).mean() for batch in batches]
    return float(np.mean(nats)) / math.log(2)


def main(smoke: bool) -> None:
    if not Path("data/prepared/held_out.bin").is_file():
        sys.exit("data/prepared is missing; `/autoresearch setup` makes it, and worktree.links must hold data")
    # JAX would take most of the GPU's memory at once, and fail where a desktop has some.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.graph")
        took = fit(model, smoke)
        predict = load(model)
    batches = held_out()[: 1 if smoke else None]
    check_causal(predict, batches)
    score = bits_per_byte(predict, batches)
    if not smoke:
        print(f"METRIC val_bpb={score:.5f} bpb lower")
        print(f"METRIC train_seconds={took:.1f} s lower")


if __name__ == "__main__":
    main("--smoke" in sys.argv[1:])
