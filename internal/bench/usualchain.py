"""The usual voice chain: usualchain.py WHISPER SILERO PIPER MICROPHONE ANSWER…

It waits for 500 ms of silence, runs faster-whisper, and says the next of the
answers with Piper. It prints a line once it listens.
"""

import itertools
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper import WhisperModel
from numpy.typing import NDArray
from piper import PiperVoice

from fasterwhisper import convert

FRAME = 512
CONTEXT = 64
PAUSE_FRAMES = round(0.5 * 16000 / FRAME)
LEAD_FRAMES = 10

Sound = NDArray[np.float32]


def pacat(*arguments: str) -> list[str]:
    return ["pacat", "--raw", "--channels=1", "--latency-msec=20", *arguments]


def utterances(silero: str, microphone: str) -> Iterator[Sound]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    detector = onnxruntime.InferenceSession(silero, options)
    source = subprocess.Popen(pacat("--record", "--format=float32le", "--rate=16000", f"--device={microphone}"), stdout=subprocess.PIPE).stdout
    assert source is not None
    print("listening", flush=True)
    state = np.zeros((2, 1, 128), np.float32)
    frames: list[Sound] = [np.zeros(FRAME, np.float32)]
    speaking, quiet = False, 0
    while data := source.read(4 * FRAME):
        frames.append(np.frombuffer(data, np.float32))
        window = np.concatenate([frames[-2][-CONTEXT:], frames[-1]])[None]
        chance, state = detector.run(None, {"input": window, "state": state, "sr": np.array(16000)})
        if chance.item() >= (0.35 if speaking else 0.5):
            speaking, quiet = True, 0
        elif not speaking:
            frames = frames[-LEAD_FRAMES:]
        elif (quiet := quiet + 1) == PAUSE_FRAMES:
            yield np.concatenate(frames)
            speaking = False


def main() -> None:
    weights, silero, piper, microphone, *answers = sys.argv[1:]
    convert(Path(weights), Path("converted"))
    model = WhisperModel("converted", device="cpu", compute_type="int8", cpu_threads=2)
    voice = PiperVoice.load(piper)

    def recognise(sound: Sound) -> str:
        segments, _ = model.transcribe(sound, language="en", beam_size=1, best_of=1)
        return "".join(segment.text for segment in segments)

    # Neither model's first run is timed.
    recognise(np.zeros(16000, np.float32))
    list(voice.synthesize(answers[0]))
    speaker = subprocess.Popen(pacat("--playback", "--format=s16le", f"--rate={voice.config.sample_rate}"), stdin=subprocess.PIPE, bufsize=0).stdin
    assert speaker is not None
    for sound, answer in zip(utterances(silero, microphone), itertools.cycle(answers)):
        recognise(sound)
        for sentence in voice.synthesize(answer):
            speaker.write(sentence.audio_int16_bytes)


main()
