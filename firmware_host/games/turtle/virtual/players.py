"""Simulated players of Turtle Splash!, with imperfect aim and memory."""

from firmware_host.games.turtle.virtual.tiles import Memory, Tiles, boards_for, wanted
from firmware_host.moves import NUMBER_BUTTONS, ROW_BUTTONS, ZONES
from firmware_host.sim.players import Players
from firmware_host.sim.river import fumble
from firmware_host.sim.script import Script
from firmware_host.sim.world import World

_REMEMBERS = 0.75


class TurtlePlayers(Players):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.boards = boards_for(self.setup, world)
        self.balls = [list(rows) for rows in self.shown.balls]
        self.rings = list(self.shown.rings)
        self.tiles = world.get(Tiles)
        self.tiles.deal(self.boards[0])
        world.lake.river.barriers = self.random.random() < 0.5
        self._memories = [Memory(self.random, _REMEMBERS) for _ in self.boards]

    def turn(self) -> Script:
        me, lake = self.player - 1, self.world.lake
        yield from lake.fetch()
        begun = self.shown
        if not begun.landing:
            yield from self._flick(at_least=len(begun.flipped) - self.rings[me])
        zone = begun.landing.zone if begun.landing else lake.zone or "miss"
        flips = ZONES.index(zone) + 1 + self.rings[me] - len(begun.flipped)
        before, self.rings[me] = sum(self.balls[me]) - len(begun.advanced), False
        self.tiles.face_up = [animal for animal in begun.flipped if animal]
        for _ in range(flips):
            yield from self._flip(me)
            if sum(self.balls[me]) == len(self.tiles.animals):
                self.over = True
                return
        self.rings[me] = sum(self.balls[me]) == before
        yield 0.6
        self.tiles.face_up = []
        if self.random.random() < 0.5:  # Otherwise it is left for the next player to fetch.
            yield from lake.fetch()
        yield from self.pass_to(self.setup.after(self.player))

    def _flick(self, at_least: int) -> Script:
        lake = self.world.lake
        yield from lake.hand_over_river(self.random.uniform(0.6, 0.9))
        yield 0.5
        # A turn that is taken over with flips already made must get a landing that allows them.
        course = lake.river.course(*fumble(self.random, by=at_least <= 1))
        yield from lake.slide(course)
        for _ in range(4):
            yield 0.5
            if self.shown.landing:
                break
        call, zone = self.shown.landing, lake.zone or "miss"
        if not call or call.zone != zone or not call.sure:
            yield from self.press(NUMBER_BUTTONS[ZONES.index(zone)])
        # A slip that won the game would announce a second `game_over`, even though it is undone.
        nearly_won = sum(self.balls[self.player - 1]) == len(self.tiles.animals) - 1
        yield from self.maybe_slip("pass", "four", "flag", *(() if nearly_won else ROW_BUTTONS))
        if not self.shown.landing:
            yield from self.press(NUMBER_BUTTONS[ZONES.index(zone)])

    def _flip(self, me: int) -> Script:
        face_up = self.tiles.face_up
        face_up.append(self._memories[me].choose(self.tiles, self._wanted(me)))
        for memory in self._memories:
            memory.see(face_up[-1])
        yield 0.8
        while found := [row for row, a in enumerate(self._wanted(me)) if a in face_up]:
            self.balls[me][found[0]] += 1
            # The table moves a ball by itself over a tile that it was told of earlier.
            if self.refereed and self.shown.balls[me][found[0]] < self.balls[me][found[0]]:
                yield from self.press(ROW_BUTTONS[found[0]])

    def _wanted(self, me: int) -> list[str | None]:
        return wanted(self.boards[me], self.balls[me])
