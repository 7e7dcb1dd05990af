"""Vroom Vroom at the virtual table."""

import math
from typing import Annotated, Any

from msgspec import Meta

from firmware_host.games.snails.state import TRINKETS, Rolled, Trinket
from firmware_host.games.snails.virtual.dice import Dice
from firmware_host.games.snails.virtual.track import LAP, LINE, Track, crosses, lacking
from firmware_host.moves import LINED_UP, NUMBER_BUTTONS, ROW_BUTTONS
from firmware_host.sim.gestures import Gesture, Pass
from firmware_host.sim.pieces import Pieces, until
from firmware_host.sim.script import Script

_TURNS_A_SECOND = 1.8
_STRIDE = 1 / 16
_TURNS_A_TRINKET = 3
"""The journal does not know where snails stood, so a resumed race places them by their cards."""
_PICKING_UP_S = 0.3


class Roll(Gesture, frozen=True):
    pass


class Push(Gesture, frozen=True):
    to: Annotated[float, Meta(ge=-1e6, le=1e6)] | None = None
    """In shell turns from the start. By default, the next line-up."""


class RacePieces(Pieces):
    gestures = (Roll, Push)
    repeatable = ("push",)

    def prepare(self) -> None:
        self.track, self.dice = self.world.get(Track), self.world.get(Dice)
        self.colours = self.setup.colours
        self._cards: list[set[Trinket]] = [set() for _ in self.colours]
        self._set_off_from: dict[tuple[int, int], int] = {}
        self._turn = self.state.turn
        self._aim = 0.0

    @property
    def cards(self) -> list[set[Trinket]]:
        return [set(card) for card in self.state.trinkets] if self.refereed else self._cards

    @property
    def podium(self) -> list[int]:
        if self.refereed:
            return list(self.state.podium)
        return [self.colours.index(c) + 1 for c in self.track.podium if c in self.colours]

    @property
    def places(self) -> list[int]:
        return self.podium if len(self.podium) == len(self.colours) else []

    @property
    def run(self) -> range:
        """The line-ups of this turn's run, after the one that it sets off from."""
        start = self._set_off_from.get((self.state.turn, self.state.player))
        if start is None or self.state.player in self.podium:
            return range(0)
        return range(start + 1, start + 1 + (self.state.dice or 0))

    def view(self) -> dict[str, Any]:
        track = self.track
        return {
            "lap": LAP,
            "line": LINE,
            "positions": [round(track.position(colour), 3) for colour in self.colours],
            "tokens": [{"id": t.number, "trinket": t.trinket, "at": t.at} for t in track.tokens],
            "cards": [sorted(card) for card in self.cards],
            "podium": self.podium,
            "dice": self.dice.faces,
            "run": list(self.run),
        }

    def lay_out(self) -> None:
        snails = zip(self.colours, self.state.angles, self.cards, strict=True)
        self.track.lay_out(
            {colour: angle + _TURNS_A_TRINKET * len(card) for colour, angle, card in snails},
            lacking(self.cards),
            self.world.random,
        )

    def tidy(self) -> None:
        state, track, dice = self.state, self.track, self.dice
        track.set_podium([self.colours[seat - 1] for seat in self.podium])
        track.restock(lacking(self.cards), self._position)
        if state.faces or state.turn != self._turn or dice.count(self._colour) != state.dice:
            self._turn, dice.faces = state.turn, state.faces
        turn = state.turn, state.player
        if state.counted[state.player - 1]:
            line = round(self._position - state.angle)
            if abs(self._position - state.angle - line) > LINED_UP / 2:  # It has been re-zeroed.
                self.world.shells[self._colour].take_as(line + state.angle)
            self._set_off_from[turn] = line - state.push.lines
        else:
            self._set_off_from.setdefault(turn, math.floor(self._position + LINED_UP))

    def suggest(self) -> Gesture:
        match self.stage:
            case "roll":
                return Roll()
            case "push":
                return Push(self.run[-1])
        return Pass()

    @property
    def _colour(self) -> str:
        return self.setup.player(self.state.player).colour

    @property
    def _position(self) -> float:
        return self.track.position(self._colour)

    def awaited(self) -> str:
        if self.state.dice is None and self.state.player not in self.podium:
            return "roll"
        return "push" if self.run and abs(self.run[-1] - self._position) > LINED_UP / 2 else "pass"

    def begin(self, gesture: Gesture) -> Script | None:
        if not isinstance(gesture, Push):
            return self._roll()
        at = self._aim if self.busy else self._position
        aim = math.floor(at + LINED_UP) + 1 if gesture.to is None else gesture.to
        # A snail stops where its dice say, however hard it is pushed.
        self._aim = min(max(aim, self.run.start - 1), self.run[-1])
        return self._crawl()

    def _roll(self) -> Script:
        dice = self.dice
        yield from dice.roll(self.setup.dice_faces)
        if count := dice.count(self._colour):
            yield from self.press(NUMBER_BUTTONS[count - 1])
        else:
            yield from self.tap(Rolled(dice.faces))

    def _crawl(self) -> Script:
        """Towards `_aim`, which a finger may move meanwhile."""
        track, colour = self.track, self._colour
        step = self.world.shells[colour].step
        seat = self.state.player
        while seat not in self.podium and abs(gap := self._aim - self._position) > 0.6 * step:
            before, card = self._position, self.cards[seat - 1]
            stride = math.copysign(min(abs(gap), max(step, _STRIDE)), gap)
            yield from track.push(colour, stride, _TURNS_A_SECOND)
            if len(card) == len(TRINKETS) and crosses(LINE, before, self._position):
                yield from self._finish(colour)
                return
            for token in [
                each for each in track.tokens if crosses(each.at, before, self._position)
            ]:
                track.touch(token, card)
                if self.refereed:
                    yield from self.press(ROW_BUTTONS[TRINKETS.index(token.trinket)])
                yield _PICKING_UP_S

    def _finish(self, colour: str) -> Script:
        yield from self.track.push(colour, 0.4, _TURNS_A_SECOND)
        if self.refereed:
            yield from until(lambda: self.state.player in self.podium, 0.3)
            if self.state.player not in self.podium:
                yield from self.press("flag")
        self.track.lift(colour)
