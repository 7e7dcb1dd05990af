"""Where the virtual pieces stood before each thing that was done, so that undo can put them back.

The daemon's undo steps are not enough. A flick that is then corrected takes two of them, and a
push that picks nothing up takes none.
"""

from typing import Any

from msgspec import Struct

from firmware_host.referee.snapshot import Snapshot


class Layout(Struct, frozen=True):
    """One game's pieces at one time."""

    game: tuple[str, int]
    """Its name and seed."""
    pieces: Any
    """What their `keep` gave."""

    def is_of(self, now: Snapshot) -> bool:
        return self.game == (now.setup.game, now.setup.seed)


class Entry(Struct):
    """One gesture, or one step that came from elsewhere, such as a correction."""

    before: Layout
    seq: int
    """The last event before it. Its steps are the later ones, up to `step`."""
    gesture: bool
    """Whether all of its steps must be taken back together."""
    step: int = 0
    """0 if it has made none."""


class History(Struct):
    entries: list[Entry] = []
    seq: int = 0
    """The last event that has been seen."""

    @property
    def last(self) -> Entry | None:
        return self.entries[-1] if self.entries else None

    def begin_gesture(self, before: Layout) -> None:
        self.entries.append(Entry(before, self.seq, gesture=True))

    def end_gesture(self, after: Layout) -> None:
        """Forget a gesture that changed nothing, or an undo would be spent on it."""
        if (last := self.last) and not last.step and last.before == after:
            self.entries.pop()

    def follow(self, now: Snapshot, layout: Layout, in_gesture: bool) -> None:
        """Note any new step. `layout` is the pieces, which have not yet been tidied after it."""
        if (step := now.last_step or 0) > self.seq:
            if not (in_gesture and self.entries and layout.is_of(now)):
                self.entries.append(Entry(layout, self.seq, gesture=False))
            self.entries[-1].step = step
        self.seq = now.seq
        reach = now.first_step or 0
        del self.entries[
            : max((n for n, it in enumerate(self.entries, 1) if 0 < it.step < reach), default=0)
        ]

    def undone(self, now: Snapshot) -> Entry | None:
        """The earliest entry that has lost a step to the daemon's `undo`."""
        return next((it for it in self.entries if it.step > (now.last_step or 0)), None)

    def rewind(self, entry: Entry, now: Snapshot) -> None:
        """Drop the entries after this one, and this one too unless some of its steps stand."""
        entry.step = now.last_step or 0
        index = next(n for n, each in enumerate(self.entries) if each is entry)
        del self.entries[index + (entry.step > entry.seq) :]
