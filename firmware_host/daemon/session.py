"""One run of the daemon: which game it starts in, and the files that it keeps."""

import logging
import random
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from firmware_host.daemon.clock import Clock, Timer
from firmware_host.daemon.daemon import Daemon
from firmware_host.daemon.journal import Journal
from firmware_host.daemon.recorder import Recorder
from firmware_host.daemon.store import Kept
from firmware_host.errors import UserError
from firmware_host.games import GameType, Setup, find_game
from firmware_host.referee.actions import NewGame, entrants
from firmware_host.referee.memory import Saved, Start
from firmware_host.table import Table
from firmware_host.table.schema import Board, Level

_log = logging.getLogger(__name__)

_NOTICE_S = 120.0


@dataclass(frozen=True)
class Session:
    """What was asked for. Whatever is None is left to the journal and the table file."""

    game: str | None = None
    players: int | tuple[str, ...] | None = None
    level: Level | None = None
    new: bool = False
    journal: Path | None = None
    record: Path | None = None
    seed: int | None = None
    default_level: Level = "lights"
    boards: tuple[Board, ...] = ()
    games: tuple[GameType, ...] = ()
    """Games beyond those that are installed."""
    forget_lake: bool = False

    def preset(self, table: Table) -> NewGame:
        game = find_game(self.game or table.play.game, self.games).name
        level = self.level or table.play.level or self.default_level
        return NewGame(game, level, entrants(self.players or table.play.players))

    def resumes(self, table: Table, saved: Saved) -> bool:
        """A game at `lights` level never ends, so a changed preset must not wait for it to."""
        setup = saved.setup
        try:
            over = msgspec.convert(saved.state, find_game(setup.game, self.games).state_type).over
        except UserError:
            return False  # Its game has been uninstalled.
        current = setup.level == "referee" or setup.preset == table.play
        return current and not (self.new or over) and self.allows(setup)

    def allows(self, setup: Setup | NewGame) -> bool:
        """Whether a game is as was asked, in all that was asked."""
        names = tuple(player.name for player in setup.players)
        return (
            (self.game or setup.game).lower() == setup.game
            and self.level in (None, setup.level)
            and self.players in (None, len(names), names)
        )


@contextmanager
def open_daemon(
    table: Table,
    session: Session,
    clock: Clock,
    levels: Mapping[str, int],
    nodes: Collection[str],
    lag: float = 0.0,
) -> Iterator[Daemon]:
    """`levels` are the Pi's pins now, and `nodes` those that will report."""
    preset = session.preset(table)
    with ExitStack() as stack:
        journal, kept = None, Kept()
        if session.journal:
            keep = table.kiosk.keep_events if table.kiosk.enabled else None
            journal = Journal(session.journal, keep, session.games)
            stack.callback(journal.close)
            kept = journal.kept
        saved = kept.saved if kept.saved and session.resumes(table, kept.saved) else None
        start = Start(
            preset,
            saved,
            kept.steps if saved else (),
            seq=kept.seq,
            seed=random.getrandbits(32) if session.seed is None else session.seed,
            boards=session.boards,
            levels=dict(levels),
            nodes=dict.fromkeys(nodes),
            learnt=None if session.forget_lake else kept.learnt,
        )
        daemon = Daemon(table, start, clock, journal, lag, session.games)
        if session.record:
            stack.callback(Recorder(session.record, daemon, start).close)
        if journal:
            _announce_damage(daemon, journal)
        yield daemon
        daemon.close()


def save_last_minutes(daemon: Daemon, folder: Path) -> None:
    path = folder / f"last-minutes-{daemon.referee.match.seq}.vcd"
    try:
        with path.open("w", encoding="utf-8") as out:
            daemon.black_box.save(out, daemon.complete)
    except OSError as error:
        _log.warning("%s: the last minutes could not be saved: %s.", path, error.strerror)
    else:
        _log.info("The last minutes of input are in %s", path)


def _announce_damage(daemon: Daemon, journal: Journal) -> None:
    """Raise a fault when the journal is salvaged. That is soon over, so it ends by itself."""
    fault = "journal_damaged", "journal"
    ending: Timer | None = None

    def look() -> None:
        nonlocal ending
        while journal.damage:
            daemon.trouble(*fault, journal.damage.popleft())
            if ending:
                ending.cancel()
            due = daemon.clock.time() + _NOTICE_S
            ending = daemon.clock.call_at(due, lambda: daemon.trouble(*fault, None))

    journal.on_damage = daemon.wake
    daemon.on_wake.append(look)
