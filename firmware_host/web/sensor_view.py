"""The API's `inputs` part, which the builder's view shows. Its keys are public.

Places are `[x, y]` in the table file's millimetres, with y running up. A chance is from 0 to 1.
"""

from collections.abc import Mapping
from typing import Any

from firmware_host.sensing.lake.geometry import beams_in, map_of
from firmware_host.sensing.lake.slide.calibration import out_of_place
from firmware_host.sensing.lake.slide.layout import Layout
from firmware_host.sensing.lake.slide.learnt import Call
from firmware_host.sensing.senses import Readings
from firmware_host.table import Table

View = dict[str, Any]


def inputs_view(table: Table, senses: Readings, edges: Mapping[str, int]) -> View:
    """What the table's sensors say now.

    - `levels` has each pin's electrical level, and `active` the pins that are pressed or blocked.
    - `edges` counts each pin's changes while any WebSocket is open, so a brief one still shows.
    - `ignored` lists the lake's beams that are left out for a fault.
    - The turtle is given as the blocked beams alone place it: the likeliest `zone`, its `chance`,
      and the `places` where its middle can be, as strokes `[y, left x, right x]`. It and `slide`
      are null if there is nothing to say, and always where the sensors stand for zones.
    - `shells` has each colour's `angle` in turns, its net `counts`, and those known to be `lost`.
    - `nodes` says whether each node is connected.
    """
    lake, lake_map = senses.lake, map_of(table.lake)
    turtle = None
    seen = table.lake.beams and lake.blocked & ~lake.ignored
    if seen and (verdict := lake_map.judge(lake.blocked, lake.ignored)):
        strokes = lake_map.outline(lake_map.places(lake.blocked, lake.ignored))
        turtle = {"zone": verdict.zone, "chance": round(verdict.chance, 3), "places": strokes}
    return {
        "levels": senses.levels,
        "active": [pin for pin in table.switches if senses.levels[pin] != table.idle_level(pin)],
        "edges": edges,
        "ignored": [table.lake.sensor_pins[index] for index in beams_in(lake.ignored)],
        "turtle": turtle,
        "slide": _slide(lake.learnt.last),
        "learnt": _learnt(Layout(table.lake, lake.learnt)),
        "shells": {
            colour: {"angle": round(shell.angle, 3), "counts": shell.net, "lost": shell.lost}
            for colour, shell in senses.shells.items()
        },
        "nodes": {name: until is not None for name, until in senses.nodes.items()},
    }


def _slide(call: Call | None) -> View | None:
    """The last flick: the `zone` that was called, its `chance`, and the turtle's `path`.

    The path ends at the resting place, of which `spread_mm` is one standard deviation. It may run
    far beyond the beams, and is empty if the call came from the blocked beams alone.
    """
    if call is None:
        return None
    return {
        "path": call.path,
        "spread_mm": round(call.spread_mm, 1),
        "zone": call.zone,
        "chance": round(call.chances[call.zone], 3),
    }


def _learnt(layout: Layout) -> View:
    """How many `flicks` were called, how many people `corrected`, and the `friction` in mm/s².

    Each of `beams` has the line on which it really runs, and `off_mm`, its distance over the lake
    from the table file's line. `out_of_place` is the pin of a beam that seems to have moved.
    """
    learnt, beams = layout.learnt, layout.lake.beams
    call = learnt.last
    being_corrected = bool(call and call.open and call.standing != call.zone)
    odd_one = out_of_place(layout.lake, learnt.beams)
    return {
        "flicks": learnt.flicks,
        "corrected": learnt.corrected + being_corrected,
        "friction": round(learnt.friction),
        "beams": [
            {
                "pin": beam.pin,
                "from_mm": shadow.nearest(beam.from_mm),
                "to_mm": shadow.nearest(beam.to_mm),
                "off_mm": round(abs(flaw.mean[0]), 1),
            }
            for beam, shadow, flaw in zip(beams, layout.shadows, learnt.beams, strict=True)
        ],
        "out_of_place": None if odd_one is None else beams[odd_one].pin,
    }
