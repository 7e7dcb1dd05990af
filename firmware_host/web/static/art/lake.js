// The lake, what slides on it, and a player's ball.

import { emblem, paint } from "./colours.js";
import { cheek, disc, draw, eye, line, oval, place, shape } from "./drawing.js";

const SKIN = "#a5e072";
const sides = (markup) => `${markup}<g transform="scale(1 -1)">${markup}</g>`;

/** From above, heading right. */
export const turtle = () =>
  draw(
    shape("M-34-6L-48 0L-34 6Z", SKIN) +
      sides(oval(10, 30, 9, 17, SKIN, 35) + oval(-27, 24, 7, 12, SKIN, 45)) +
      oval(33, 0, 16, 15, SKIN) +
      sides(eye(35, 7, 3.4) + cheek(28, 10, 2.6)) +
      line("M42-4q4 4 0 8", 2) +
      oval(-7, 0, 31, 28, "#2f9e5b") +
      shape("M-21 0L-14-12H0L7 0L0 12H-14Z", "#7bd174") +
      sides(line("M0 12L8 24M-14 12L-22 24", 2.5)) +
      line("M7 0H24M-21 0H-38", 2.5),
  );

export const ball = (colour) =>
  draw(
    `<g stroke-width="5">${disc(0, 0, 44, paint(colour))}</g>` +
      line("M-33-12Q-28-28-12-33", 6, "#ffffffb0"),
    place(emblem(colour, "#fff"), 2, 2, 54),
  );

const RESTS = { miss: [34, -35], edge: [17, -16], centre: [-6, 7] };

/** The lake, with the turtle in one of its zones. The panel's labels show the same. */
export function landing(zone) {
  const lake = disc(-6, 7, 39, "#8fdcf5") + `<g stroke-width="2">${disc(-6, 7, 19, "#2f7fe0")}</g>`;
  return zone ? draw(lake, place(turtle(), ...RESTS[zone], 36)) : draw(lake);
}
