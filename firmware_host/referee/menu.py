"""The panel's menu. It needs only two buttons: `undo` shows the next choice, and `pass` takes it.

The number buttons jump to a choice. The ring shows a choice as that many dots, in its own colour.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from firmware_host.games import GameType, Lamp, Scene, Setup
from firmware_host.games.catalogue import nearest_count
from firmware_host.games.scene import Lamps, dots, first, only
from firmware_host.games.table_actions import Entrant, NewGame, PowerOff, ZeroShell
from firmware_host.moves import NUMBER_BUTTONS, Action, Flicked, Move, Pressed, ShellMoved
from firmware_host.table import Table

_Page = Literal["what", "level", "players", "first", "sure"]
_NEW_GAME_PAGES: tuple[_Page, ...] = ("level", "players", "first")
_A_ROLL = 1 / 4
_A_PUSH = 3 / 2
"""Turns that nobody needs to line a shell up. One that goes so far is being raced."""
_GAMES_FIRST = 2
"""Further games come last, so that installing one moves no choice that people have learnt."""


class Leave(Action, frozen=True, tag="leave_menu"):
    """Close the menu and change nothing."""


class _Choice(NamedTuple):
    words: str
    colour: str
    value: Any


class Menu:
    def __init__(self, table: Table, games: Mapping[str, GameType], now: Setup) -> None:
        self._table = table
        self._games = games
        self._now = now
        self._page: _Page = "what"
        self._answers: dict[_Page, Any] = {
            "what": now.game,
            "level": now.level,
            "players": len(now.players),
            "first": 1,
            "sure": Leave(),
        }
        self._travel: dict[str, float] = {}
        self._rolled: list[str] = []
        self._pushed: dict[str, ShellMoved] = {}

    def play(self, move: Move) -> Action | None:
        """Returns what was asked for, once the menu is done."""
        match move:
            case Pressed("pass"):
                return self._confirm()
            case Pressed("flag"):
                return Leave()
            case Pressed("undo"):
                self._choose(self._number % len(self._choices) + 1)
            case Pressed(button) if button in NUMBER_BUTTONS:
                number = NUMBER_BUTTONS.index(button) + 1
                if self._page != "players":
                    self._choose(number)
                elif number in self._game.player_counts:
                    self._answers["players"] = number
            case ShellMoved() if self._page == "players":
                self._roll(move)
        return None

    def interrupted_by(self, move: Move) -> Move | None:
        """The move that the game should hear instead, if this one shows that play goes on."""
        if isinstance(move, ShellMoved) and self._page != "players":
            if earlier := self._pushed.get(move.colour):
                lines, travel = earlier.lines + move.lines, earlier.travel + move.travel
                move = ShellMoved(move.colour, lines, travel, move.angle)
            self._pushed[move.colour] = move
            return move if move.travel >= _A_PUSH else None
        playing = isinstance(move, Flicked | Action) and not isinstance(move, Pressed)
        return move if playing else None

    def show(self) -> Scene:
        choice = self._choices[self._number - 1]
        seats = tuple(map(Lamp, self._colours))
        ring, count = (Lamp(choice.colour),) * self._number, self._number
        players: Lamps = ()
        rows: Lamps = ()
        if self._page == "players":
            ring, count, players = seats, len(seats), first(seats, 4)
        elif self._page == "first":
            players = only(count, 4, Lamp(choice.colour))
        if self._page in _NEW_GAME_PAGES:
            rows = only(_NEW_GAME_PAGES.index(self._page) + 1, 3, Lamp("white"))
        return Scene(
            f"Menu: {choice.words}",
            ring=dots(ring),
            players=players,
            zone=(Lamp("white", "dim"),),
            count=only(count, 4, Lamp(choice.colour, "pulse")),
            rows=rows,
            pass_after=0,
        )

    @property
    def _choices(self) -> list[_Choice]:
        match self._page:
            case "what":
                games = [_Choice(g.title, g.colour, name) for name, g in self._games.items()]
                zero = _Choice("the shells are lined up", "green", ZeroShell())
                off = [] if self._table.kiosk.enabled else [_Choice("power off", "red", PowerOff())]
                back = _Choice("back to the game", "white", Leave())
                return [*games[:_GAMES_FIRST], zero, *off, back, *games[_GAMES_FIRST:]]
            case "level":
                return [
                    _Choice("lights", "gold", "lights"),
                    _Choice("referee", "purple", "referee"),
                ]
            case "players":
                counts = sorted(self._game.player_counts)
                return [_Choice(f"{n} player{'s' * (n > 1)}", "white", n) for n in counts]
            case "first":
                seats = enumerate(self._colours, 1)
                return [_Choice(f"{colour} starts", colour, seat) for seat, colour in seats]
            case "sure":
                return [_Choice("stay on", "white", Leave()), _Choice("off", "red", PowerOff())]

    @property
    def _game(self) -> GameType:
        return self._games[self._answers["what"]]

    @property
    def _number(self) -> int:
        return [choice.value for choice in self._choices].index(self._answers[self._page]) + 1

    @property
    def _colours(self) -> list[str]:
        order = dict.fromkeys((*self._rolled, *self._table.colours))
        return list(order)[: self._answers["players"]]

    def _choose(self, number: int) -> None:
        if 1 <= number <= len(self._choices):
            self._answers[self._page] = self._choices[number - 1].value

    def _roll(self, move: ShellMoved) -> None:
        """Shells that are rolled take the seats in that order."""
        self._travel[move.colour] = self._travel.get(move.colour, 0) + move.travel
        if abs(self._travel[move.colour]) >= _A_ROLL and move.colour not in self._rolled:
            self._rolled.append(move.colour)
            self._answers["players"] = nearest_count(self._game, len(self._rolled))

    def _confirm(self) -> Action | None:
        answer = self._answers[self._page]
        self._pushed.clear()
        if self._page == "what" and answer == PowerOff():
            self._page = "sure"
        elif isinstance(answer, Action):
            return answer
        elif self._page == "what":
            self._answers["players"] = nearest_count(self._game, self._answers["players"])
            self._page = "level"
        elif self._page == "level" and max(self._game.player_counts) > 1:
            self._page = "players"
        elif self._page == "players" and self._answers["players"] > 1:
            self._page = "first"
        else:
            return self._new_game()
        return None

    def _new_game(self) -> NewGame:
        names = {player.colour: player.name for player in self._now.players}
        players = tuple(Entrant(names.get(colour), colour) for colour in self._colours)
        return NewGame(
            self._answers["what"], self._answers["level"], players, self._answers["first"]
        )
