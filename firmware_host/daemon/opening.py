"""Opens a daemon with the files that it keeps, on the game that the last run left."""

import logging
import random
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from firmware_host.daemon.clock import Clock, Timer
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.interfaces import Output
from firmware_host.daemon.journal import Journal
from firmware_host.daemon.options import RunOptions
from firmware_host.daemon.recorder import Recorder
from firmware_host.daemon.store import LastRun
from firmware_host.daemon.volume import VolumeFile
from firmware_host.games.catalogue import broken_games, find_game
from firmware_host.referee.guard import FAILED, UNUSABLE, fault_of
from firmware_host.referee.memory import Checkpoint
from firmware_host.referee.saved import steps_until, why_unfit
from firmware_host.table import Table

_log = logging.getLogger(__name__)

_NOTICE_S = 120.0
_LOOK_FOR_GAMES_S = 0.25
"""Loading the installed games is slow, so it waits until the table is lit."""


@contextmanager
def open_daemon(
    table: Table,
    options: RunOptions,
    clock: Clock,
    levels: Mapping[str, int],
    nodes: Collection[str],
    lag: float = 0.0,
) -> Iterator[Daemon]:
    """`levels` are the Pi's pins now, and `nodes` those that will report."""
    preset = options.preset(table)
    with ExitStack() as stack:
        journal, last = None, LastRun()
        if options.journal:
            keep = table.kiosk.keep_events if table.kiosk.enabled else None
            journal = Journal(options.journal, keep)
            stack.callback(journal.close)
            last = journal.last_run
        volume = None
        if journal and table.sound.audible:
            volume = stack.enter_context(closing(VolumeFile(journal.path.parent, table.sound)))
        wanted = last.saved if last.saved and options.resumes(table, last.saved) else None
        unfit = partial(why_unfit, games=options.games)
        why_not = wanted and unfit(wanted)
        saved = None if why_not else wanted
        family, absent = options.family(table, last.saved.setup) if last.saved else (None, ())
        set_aside = not wanted and _is_worth_keeping(table, options, last)
        saved = last.saved if set_aside else saved
        steps = steps_until(saved, last.steps, unfit) if saved else ()
        if saved and table.kiosk.enabled:
            from firmware_host.referee.kiosk import handed_on

            saved, steps = handed_on(find_game(saved.setup.game, options.games), saved, steps)
        start = Checkpoint(
            preset,
            saved,
            steps,
            seq=last.seq,
            seed=random.getrandbits(32) if options.seed is None else options.seed,
            levels=dict(levels),
            nodes=dict.fromkeys(nodes),
            learnt=None if options.forget_lake else last.learnt,
            volume=volume.read() if volume else None,
            laid_out=options.laid_out,
            flags=options.flags,
            family=family,
            absent=absent,
            set_aside=set_aside,
            has_screen=table.web.enabled,
        )
        daemon = Daemon(table, start, clock, journal, lag, options.games)
        if options.record:
            stack.callback(Recorder(options.record, daemon, start).close)
        if volume:
            daemon.attach(volume)
        if journal:
            daemon.attach(_DamageNotice(daemon, journal))
        if wanted and why_not:
            name = wanted.setup.game
            cause = f"The game {name}: it has changed, and cannot read its unfinished game"
            daemon.report_fault(FAILED, name, f"{cause} ({why_not}). A new game has begun.")
        look = clock.call_at(clock.time() + _LOOK_FOR_GAMES_S, lambda: _name_broken_games(daemon))
        stack.callback(look.cancel)
        yield daemon
        daemon.close()


def save_last_minutes(daemon: Daemon, folder: Path) -> None:
    path = folder / f"last-minutes-{daemon.snapshot().seq}.vcd"
    try:
        with path.open("w", encoding="utf-8") as out:
            daemon.black_box.save(out, daemon.complete)
    except OSError as error:
        _log.warning("%s: the last minutes could not be saved: %s.", path, error.strerror)
    else:
        _log.info("The last minutes of input are in %s", path)


def _is_worth_keeping(table: Table, options: RunOptions, last: LastRun) -> bool:
    """Whether `undo` should bring back the last run's game, though this run does not resume it."""
    if table.kiosk.enabled or not last.saved or last.saved.ended or not last.steps:
        return False
    return not why_unfit(last.saved, options.games)


def _name_broken_games(daemon: Daemon) -> None:
    for broken in broken_games():
        daemon.raise_fault(fault_of(broken, UNUSABLE))


class _DamageNotice(Output):
    """Raises a fault when the journal is salvaged. That is soon over, so it ends by itself."""

    def __init__(self, daemon: Daemon, journal: Journal) -> None:
        self._clock = daemon.clock
        self._report = partial(daemon.report_fault, "journal_damaged", "journal")
        self._damage = journal.damage
        self._ending: Timer | None = None
        journal.on_damage = daemon.wake

    def on_wake(self) -> None:
        while self._damage:
            self._report(self._damage.popleft())
            if self._ending:
                self._ending.cancel()
            due = self._clock.time() + _NOTICE_S
            self._ending = self._clock.call_at(due, lambda: self._report(None))
