"""The referee: it decides who hears each move (the game, the menu or nobody), and what is shown."""

import functools
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from firmware_host.events import (
    Fault,
    GameAbandoned,
    LakeForgotten,
    MoveRefused,
    PoweringOff,
    ShellsZeroed,
)
from firmware_host.games import GameType, Outcome, Refusal, Scene, all_games
from firmware_host.games.game import NOT_IN_THIS_GAME
from firmware_host.inputs import Edge, Input, NodeAway, NodeReport, Tap, Trouble
from firmware_host.moves import (
    Action,
    Button,
    CountLost,
    EncodersChanged,
    Flicked,
    FlickLost,
    Landed,
    Move,
    Pressed,
    ShellMoved,
)
from firmware_host.referee.actions import ForgetLake, NewGame, PowerOff, ZeroShell, set_up
from firmware_host.referee.display import Display
from firmware_host.referee.match import Match
from firmware_host.referee.memory import Change, Start
from firmware_host.referee.menu import Leave, Menu
from firmware_host.referee.starter import Starter
from firmware_host.sensing.buttons import STUCK, ChordHeld
from firmware_host.sensing.senses import Senses
from firmware_host.sensing.sensor import Signal
from firmware_host.sensing.shell import ShellRested
from firmware_host.table import Table
from firmware_host.table.schema import Board


class Referee:
    """A pure function of its table, its `Start` and its inputs. The caller collects `changes`."""

    def __init__(self, table: Table, start: Start, games: Iterable[GameType] = ()) -> None:
        self.table = table
        self.faults = {(fault.kind, fault.subject): fault for fault in start.faults or ()}
        self.senses = Senses(table, start.nodes, start.faults or (), start.learnt)
        self.match = Match(start.t, start.seq, self.senses.angles, short_memory=table.kiosk.enabled)
        self._display = Display(
            table, start.t if start.stirred is None else start.stirred, start.idle
        )
        self._start = replace(start, saved=None, steps=())
        self._games = tuple(games)
        self._starter = Starter(table, self._games, self.match, self.senses)
        self._last_effect: Button | None = None
        self._flagged = False
        """Somebody has reported a finish by hand in this turn."""

        if start.saved:
            self._starter.resume(start.saved, start.steps)
            if start.faults is None:
                self.match.announce_resumed()
        elif refusal := self._new_game(start.preset):
            raise ValueError(refusal.message)
        signals = self.senses.start(start.t, start.levels)
        self._handle(signals if start.faults is None else ())

    @property
    def now(self) -> float:
        return self.match.t

    @property
    def deadline(self) -> float:
        """When `advance` will next have something to do."""
        return min(self.senses.deadline, self._display.deadline)

    @property
    def boards(self) -> tuple[Board, ...]:
        return self.table.turtle.boards or self._start.boards

    @property
    def menu(self) -> Menu | None:
        return self._display.menu

    @property
    def idle(self) -> bool:
        return self._display.idle

    @property
    def busy(self) -> bool:
        return self.senses.busy or self.senses.lake.expects_flick(self.now) or bool(self.menu)

    def games(self) -> dict[str, GameType]:
        return all_games(self._games)

    def scene(self) -> Scene:
        return self._display.over(self.match.game.show(self.match.state))

    def changes(self) -> list[Change]:
        """What has happened since this was last called."""
        changes, self.match.changes = self.match.changes, []
        learnt = self.senses.lake.learnt
        return [replace(change(), learnt=learnt if learnt.flicks else None) for change in changes]

    def checkpoint(self) -> Start:
        """A start that carries on from here, exactly unless the referee is `busy`.

        Evidence towards a fault that has not yet been named is not carried over.
        """
        return replace(
            self._start,
            saved=self.match.saved,
            learnt=self.senses.lake.learnt,
            steps=tuple(self.match.steps),
            t=self.now,
            seq=self.match.seq,
            levels=dict(self.senses.levels),
            nodes=dict(self.senses.nodes),
            faults=tuple(self.faults.values()),
            idle=self.idle,
            stirred=self._display.stirred,
        )

    def parse(self, action: Mapping[str, Any]) -> Action:
        """Raises msgspec.ValidationError for what is no action of the table or of this game."""
        kinds = (Pressed, NewGame, ZeroShell, ForgetLake, *self.match.game.actions)
        parsed: Action = msgspec.convert(action, functools.reduce(operator.or_, kinds))
        return parsed

    def advance(self, until: float) -> None:
        """Fire the timers that are due. The Pi's own input must be complete up to `until`."""
        while (due := self.deadline) <= until:
            self.match.t = max(self.now, due)
            if due < self._display.deadline:
                self._handle(self.senses.expire(due))
            elif self._display.expire(due) and not self.match.state.over:
                self.match.note(None, [GameAbandoned()])

    def take(self, given: Input) -> None:
        self.advance(given.t)
        self.match.t = given.t
        match given:
            case Edge():
                self._handle(self.senses.edge(given))
            case NodeReport():
                self._handle(self.senses.report(given))
            case NodeAway(t, node):
                self._handle(self.senses.away(t, node))
            case Tap(t, action):
                self._tap(t, action)
            case Trouble(_, kind, subject, message):
                words = message or f"The {kind.replace('_', ' ')} fault on {subject} is over."
                self._fault(Fault(kind, subject, message is not None, words))

    def _tap(self, t: float, action: Mapping[str, Any]) -> None:
        try:
            move = self.parse(action)
        except msgspec.ValidationError:  # The game changed while the tap was on its way.
            self._refuse(None, NOT_IN_THIS_GAME)
        else:
            self._handle(self.senses.press(t, move.button) if isinstance(move, Pressed) else [move])

    def _handle(self, signals: Iterable[Signal]) -> None:
        for signal in signals:
            if isinstance(signal, Fault):
                self._fault(signal)
            elif refusal := self._route(signal):
                self._refuse(signal, refusal)

    def _route(self, move: Move) -> Refusal | None:
        if isinstance(move, Action | Flicked | ShellMoved | ChordHeld):
            self._display.stirred = self.now
            if self.idle and not isinstance(move, NewGame):
                self._new_game(self._start.preset, lined_up=False)
                if isinstance(move, Action):
                    return None  # It was meant to wake the table, not to play.
        match move:
            case ShellRested():
                self.match.note(None)
            case ChordHeld(cancels):
                self._toggle_menu(move, cancels)
            case NewGame():
                return self._new_game(move)
            case ZeroShell(colour):
                return self._zero(move, colour)
            case ForgetLake():
                self.senses.lake.forget()
                self.match.note(move, [LakeForgotten()])
            case PowerOff():
                self.match.note(move, [PoweringOff()])
            case _ if self.menu and not isinstance(move, EncodersChanged | CountLost):
                return self._in_menu(self.menu, move)
            case _:
                return self._play(move)
        return None

    def _play(self, move: Move) -> Refusal | None:
        button = move.button if isinstance(move, Pressed) else None
        if button == "undo":
            return self._undo(move)
        # A table that cannot be told to pass must pass by itself.
        self.match.auto_pass = (STUCK, self.table.panel.get("pass")) in self.faults
        before, result = self.match.state, self.match.play(move)
        if isinstance(result, Outcome) and result.step:
            self._stepped(button)
            self._flagged |= button == "flag"
            if result.state.over or result.state.turn != before.turn:
                self._end_turn()
        elif isinstance(move, Landed):
            self.senses.lake.review(None)
        if button == "pass":
            self._handle(self.senses.passed())
        return result if isinstance(result, Refusal) else None

    def _undo(self, move: Move) -> Refusal | None:
        if replaced := self.match.replaced:
            self._starter.bring_back(replaced, move)
        elif refusal := self.match.undo(move):
            return refusal
        self._flagged = False
        self._stepped("undo")
        return None

    def _stepped(self, button: Button | None) -> None:
        self.senses.lake.review(self.match.game.landing(self.match.state))
        self._last_effect = button
        self._display.forgive()

    def _end_turn(self) -> None:
        game, state = self.match.game, self.match.state
        flicking = any(game.play(state, move) for move in (Flicked(), Landed("miss", sure=True)))
        flagged, self._flagged = self._flagged, False
        self._handle(self.senses.turn_ended(self.now, flicking, flagged))

    def _refuse(self, move: Move | None, refusal: Refusal) -> None:
        player = self.match.state.player
        self.match.note(move, [MoveRefused(player, refusal.reason, refusal.message, refusal.about)])
        self._display.refuse(self.now, refusal)
        self._last_effect = None

    def _fault(self, fault: Fault) -> None:
        key = fault.kind, fault.subject
        if fault.active and self.faults.get(key) != fault:
            self.faults[key] = fault
            self.match.note(None, [fault])
        elif not fault.active and key in self.faults:
            del self.faults[key]
            self.match.note(None, [fault])

    def _new_game(self, ask: NewGame, lined_up: bool = True) -> Refusal | None:
        setup = set_up(self.table, self.boards, ask, self._start.seed + self.match.seq)
        if isinstance(setup, Refusal):
            return setup
        if refusal := self._starter.begin(setup, ask, lined_up):
            return refusal
        self._display.back_to_the_game()
        self._last_effect, self._flagged = None, False
        return None

    def _zero(self, move: Move, colour: str | None) -> Refusal | None:
        shells = [shell for shell in self.senses.shells.values() if colour in (None, shell.colour)]
        if colour and not shells:
            return Refusal("no_encoder", "The table cannot see that snail's shell.")
        for shell in shells:
            shell.zero()
        self._starter.show_shells()
        self.match.note(move, [ShellsZeroed(tuple(shell.colour for shell in shells))])
        return None

    def _toggle_menu(self, move: Move, cancels: Button | None) -> None:
        if self.menu:
            self._display.back_to_the_game()
            return
        if cancels == self._last_effect == "pass":
            self.match.undo(move)
        elif cancels == self._last_effect == "undo":
            if setup := self.match.taken_back:
                self._starter.begin(setup, move)
            else:
                self.match.redo(move)
        self.match.play(FlickLost())
        self._display.menu = Menu(self.table, self.games(), self.match.game.setup)
        self._last_effect = None

    def _in_menu(self, menu: Menu, move: Move) -> Refusal | None:
        if play := menu.interrupted_by(move):
            self._display.back_to_the_game()
            return self._play(play)
        if isinstance(move, ShellMoved):
            self.match.play(replace(move, lines=0, travel=0.0))
        if (asked := menu.play(move)) is None:
            return None
        self._display.back_to_the_game()
        return None if isinstance(asked, Leave) else self._route(asked)
