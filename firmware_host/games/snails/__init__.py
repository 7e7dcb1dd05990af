"""Vroom Vroom, the snail race. Its rules and our rulings are numbered in seeds/vroom-vroom.md."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from firmware_host.events import Event
from firmware_host.games import (
    Game,
    NewGame,
    Outcome,
    Phrase,
    Problem,
    Refusal,
    Scene,
    Setup,
    Table,
)
from firmware_host.games.corrections import SetFinished, SetTurn
from firmware_host.games.snails import lights, phrases, rules
from firmware_host.games.snails.section import RaceSection, control_problems, dice_problems
from firmware_host.games.snails.state import RAINBOW, RaceState, Rolled, SetTrinket
from firmware_host.moves import Move


class VroomVroom(Game[RaceState]):
    name = "snails"
    title = "Vroom Vroom"
    colour = "orange"
    state_type = RaceState
    actions = (Rolled, SetTrinket, SetTurn, SetFinished)
    section_type = RaceSection
    section_name = "race"
    shared_sensors = ("shells",)
    phrasebook = phrases.BOOK
    page_folder = "page"
    virtual_pieces = f"{__name__}.virtual.pieces:RacePieces"
    simulated_players = f"{__name__}.virtual.players:RacePlayers"

    def start(self) -> Outcome[RaceState]:
        return rules.start(self.setup)

    def play(self, state: RaceState, move: Move) -> Outcome[RaceState] | Refusal | None:
        return rules.play(self.setup, state, move)

    def show(self, state: RaceState) -> Scene:
        return lights.show(self.setup, state)

    def phrase_for(self, state: RaceState, event: Event) -> Phrase | None:
        return phrases.say(self.setup, state, event)

    def phrases_ahead(self) -> Iterator[str]:
        return phrases.ahead(self.setup)

    def score_list(self, state: RaceState) -> list[int] | None:
        return [len(card) for card in state.trinkets] if self.setup.level == "referee" else None

    def page_facts(self, state: RaceState) -> dict[str, object]:
        verdict = None if state.dice is None else state.verdict(state.dice)
        return {"turns": state.turns, "verdict": verdict}

    def fits(self, state: RaceState) -> bool:
        rolls = bool(self.setup.dice_faces) or not self.setup.table_rolls
        return rolls and state.fits(len(self.setup.players))

    def restore(self, earlier: RaceState, now: RaceState) -> RaceState:
        return rules.restore(earlier, now)

    @classmethod
    def places_so_far(cls, events: Iterable[Mapping[str, Any]]) -> list[int]:
        podium: list[int] = []
        for event in events:
            if "state" in event:  # An undo or a correction may have changed it.
                podium = event["state"].get("podium", [])
            elif event["event"] == "snail_finished":
                podium = [*podium[: event["place"] - 1], event["player"]]
        return podium

    @classmethod
    def complete_setup(cls, setup: Setup, table: Table, ask: NewGame) -> Setup:
        faces = cls.section_of(table).dice_faces or (*table.colours, RAINBOW, RAINBOW)
        return replace(setup, dice_faces=faces)

    @classmethod
    def check_table(cls, table: Table) -> Iterator[Problem]:
        return dice_problems(cls.section_of(table), table.colours)

    @classmethod
    def check_controls(cls, table: Table) -> Iterator[Problem]:
        return control_problems(table)
