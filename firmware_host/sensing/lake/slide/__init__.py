"""Follows a flick by the times of the beams' edges, and works out where the turtle stops.

Each edge says that the turtle's middle was then one radius from a known line. Six beams give up to
twelve such facts, so the turtle need not block any beam at rest.

1. An extended Kalman filter follows the turtle's place, velocity and friction from edge to edge
   (`motion`). It allows for each beam's building error and lag, and for spin and patchy card.
2. Several filters run side by side, each with its own account of the flick, called a story
   (`story`). A story branches at the far rim of the sunken centre, which is called the hollow: the
   turtle goes cleanly on, or is slowed, thrown out sideways, turned back or caught (`obstacles`). A
   caught one rattles at random. Beyond the shore it may bounce off a wall.
3. Each edge weighs the stories against each other, and against a hand (`slide`), which is wider or
   narrower than the turtle, does not slow down as a disc does, or comes from another side. A story
   is marked down if it has the turtle pass a beam that saw nothing.
4. When the turtle should have stopped, each story's resting place is cut down to agree with the
   beams. The shares of those places in each zone are the call and its confidence. After a hard
   knock a turtle can hop a beam or roll, so the call is then sure only if the blocked beams agree.
5. A backward pass over the slide says which beams and which friction would have fitted better
   (`calibration`). People's corrections teach what the hollow does, and where the zones' boundaries
   are (`learning`). The hollow's knocks show whether the lake has slipped (`moved_lake`).

If no story fits, the judge falls back on a map of where a disc could be to block just the beams
that are blocked (`lake.geometry`). That alone needs about 24 beams to do well.

Lengths are millimetres and times are seconds. Points and directions are complex: x + yj.
"""
