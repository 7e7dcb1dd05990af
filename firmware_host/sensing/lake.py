"""The lake judge: it tells flicks from hands, and calls each one. docs/judge.md has its rules."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from firmware_host.events import Fault
from firmware_host.moves import Flicked, FlickLost, Landed, Sliding, Zone
from firmware_host.sensing.blindness import Blindness
from firmware_host.sensing.flight import Flight
from firmware_host.sensing.gate import Broken, Restored
from firmware_host.sensing.geometry import SURE, Verdict, map_of
from firmware_host.sensing.lake_beams import LakeBeams
from firmware_host.sensing.river import RiverBeam
from firmware_host.sensing.sensor import NEVER, Sensor, Signal, Signals
from firmware_host.sensing.slide import learning
from firmware_host.sensing.slide.calibration import calibrated, loosened
from firmware_host.sensing.slide.layout import Layout
from firmware_host.sensing.slide.learnt import Call, Learnt, recall
from firmware_host.sensing.slide.slide import Ending
from firmware_host.table import Table

_PATIENCE_S = 8.0
"""How long a call from the resting pattern waits for a hand to leave the lake."""
_MARGIN_S = 0.07
"""A call waits this long after the turtle should have stopped, in case it has not."""
_STOPPED_ON_THE_RIVER = Verdict("miss", 0.9)
"""It is unsure, since a turtle can touch the lake just short of the first beam."""
_SOON_S = 4.0
"""A flick this soon after a call that only the river beam made is probably the same player's."""


class LakeJudge(Sensor):
    """Calls each flick by its slide or, if no slide fits, by the beams that it blocks at rest."""

    def __init__(
        self, table: Table, known: Collection[Fault] = (), learnt: Learnt | None = None
    ) -> None:
        river = table.lake.river
        self.map = map_of(table.lake)
        self.beams = LakeBeams(table, self.map, known)
        self.learnt = recall(table.lake, learnt)
        self._river = RiverBeam(table, river, known) if river else None
        super().__init__([*self.beams.index, *([river] if river else [])])
        self._lake, self._timings = table.lake, table.timings
        self._flight: Flight | None = None
        self._call_at = NEVER
        self._river_called = -NEVER
        self._blindness = Blindness(known)

    @property
    def blocked(self) -> int:
        return self.beams.blocked

    @property
    def ignored(self) -> int:
        return self.beams.ignored

    @property
    def in_flight(self) -> bool:
        return self._flight is not None

    @property
    def layout(self) -> Layout:
        return Layout(self._lake, self.learnt)

    def sync(self, t: float, active: Mapping[str, bool]) -> Signals:
        river = self._river.gate.sync(t, active) if self._river else ()
        return self._plan([*river, *self.beams.sync(active)])

    def edge(self, t: float, pin: str, active: bool) -> Signals:
        if (index := self.beams.index.get(pin)) is None:
            assert self._river
            return self._plan(self._from_river(t, self._river.gate.edge(t, pin, active)))
        if active == bool(self.blocked >> index & 1):
            return ()
        before = self.blocked & ~self.ignored
        signals: list[Signal] = [*self._blindness.see(), *self.beams.edge(t, index)]
        if not self.ignored >> index & 1:
            if active and not self._flight:
                self._flight = Flight(self.map, self.layout, t, before)
            signals += self._follow(t, self._flight, index, active) if self._flight else ()
        return self._plan(signals)

    def expire(self, t: float) -> Signals:
        if self._river and self._river.gate.deadline <= t:
            return self._plan(self._from_river(t, self._river.gate.expire(t)))
        if self._flight and self._call_at <= t:
            return self._plan(self._call(t, self._flight))
        return self._plan(self.beams.expire(t))

    def interrupt(self) -> Signals:
        super().interrupt()
        return self._give_up()

    def expects_flick(self, t: float) -> bool:
        """Whether a flick that set off now would be `soon_after` a call by the river beam alone."""
        return t - self._river_called <= _SOON_S

    def hurry(self, t: float) -> Signals:
        """Call a turtle that has stopped, or all but, since somebody is pressing a button."""
        if not (flight := self._flight) or not flight.touched:
            return ()
        if ending := self._fitting(flight):
            stopped = ending.rests[0].t <= t + _MARGIN_S
            return self._plan(self._call_slide(flight, ending)) if stopped else ()
        still = t >= flight.still_since + _MARGIN_S
        return self._plan(self._call_pattern(t, flight)) if flight.certain and still else ()

    def review(self, zone: Zone | None) -> None:
        """Hear which zone stands for the latest call now, or None once it is past correcting."""
        if (call := self.learnt.last) and call.open:
            if zone is None:
                self.learnt = learning.from_people(self.layout, self.learnt)
            elif zone != call.standing:
                self.learnt = replace(self.learnt, last=replace(call, standing=zone))

    def turn_ended(self, lasted_s: float) -> Signals:
        """Weigh a turn of a game that is played with flicks."""
        in_use = self.ignored != self.map.every_beam
        return self._blindness.turn_ended(lasted_s) if in_use else ()

    def explain_river(self) -> Signals:
        """Allow for the river beam's breaks in a turn."""
        signals = self._river.gate.explain() if self._river else ()
        return self._plan(signals) if signals else ()

    def forget(self) -> None:
        self.learnt = recall(self._lake, None)

    def _from_river(self, t: float, signals: Signals) -> list[Signal]:
        passed: list[Signal] = []
        for signal in signals:
            match signal:
                case Broken(since):
                    self._river_broke(since)
                case Restored():
                    passed += self._river_cleared(t)
                case Fault(active=True) if self._flight and not self._flight.touched:
                    passed += [signal, *self._give_up()]
                case _:
                    passed.append(signal)
        return passed

    def _river_broke(self, t: float) -> None:
        assert self._river
        self._river.broke(t)
        flight = self._flight
        stale = flight and flight.touched and t - flight.still_since > self._timings.settle_s
        if not flight or stale or not (flight.announced or flight.on_river):
            self._flight = Flight(self.map, self.layout, t, self.beams.in_the_lake())
            self._flight.on_river, self._call_at = True, NEVER
            self._flight.announced = bool(flight and flight.announced)

    def _river_cleared(self, t: float) -> list[Signal]:
        assert self._river
        turtle, flight = self._river.restored(t), self._flight
        if not flight:
            return []
        if not turtle:
            # A hand that began this flight ends it, unless it only followed a turtle down.
            followed = self._call_at < NEVER and (flight.touched or self._river.quick)
            return [] if followed else self._give_up()
        flight.announced = flight.on_river = True
        self._blindness.flicked(self._river.lasted)
        self._await_rest(flight)
        return [Flicked()]

    def _follow(self, t: float, flight: Flight, beam: int, blocked: bool) -> list[Signal]:
        zone = flight.see(t, beam, blocked, self.ignored)
        signals: list[Signal] = []
        if flight.convincing and not flight.announced:
            flight.announced = True
            signals.append(Flicked())
        if flight.announced or not flight.on_river:
            self._await_rest(flight)
        return [*signals, Sliding(zone)] if zone and flight.announced else signals

    def _await_rest(self, flight: Flight) -> None:
        if flight.touched:
            self._call_at = flight.still_since + (0 if flight.snatched else _MARGIN_S)
        elif self._river:
            self._call_at = self._river.cleared + self._timings.miss_s

    def _fitting(self, flight: Flight) -> Ending | None:
        """The slide's ending, if it is fit to be called."""
        if not (flight.convincing or flight.announced):
            # This is only a glimpse, and a river beam that works would have seen a real flick.
            river_works = self._river and not self._river.health.fault
            trusted = self.learnt.in_play if flight.at_once else self.learnt.trust
            if river_works or self.learnt.turn_is_used or not (trusted and flight.from_river):
                return None
        return flight.ending()

    def _call(self, t: float, flight: Flight) -> list[Signal]:
        """Call the flight if it is over, or else set the time to look again."""
        ending, due = self._fitting(flight), flight.still_since + self._timings.settle_s
        if ending and flight.announced:
            # Rounded, so that one computer's last digit does not differ from another's.
            due = t if flight.snatched else round(ending.stopped + _MARGIN_S, 4)
        if flight.touched and t < due:
            self._call_at = due
            return []
        if ending:
            return self._call_slide(flight, ending)
        if flight.certain:
            return self._call_pattern(t, flight)
        if flight.puzzling and not (self.learnt.turn_is_used or self.learnt.unfetched):
            self.learnt = loosened(self.learnt)
        self.learnt = learning.after_stray(self.learnt, flight.at_once or flight.from_river)
        return self._give_up()

    def _call_slide(self, flight: Flight, ending: Ending) -> list[Signal]:
        glimpsed, faults = not flight.announced, self._weigh(flight)
        if not glimpsed:
            faults += self.beams.strike(ending.rests[0].story.missed, "beam_silent")
            if self._river and not flight.on_river:
                faults += self._river.health.strike("beam_silent")
        pattern = self.map.judge(self.blocked, self.ignored | flight.unmoved)
        call = learning.call_of(flight.layout, ending, pattern)
        doubted = flight.unmoved or (glimpsed and (flight.at_once or not self.learnt.in_play))
        sure = call.chances[call.zone] >= SURE and not doubted
        signals = self._land(flight, call, Landed(call.zone, sure, glimpsed))
        self.learnt = calibrated(self._lake, self.learnt, ending)
        return [*signals, *faults]

    def _call_pattern(self, t: float, flight: Flight) -> list[Signal]:
        signals: list[Signal] = [*self._weigh(flight)]
        ignored, verdict = self.ignored, None
        quick = not flight.on_river or bool(self._river and self._river.quick)
        if not flight.touched:
            if quick and not flight.before and ignored != self.map.every_beam:
                verdict = _STOPPED_ON_THE_RIVER
        elif self.blocked & ~ignored or (quick and not flight.disturbed(ignored)):
            verdict = flight.verdict(ignored)
            if not verdict and t < (last := flight.still_since + _PATIENCE_S):
                self._call_at = last
                return signals
        if not verdict:
            return signals + self._give_up()
        call = Call(verdict.zone, verdict.zone, {verdict.zone: verdict.chance})
        landed = Landed(verdict.zone, verdict.sure, river_only=not flight.touched)
        signals += self._land(flight, call, landed)
        self._river_called = t if landed.river_only else self._river_called
        return [*signals, *self.beams.strike(flight.silent(ignored), "beam_silent")]

    def _weigh(self, flight: Flight) -> list[Fault]:
        """Count a flick, once, against the beams that stayed blocked through it."""
        if flight.weighed:
            return []
        flight.weighed = True
        return self.beams.stayed_blocked(flight.unmoved, flight.touched)

    def _land(self, flight: Flight, call: Call, landed: Landed) -> list[Signal]:
        landed = replace(landed, soon_after=self.expects_flick(flight.began))
        self.review(None)
        unseen = not self.blocked & ~self.ignored
        self.learnt = learning.after_call(self.learnt, call, landed.glimpsed, unseen)
        self._flight, self._call_at = None, NEVER
        if landed.glimpsed:
            return [Flicked(), landed]
        return [landed, *(self.explain_river() if flight.touched else ())]

    def _give_up(self) -> list[Signal]:
        flight, self._flight, self._call_at = self._flight, None, NEVER
        return [FlickLost()] if flight and flight.announced else []

    def _plan(self, signals: Signals) -> Signals:
        river = self._river.gate.deadline if self._river else NEVER
        self.deadline = min(river, self._call_at, self.beams.deadline)
        return signals
