"""A small transformer that predicts the next byte. Experiments may change all of this file."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

GPU = jax.default_backend() != "cpu"

LEARNING_RATE = 0.002
WEIGHT_DECAY = 0.1
WARMUP_STEPS = 20
BATCH = 128 if GPU else 8
WIDTH = 256 if GPU else 64
LAYERS = 4 if GPU else 1
HEADS = 4

Params = dict[str, jax.Array]


def init(rng: np.random.Generator, context: int) -> Params:
    shapes = {"embed": (256, WIDTH), "position": (context, WIDTH), "head": (WIDTH, 256)}
    for i in range(LAYERS):
        shapes[f"qkv{i}"], shapes[f"out{i}"] = (WIDTH, 3 * WIDTH), (WIDTH, WIDTH)
        shapes[f"up{i}"], shapes[f"down{i}"] = (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)
    return {name: jax.device_put(rng.normal(0, 0.04, shape).astype(np.float32)) for name, shape in shapes.items()}


def norm(x: jax.Array) -> jax.Array:
    return x * jax.lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-6)


def forward(p: Params, tokens: jax.Array) -> jax.Array:
    x = p["embed"][tokens] + p["position"]
    for i in range(LAYERS):
        qkv = (norm(x) @ p[f"qkv{i}"]).reshape(*tokens.shape, 3 * HEADS, -1)
        mixed = jax.nn.dot_product_attention(*jnp.split(qkv, 3, axis=2), is_causal=True)
        x += mixed.reshape(x.shape) @ p[f"out{i}"]
        x += jax.nn.relu(norm(x) @ p[f"up{i}"]) @ p[f"down{i}"]
    return norm(x) @ p["head"]


def loss_of(p: Params, rows: jax.Array) -> jax.Array:
    log_probs = jax.nn.log_softmax(forward(p, rows[:, :-1]))
    return -jnp.take_along_axis(log_probs, rows[:, 1:, None], axis=-1).mean()


@jax.jit
def adamw(p: Params, mean: Params, square: Params, rows: jax.Array, step: int, rate: float) -> tuple[Params, Params, Params, jax.Array]:
    loss, grads = jax.value_and_grad(loss_of)(p, rows)
    mean = {k: 0.9 * mean[k] + 0.1 * grads[k] for k in p}
    square = {k: 0.99 * square[k] + 0.01 * grads[k] ** 2 for k in p}
    move = {k: mean[k] / (1 - 0.9**step) / (jnp.sqrt(square[k] / (1 - 0.99**step)) + 1e-8) for k in p}
    return {k: p[k] - rate * (move[k] + WEIGHT_DECAY * p[k]) for k in p}, mean, square, loss


def train(text: np.ndarray, context: int, progress: Callable[[], float], seed: int) -> Callable[[jax.Array], jax.Array]:
    """Trains on the bytes of text until progress() reaches 1.

    Returns a JAX function from bytes [rows, context] to the logits of each next byte [rows, context, 256].
    """
    rng = np.random.default_rng(seed)
    p = init(rng, context)
    mean = square = {k: jax.device_put(np.zeros(p[k].shape, np.float32)) for k in p}
    step = 0
    while (done := progress()) < 1:
        step += 1
        starts = rng.integers(0, len(text) - context, BATCH)
        rows = text[starts[:, None] + np.arange(context + 1)].astype(np.int32)
        rate = LEARNING_RATE * min(1.0, step / WARMUP_STEPS, 2 * (1 - done))
        p, mean, square, loss = adamw(p, mean, square, rows, step, rate)
        # JAX runs ahead of the work, which would then go on after the time is up.
        loss.block_until_ready()
        if step % 200 == 0:
            print(f"step {step}: loss {float(loss):.3f}")
    print(f"{step} steps")
    return lambda tokens: forward(p, tokens)
