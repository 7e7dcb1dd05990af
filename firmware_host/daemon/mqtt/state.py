"""The retained summary, for those who join late or do not care to follow events."""

from typing import Any

from firmware_host.referee.referee import Referee


def summary(referee: Referee, seq: int) -> dict[str, Any]:
    setup, state = referee.match.game.setup, referee.match.state
    return {
        "seq": seq,
        "table": referee.table.name,
        "status": "over" if state.over else "abandoned" if referee.idle else "playing",
        "game": setup.game,
        "title": referee.match.game.title,
        "level": setup.level,
        "names": setup.names,
        "colours": setup.colours,
        "player": state.player,
        "faults": [fault.message for fault in referee.faults.values()],
        "state": state,
    }
