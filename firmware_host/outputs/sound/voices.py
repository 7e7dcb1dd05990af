"""Turns words, and a family's recordings, into samples. Each is the work of another program."""

import io
import os
import sys
import tempfile
import wave
from array import array
from collections.abc import Sequence
from pathlib import Path

from firmware_host.errors import UserError
from firmware_host.outputs.sound.samples import RATE, from_levels, trimmed
from firmware_host.programs import run

_WORDS_A_MINUTE = "155"
_LONGEST_WORDS = 500
_LONGEST_RECORDING_S = "30"


def espeak(words: str, voice: str) -> bytes:
    command = ["espeak-ng", "--stdin", "--stdout", "-b", "1", "-s", _WORDS_A_MINUTE, "-v", voice]
    cure = "Run `espeak-ng --voices`, and check `voice` under [sound]."
    spoken = run(command, _as_text(words).encode(), "sudo apt install espeak-ng", cure)
    if not spoken:
        return b""
    with wave.open(io.BytesIO(spoken)) as file:
        if file.getframerate() != RATE:
            raise UserError(f"voice {voice!r}", "it is not one of espeak-ng's own", cure)
        return trimmed(file.readframes(len(spoken)))


def piper(texts: Sequence[str], model: str) -> list[bytes]:
    """Several at a time, because a voice is slow to load. Each must have something to say."""
    program = Path(sys.executable).with_name("piper")
    install = f"{sys.executable} -m pip install piper-tts"
    cure = "Check `piper` under [sound], and that the voice's .onnx.json file is beside it."
    with tempfile.TemporaryDirectory() as folder:
        command = [os.fspath(program), "--model", model, "--output-dir", folder]
        run(command, "".join(f"{_as_text(each)}\n" for each in texts).encode(), install, cure)
        files = sorted(Path(folder).iterdir(), key=lambda file: int(file.stem))  # Named by time.
        if len(files) != len(texts):
            raise UserError("piper", "it has left some phrases out", cure)
        return [decoded(file) for file in files]


def decoded(path: Path) -> bytes:
    """Read a sound file of any kind, even out its loudness, and cut the silence off its ends."""
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", f"file:{path}"]
    command += ["-t", _LONGEST_RECORDING_S, "-ac", "1", "-ar", str(RATE), "-f", "s16le", "-"]
    cure = f"Record {path} again, or remove it."
    return trimmed(from_levels(array("h", run(command, b"", "sudo apt install ffmpeg", cure))))


def _as_text(words: str) -> str:
    """Both synthesisers take what is between [[ and ]] as phonemes, and espeak-ng has controls."""
    return "".join(
        letter if letter.isprintable() and letter not in "[]" else " "
        for letter in words[:_LONGEST_WORDS]
    )
