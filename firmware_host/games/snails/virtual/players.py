"""Simulated players of Vroom Vroom, who overshoot, bump each other's snails and mend it."""

import math

from firmware_host.games.snails.state import TRINKETS
from firmware_host.games.snails.virtual.track import LINE, Dice, Token, Track, lacking
from firmware_host.moves import LINED_UP, NUMBER_BUTTONS, ROW_BUTTONS
from firmware_host.sim.players import Players
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

_OVERSHOOTS = 0.15
_BUMPS = 0.1


class RacePlayers(Players):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        state, self.track, self.dice = self.shown, world.get(Track), world.get(Dice)
        self.colours = self.setup.colours
        self.cards = [set(card) for card in state.trinkets]
        self.podium = list(state.podium)
        racing = [seat for seat in self.setup.seats if seat not in self.podium]
        self.track.lay_out(
            {self.colours[seat - 1]: state.angles[seat - 1] for seat in racing},
            lacking(self.cards),
            self.random,
        )

    def turn(self) -> Script:
        colour = self.colours[self.player - 1]
        if self.player not in self.podium:
            yield 0.6
            yield from self._roll_dice(colour)
            if self._cheered:
                yield from self._finish(colour)
            elif turns := max(0, (self.shown.dice or 0) - self.shown.turns):
                yield from self._run(
                    colour, math.floor(self.track.position(colour) + LINED_UP) + turns
                )
        self.over = len(self.podium) == len(self.colours)
        if self.over:
            return
        following = self.setup.after(self.player)
        while following in self.podium:
            following = self.setup.after(following)
        if self.random.random() < _BUMPS:
            bumped = self.random.choice(self.track.racing)
            for nudge in (0.03, -0.03):
                yield from self.track.push(bumped, nudge)
        yield from self.pass_to(following)
        self.dice.faces = ()

    @property
    def _cheered(self) -> bool:
        """A report can complete a finish, if the snail crossed the line earlier in its turn."""
        return self.player in self.shown.podium

    def _roll_dice(self, colour: str) -> Script:
        dice = self.dice
        if self.shown.dice is not None:
            dice.faces = self.shown.faces
            return
        yield from dice.roll(self.setup.dice_faces)
        yield from self.maybe_slip("pass", *NUMBER_BUTTONS)
        if count := dice.count(colour):
            yield from self.press(NUMBER_BUTTONS[count - 1])

    def _run(self, colour: str, target: int) -> Script:
        track, card, speed = self.track, self.cards[self.player - 1], self.random.uniform(0.8, 2)
        while True:
            place = min(
                (LINE, *(token.at for token in track.tokens)),
                key=lambda at: track.ahead(colour, at),
            )
            if track.position(colour) + track.ahead(colour, place) > target:
                break
            yield from track.push(colour, track.ahead(colour, place) + 0.01, speed)
            for token in [token for token in track.tokens if token.at == place]:
                yield from self._touch(token)
            if (place == LINE or self._cheered) and len(card) == len(TRINKETS):
                yield from self._finish(colour)
                return
        if self.random.random() < _OVERSHOOTS:
            yield from track.push(colour, target + 0.22 - track.position(colour), speed)
            yield 0.7
        stop = target + self.random.uniform(-0.03, 0.03)
        yield from track.push(colour, stop - track.position(colour), speed)
        yield 0.4

    def _touch(self, token: Token) -> Script:
        yield 0.4
        self.track.touch(token, self.cards[self.player - 1])
        if self.refereed:
            yield from self.press(ROW_BUTTONS[TRINKETS.index(token.trinket)])

    def _finish(self, colour: str) -> Script:
        yield from self.track.push(colour, 0.1)
        yield 0.8
        self.podium.append(self.player)
        if self.refereed and self.player not in self.shown.podium:
            yield from self.press("flag")  # The table has no finish beam, say.
        self.track.lift(colour)
