"""What the page is told, in parts that change at different rates. docs/api.md describes them."""

from collections.abc import Mapping
from typing import Any

from firmware_host.daemon.daemon import Daemon
from firmware_host.events import Phrase, Speech
from firmware_host.games import GameType, Table
from firmware_host.language import worded
from firmware_host.lights.palette import on_screen
from firmware_host.referee.phrases import reminder
from firmware_host.referee.setup import last_choices, next_to_join
from firmware_host.web.files import files_of

View = dict[str, Any]


def fixed_view(table: Table, games: Mapping[str, GameType]) -> View:
    """What never changes. It is picked key by key, since the table file also holds passwords."""
    return {
        "name": table.name,
        "kiosk": table.kiosk.enabled,
        "abandoned_s": table.kiosk.abandoned_s,
        "speaker": table.sound.enabled,
        "audible": table.sound.audible,
        "colours": table.colours,
        "games": [_game(table, game) for game in games.values()],
        "boards": games["turtle"].section_of(table).boards,  # The API promises this key.
        "lake": table.lake,
        "segments": table.lights.segments,
        "switches": table.switches,
        "snails": table.race.snails,
    }


def live_view(daemon: Daemon, language: str) -> View:
    """What changes in play."""
    now, brightness = daemon.snapshot().shown, daemon.painter.brightness
    choices = last_choices(daemon.table, daemon.games(), now.setup)
    return {
        "game": {
            "setup": now.setup,
            "state": now.state,
            "facts": now.game.facts(now.state),
            "scores": now.game.scores(now.state),
            "places": now.places,
            "choices": choices,
            "absent": next_to_join(daemon.table, choices, now.setup),
            "under_way": now.under_way,
        },
        "language": language,
        "scene": {
            "caption": worded(now.scene.caption, language),
            "menu": now.menu_open,
            "choice": now.menu and worded(now.menu, language),
            "idle": now.idle,
            "reminder": worded(reminder(now.setup, now.state).words, language),
        },
        "volume": now.volume,
        "leds": ["#" + bytes(on_screen(pixel, brightness)).hex() for pixel in daemon.frame],
        "faults": [
            {"kind": fault.kind, "subject": fault.subject, "message": fault.message}
            for fault in now.faults
        ],
    }


def phrase_view(phrase: Phrase | None, language: str) -> View | None:
    if not phrase:
        return None
    return {"words": worded(phrase.words, language), "waits": phrase.waits, "kind": phrase.kind}


def speech_view(speech: Speech, language: str) -> View:
    return {"cuts": speech.cuts, "phrases": [phrase_view(it, language) for it in speech.phrases]}


def _game(table: Table, game: GameType) -> View:
    return {
        "name": game.name,
        "title": game.title,
        "colour": str(game.colour),
        "players": sorted(game.player_counts),
        "levels": table.kiosk.levels if table.kiosk.offers(game.name) else (),
        "actions": [action.__struct_config__.tag for action in game.actions],
        "files": sorted(files_of(game)),
    }
