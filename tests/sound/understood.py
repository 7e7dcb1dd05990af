"""How much of a game's sound Whisper understands. It is run by hand, as docs/sound.md describes.

Two scripted players play a game of each kind at `referee` level, and wait for the table to finish
speaking. Whisper is told the language and nothing else, and hears the output of `replay --sound`.
Case and punctuation are ignored, but a word that only sounds the same, such as "read" for "red", is
wrong. Words that Whisper adds, as it does by repeating itself in French, are counted separately.

Whisper is not a child, who hears the same few sentences in every turn and sees the lights.
"""

import argparse
import itertools
import re
import tempfile
from pathlib import Path

import jiwer
from num2words import num2words
from transformers import pipeline
from transformers.pipelines.audio_utils import ffmpeg_read

from firmware_host.testing.table import SimTable
from tests.support import tableref

MODEL = "openai/whisper-small"
RATE = 16_000
WINDOW_S = 25
LISTEN_S = 8
"""The players wait this long after each move, so that nothing is cut short."""


def play_turtle(table):
    zones = itertools.cycle(("centre", "miss", "edge"))
    while not table.state.over:
        table.flick(next(zones))
        table.advance(LISTEN_S)
        for _ in range(table.state.flips):
            if not table.state.over:
                balls = table.state.balls[table.state.player - 1]
                table.press(("top", "middle", "bottom")[balls.index(min(balls))], gap=LISTEN_S / 2)
        if not table.state.over:
            table.press("pass", gap=LISTEN_S)


def play_snails(table):
    dice = itertools.cycle(enumerate(("one", "two", "three", "four"), 1))
    for trinket in ("top", "top", "middle", "middle", "bottom", "bottom", "top", "middle"):
        turns, button = next(dice)
        table.press(button, gap=LISTEN_S / 2)
        table.roll(("red", "blue")[table.state.player - 1], turns, 0.7, rest=LISTEN_S / 2)
        table.press(trinket, "pass", gap=LISTEN_S)
    for colour in ("red", "blue"):
        table.press("one", gap=LISTEN_S / 2)
        table.cross_finish(colour)
        table.advance(LISTEN_S)
        if not table.state.over:
            table.press("pass", gap=LISTEN_S)
    assert table.state.over


def windows(samples):
    """Stretches that Whisper can take whole, each cut in a silence."""
    gap = RATE // 2
    while samples.any():
        samples = samples[max(0, samples.nonzero()[0][0] - gap) :]
        ends = range(WINDOW_S * RATE, gap, -gap)
        end = next(end for end in ends if not samples[end - gap : end].any())
        yield samples[:end]
        samples = samples[end:]


def plain(text, language):
    """Lower-case words, with numbers spelt out."""
    spelt = re.sub(r"\d+", lambda number: f" {num2words(number[0], lang=language)} ", text)
    return " ".join(re.findall(r"\w+", spelt.lower()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("--table", help="a table file, for its voice")
    given = parser.parse_args()
    language, voice = given.language, ["--table", given.table] if given.table else []
    whisper = pipeline("automatic-speech-recognition", MODEL)
    for game, play in (("turtle", play_turtle), ("snails", play_snails)):
        with tempfile.TemporaryDirectory() as folder:
            recording, sound = Path(folder, "game.vcd"), Path(folder, "game.wav")
            with SimTable(game, 2, "referee", table=given.table, record=recording) as table:
                table.advance(LISTEN_S)
                play(table)
            options = ("--sound", sound, "--language", language, *voice)
            tableref("replay", recording, *options, timeout=600, check=True)
            samples = ffmpeg_read(sound.read_bytes(), RATE)
        forced = {"language": language, "task": "transcribe"}
        heard = [whisper(part, generate_kwargs=forced)["text"] for part in windows(samples)]
        said = plain(" ".join(table.said(language)), language)
        result = jiwer.process_words(said, plain(" ".join(heard), language))
        print(*heard, sep="\n")
        words = len(said.split())
        print(f"{game}: {result.hits} of {words} words right, and {result.insertions} added")


if __name__ == "__main__":
    main()
