"""Runs faster-whisper for the speech part: fasterwhisper.py WEIGHTS CONVERTED.

Each line of stdin is a request, {"path", "language"}, for a recording.
Each line of stdout is its answer, {"text", "seconds"}.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from ctranslate2.specs import WhisperSpec
from ctranslate2.specs.attention_spec import MultiHeadAttentionSpec
from ctranslate2.specs.common_spec import Conv1DSpec, LayerNormSpec, LinearSpec
from faster_whisper import WhisperModel, decode_audio
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def convert(source: Path, target: Path) -> None:
    """Does the work of ct2-transformers-converter, which would need PyTorch."""
    config = json.loads((source / "config.json").read_text())
    tensors = {name.removeprefix("model."): value for name, value in load_file(source / "model.safetensors").items()}

    def linear(spec: LinearSpec | Conv1DSpec, *names: str) -> None:
        weights = [tensors[f"{name}.weight"] for name in names]
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate([tensors.get(f"{name}.bias", np.zeros(len(w), w.dtype)) for name, w in zip(names, weights)])

    def norm(spec: LayerNormSpec, name: str) -> None:
        spec.gamma, spec.beta = tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def attention(spec: MultiHeadAttentionSpec, name: str, *groups: str) -> None:
        norm(spec.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(spec.linear, [*groups, "out"]):
            linear(projection, *(f"{name}.{kind}_proj" for kind in group.split()))

    model = WhisperSpec(*(config[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads")))
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = tensors["decoder.embed_tokens.weight"]
    for side, stack in (("encoder", model.encoder), ("decoder", model.decoder)):
        stack.position_encodings.encodings = tensors[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for i, layer in enumerate(stack.layer):
            name = f"{side}.layers.{i}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    model.register_vocabulary(sorted(ids, key=ids.__getitem__))
    model.config.suppress_ids = config["suppress_tokens"]
    model.config.suppress_ids_begin = config["begin_suppress_tokens"]
    model.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))
    model.validate()
    model.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    model.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def main() -> None:
    source, converted = map(Path, sys.argv[1:])
    convert(source, converted)
    model = WhisperModel(str(converted), device="cpu", compute_type="int8", cpu_threads=2)
    for line in sys.stdin:
        request = json.loads(line)
        samples = decode_audio(request["path"])
        started = time.perf_counter()
        segments, _ = model.transcribe(samples, language=request["language"], beam_size=1, best_of=1)
        text = "".join(segment.text for segment in segments)
        print(json.dumps({"text": text, "seconds": time.perf_counter() - started}), flush=True)


if __name__ == "__main__":
    main()
