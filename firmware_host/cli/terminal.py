"""The table in a terminal: its LEDs below the events, and keys in place of hands."""

import asyncio
import os
import sys
import termios
import tty
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from firmware_host.cli.narrator import Printer
from firmware_host.cli.printing import shown
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.output import Output
from firmware_host.events import Announcement
from firmware_host.lights.palette import DARK, Frame, on_screen

_REDRAW_S = 0.04


def draw(daemon: Daemon, footer: str) -> Group:
    """The frame that a strip would get, one segment after another."""
    pixels = iter(daemon.frame)
    ring, others = Text(), Text()
    for segment in daemon.table.lights.segments:
        lit = [next(pixels) for _ in range(segment.pixels)]
        if segment.name == "gap":
            continue
        line = ring if segment.name == "ring" else others
        line.append(f"{segment.name} ", "dim")
        for pixel in reversed(lit) if segment.reverse else lit:
            red, green, blue = on_screen(pixel, daemon.painter.brightness)
            line.append(*(("· ", "dim") if pixel == DARK else ("● ", f"rgb({red},{green},{blue})")))
        line.append(" ")
    caption = Text(shown(daemon.snapshot().scene.caption, daemon.table.spoken), "bold")
    return Group(Text(), caption, ring, others, Text(footer, "dim"))


@asynccontextmanager
async def show_table(
    daemon: Daemon, footer: str, is_behind: Callable[[], bool]
) -> AsyncIterator[None]:
    """Draw the table in the terminal. Frames are skipped while that `is_behind`."""
    with Live(console=Console(), auto_refresh=False, transient=True) as live:
        daemon.attach(_Screen(live, lambda: draw(daemon, footer), is_behind, daemon.table.spoken))
        daemon.wake()
        yield


class _Screen(Output):
    def __init__(
        self, live: Live, draw: Callable[[], Group], is_behind: Callable[[], bool], language: str
    ) -> None:
        self._live, self._draw, self._is_behind = live, draw, is_behind
        self._printer = Printer(as_json=False, language=language)
        self._loop = asyncio.get_running_loop()
        self._redraw: asyncio.TimerHandle | None = None

    def on_frame(self, frame: Frame) -> None:
        self._refresh_soon()

    def on_saved(self, news: Sequence[Announcement]) -> None:
        self._live.console.print(Text("\n".join(map(self._printer.line, news))))
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        self._redraw = self._redraw or self._loop.call_later(_REDRAW_S, self._refresh)

    def _refresh(self) -> None:
        self._redraw = None
        if self._is_behind():
            self._refresh_soon()
        else:
            self._live.update(self._draw(), refresh=True)


def has_keyboard() -> bool:
    """Whether keys can be read. A job in the background would be stopped if it tried."""
    try:
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    except (OSError, ValueError):
        return False


async def read_keys(on_key: Callable[[str], None]) -> None:
    """Pass on each key that is typed, until `q` or the end of input."""
    loop, stdin = asyncio.get_running_loop(), sys.stdin.fileno()
    typed: asyncio.Queue[str] = asyncio.Queue()
    with _unbuffered(stdin):
        loop.add_reader(stdin, lambda: typed.put_nowait(_read(stdin)))
        try:
            while keys := await typed.get():
                # Arrows and the like arrive as an escape and some letters, which are not keys.
                for key in keys.partition("\x1b")[0].lower():
                    if key in "q\x04":
                        return
                    on_key(key)
        finally:
            loop.remove_reader(stdin)


def _read(terminal: int) -> str:
    try:
        return os.read(terminal, 64).decode(errors="ignore")
    except OSError:
        return ""  # It is being closed, which is the end of input.


@contextmanager
def _unbuffered(terminal: int) -> Iterator[None]:
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSANOW)  # A stopped terminal's output would never drain.
    try:
        yield
    finally:
        with suppress(termios.error):  # It may have been closed.
            termios.tcsetattr(terminal, termios.TCSANOW, before)
