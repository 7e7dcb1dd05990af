// The race track's shape: a rounded rectangle, run anticlockwise from the bottom.

/** Places on it are in shell turns, `lap` to the whole. */
export function circuit([left, top, right, bottom, radius], lap) {
  const corners = [
    [right - radius, bottom - radius],
    [right - radius, top + radius],
    [left + radius, top + radius],
    [left + radius, bottom - radius],
  ];
  const straights = [right - left - 2 * radius, bottom - top - 2 * radius];
  const bend = (Math.PI * radius) / 2;
  const unit = (2 * (straights[0] + straights[1]) + 4 * bend) / lap;

  /** `lane` is how far outside the middle of the track. `heading` is in radians. */
  function at(turns, lane = 0) {
    let along = ((((turns + 1) % lap) + lap) % lap) * unit; // The grid is a turn into the straight.
    let side = 0;
    for (; side < 3 && along > straights[side % 2] + bend; side += 1)
      along -= straights[side % 2] + bend;
    const short = Math.max(0, straights[side % 2] - along);
    const heading = -(side * Math.PI) / 2 - Math.max(0, along - straights[side % 2]) / radius;
    const [cos, sin, out] = [Math.cos(heading), Math.sin(heading), radius + lane];
    return {
      x: corners[side][0] - out * sin - short * cos,
      y: corners[side][1] + out * cos - short * sin,
      heading,
    };
  }

  /** The place that is nearest to a point, within half a lap of `from`. */
  function nearest({ x, y }, from) {
    let best = { away: Infinity };
    for (let turns = from - lap / 2; turns < from + lap / 2; turns += 1 / 32) {
      const spot = at(turns);
      const away = Math.hypot(spot.x - x, spot.y - y);
      if (away < best.away) best = { turns, away };
    }
    return best.turns;
  }

  return {
    at,
    nearest,
    outline: { x: left, y: top, width: right - left, height: bottom - top, rx: radius },
  };
}
