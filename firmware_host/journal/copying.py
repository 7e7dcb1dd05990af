"""Makes a whole copy of a journal, checks one, and readies one to take another's place."""

from collections import deque
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

from firmware_host.errors import UserError
from firmware_host.journal import file, log, past
from firmware_host.journal.reading import check_log, load, read_index, read_last_run
from firmware_host.journal.rows import Damaged
from firmware_host.journal.salvage import salvage
from firmware_host.journal.writing import put_current


def copy(path: Path, to: Path, on_loss: past.OnLoss) -> None:
    """Copy the journal as it stood after one commit, or all that can be read of a damaged one."""
    try:
        check_log(path)
        with file.open_to_read(path) as db:
            if not db:
                raise Damaged("it has gone")
            file.draft_of(db, to).replace(to)
        check(to)
    except Damaged:
        salvaged, loss = salvage(path)
        with closing(salvaged):
            file.draft_of(salvaged, to).replace(to)
        on_loss(loss)


def check(path: Path) -> None:
    """Read every row. Raises Damaged, or UserError if the format is newer."""
    load(path)
    deque(chain(past.events(path), past.games(path)), maxlen=0)


def carries_on(path: Path, earlier: Path) -> bool:
    """Whether a journal has every event of an earlier copy, but for the oldest, which kiosks drop.

    Raises Damaged.
    """
    query = (
        "SELECT 1 FROM earlier.events AS was LEFT JOIN main.events AS now USING (seq, wall)"
        " WHERE now.seq IS NULL AND was.seq >= (SELECT coalesce(min(seq), 0) FROM main.events)"
    )
    with file.open_to_read(path) as db:
        if not db:
            return False
        db.execute("ATTACH ? AS earlier", (f"{earlier.absolute().as_uri()}?immutable=1",))
        return not db.execute(query).fetchone()


def last_number(path: Path) -> int:
    """The last `seq` that the journal has given out. Raises Damaged."""
    with file.open_to_read(path) as db:
        return read_index(db).seq if db else 0


def last_number_known(path: Path) -> int:
    """The highest `seq` of which there is any trace, however little can be read."""
    seq = 0
    with suppress(UserError, *file.UNREADABLE):
        try:
            seq = last_number(path)
        except Damaged:
            with closing(salvage(path).db) as db:
                seq = read_index(db).seq
    return max(seq, log.receipt(path).seq)


def number_after(path: Path, seq: int) -> None:
    """Make sure that a sound journal's next event comes after `seq`, and write its receipt."""
    with closing(file.open_to_write(path)) as db:
        last_run = read_last_run(db)
        if seq > last_run.seq:
            with db:
                put_current(db, last_run.saved, last_run.learnt, seq)
        log.empty(db, path, max(seq, last_run.seq))
