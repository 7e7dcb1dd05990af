"""The retained summary, for those who join late or do not care to follow events."""

from typing import Any

from firmware_host.referee.snapshot import Snapshot


def summary(table: str, now: Snapshot, seq: int) -> dict[str, Any]:
    setup, state = now.setup, now.state
    return {
        "seq": seq,
        "table": table,
        "status": "over" if state.over else "abandoned" if now.idle else "playing",
        "game": setup.game,
        "title": now.game.kind.title,
        "level": setup.level,
        "names": setup.names,
        "colours": setup.colours,
        "player": state.player,
        "faults": [fault.message for fault in now.faults],
        "state": state,
    }
