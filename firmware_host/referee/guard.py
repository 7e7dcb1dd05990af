"""Stands between the table and a game, so that a bug in the game costs only that game."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from firmware_host.events import Event, Fault, Phrase, to_json
from firmware_host.games import Game, GameType, Lamp, Outcome, Refusal, Scene, Setup
from firmware_host.games.catalogue import BrokenGame
from firmware_host.games.game import refusal
from firmware_host.games.scene import only
from firmware_host.games.table_actions import action_type
from firmware_host.language import PHRASES
from firmware_host.moves import LAKE_MOVES, SHELL_MOVES, ZONES, Action, Flicked, Landed, Move, Zone
from firmware_host.plugins import PLUGIN_ERRORS, describe
from firmware_host.referee.answers import check_answer, check_phrase, check_scene, check_state

T = TypeVar("T")
OnFault = Callable[[Fault], None]

FAILED = "game_failed"
"""The fault of a game whose code has failed in play. It lasts until a new game starts."""
UNUSABLE = "game_unusable"
"""The fault of a game that cannot be loaded, or whose sensors have failed."""

GAME_FAILED = refusal(PHRASES, FAILED)


def fault_of(broken: BrokenGame, kind: str = FAILED) -> Fault:
    return Fault(kind, broken.name, True, str(broken))


def make_game(kind: GameType, setup: Setup) -> Game[Any]:
    """Make a game from a setup that may have been stored. It raises whatever the game does."""
    if kind.section_type and isinstance(setup.settings, dict):
        setup = replace(
            setup, settings=msgspec.convert(setup.settings, kind.section_type, str_keys=True)
        )
    return kind(setup)


def stored_state(kind: GameType, stored: object) -> Any:
    """A game's state, from what JSON made of it. Raises msgspec.ValidationError."""
    return msgspec.convert(stored, kind.state_type, str_keys=True)


class GuardedGame:
    """A game whose methods never raise, and whose answers have been checked.

    A move that fails changes nothing, and is reported to `on_fault`. What only an output asks for,
    such as the scene, is reported to `on_output_fault`, since it may or may not be asked for.
    Making one raises BrokenGame, and so does `start`.
    """

    def __init__(
        self, kind: GameType, setup: Setup, on_fault: OnFault, on_output_fault: OnFault
    ) -> None:
        self.kind = kind
        self._on_fault, self._on_output_fault = on_fault, on_output_fault
        self._reported: set[str] = set()
        self._shown: tuple[object, Scene] = None, Scene()
        try:
            self._game = make_game(kind, setup)
            self.setup: Setup = self._game.setup
            msgspec.json.decode(msgspec.json.encode(self.setup), type=Setup)  # As the journal will.
        except PLUGIN_ERRORS as error:
            raise self._broken("__init__", error) from error
        wanted = ("lake", "shells") if kind.shared_sensors is None else kind.shared_sensors
        self._unheard = (
            *LAKE_MOVES * ("lake" not in wanted),
            *SHELL_MOVES * ("shells" not in wanted),
        )

    def parse(self, message: object) -> Action:
        """Raises msgspec.ValidationError for what is no action of the table or of this game."""
        try:
            action: Action = msgspec.convert(message, action_type(tuple(self.kind.actions)))
        except msgspec.ValidationError:
            raise
        except PLUGIN_ERRORS as error:
            raise msgspec.ValidationError(describe(error)) from error
        return action

    def start(self) -> Outcome[Any]:
        try:
            outcome = self._game.start()
            if not isinstance(outcome, Outcome):
                raise TypeError("it must return an Outcome")
            check_answer(outcome, self.kind.state_type, self.setup)
        except PLUGIN_ERRORS as error:
            raise self._broken("start", error) from error
        return outcome

    def play(
        self, state: Any, move: Move, auto_pass: bool = False
    ) -> Outcome[Any] | Refusal | None:
        """With `auto_pass`, it plays as if it had been set up so."""
        if isinstance(move, self._unheard):
            return None
        try:
            game = self.kind(replace(self.setup, auto_pass=True)) if auto_pass else self._game
            if (answer := game.play(state, move)) is not None:
                self._shown = None, self._shown[1]  # The state may have been changed in place.
                check_answer(answer, self.kind.state_type, self.setup)
        except PLUGIN_ERRORS as error:
            self._fail("play", error, self._on_fault)
            return GAME_FAILED if isinstance(move, Action) else None
        return answer

    def restore(self, earlier: Any, now: Any) -> Any:
        def restore() -> Any:
            state = self._game.restore(earlier, now)
            check_state(state, self.kind.state_type, self.setup)
            return state

        return self._ask("restore", restore, earlier, self._on_fault)

    def landing(self, state: Any) -> Zone | None:
        zone = self._ask("landing", lambda: self._game.landing(state), None, self._on_fault)
        return zone if zone in ZONES else None

    def uses_lake(self, state: Any) -> bool:
        """A game that does not list its `shared_sensors` uses the lake if it answers a flick."""
        if self.kind.shared_sensors is not None:
            return "lake" in self.kind.shared_sensors
        with suppress(*PLUGIN_ERRORS):
            flick = (Flicked(), *(Landed(zone, sure=True) for zone in ZONES))
            return any(self._game.play(state, move) is not None for move in flick)
        return True

    def show(self, state: Any) -> Scene:
        def show() -> Scene:
            scene = self._game.show(state)
            check_scene(scene)
            return scene

        if state is not self._shown[0]:
            scene = self._ask("show", show, None, self._on_output_fault)
            self._shown = state, scene or self._whose_turn(state.player)
        return self._shown[1]

    def phrase_for(self, state: Any, event: Event) -> Phrase | None:
        def phrase_for() -> Phrase | None:
            phrase = self._game.phrase_for(state, event)
            check_phrase(phrase)
            return phrase

        return self._ask("phrase_for", phrase_for, None, self._on_output_fault)

    def phrases_ahead(self) -> list[str]:
        def phrases_ahead() -> list[str]:
            words = list(self._game.phrases_ahead())
            for each in words:
                check_phrase(Phrase(each))
            return words

        return self._ask("phrases_ahead", phrases_ahead, [], self._on_output_fault)

    def scores(self, state: Any) -> list[int] | None:
        scores: list[int] | None = self._data("score_list", list[int] | None, None, state)
        return scores

    def facts(self, state: Any) -> dict[str, Any]:
        facts: dict[str, Any] = self._data("page_facts", dict[str, Any], {}, state)
        return facts

    def _data(self, method: str, kind: Any, otherwise: Any, *arguments: Any) -> Any:
        """What a method returns for an output, once it has been through JSON as this type."""

        def ask() -> Any:
            answer = getattr(self._game, method)(*arguments)
            return msgspec.json.decode(to_json(answer), type=kind)

        return self._ask(method, ask, otherwise, self._on_output_fault)

    def _ask(self, method: str, ask: Callable[[], T], otherwise: T, report: OnFault) -> T:
        try:
            return ask()
        except PLUGIN_ERRORS as error:
            self._fail(method, error, report)
            return otherwise

    def _fail(self, method: str, error: BaseException, report: OnFault) -> None:
        """Report only a method's first failure, or a rolling shell could flood the journal."""
        if method not in self._reported:
            self._reported.add(method)
            report(fault_of(self._broken(method, error)))

    def _broken(self, method: str, error: BaseException) -> BrokenGame:
        return BrokenGame.in_method(self.kind.name, method, error)

    def _whose_turn(self, seat: int) -> Scene:
        player = self.setup.player(seat)
        lamp = Lamp(player.colour)
        caption = PHRASES("caption.turn", name=player.called)
        return Scene(caption, ring=(lamp,), players=only(seat, 4, lamp))
