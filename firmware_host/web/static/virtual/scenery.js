// The jungle and the garden, which are drawn once.

import { both, disc, draw, flat, line, oval, place, shape } from "../art/drawing.js";
import { range, s } from "../dom.js";

const around = (count, markup) =>
  range(count)
    .map((n) => `<g transform="rotate(${(360 * n) / count})">${markup}</g>`)
    .join("");
const soft = (markup) => `<g stroke="#2c7a4b" stroke-width="2.5">${markup}</g>`;

const PLANTS = {
  fern: soft(
    around(7, shape("M0 0Q-18-26 0-52Q18-26 0 0Z", "#3aa85f") + line("M0-8V-40", 1.5, "#2c7a4b")) +
      `<g transform="rotate(25) scale(.62)">${around(6, shape("M0 0Q-20-26 0-52Q20-26 0 0Z", "#74cf6c"))}</g>`,
  ),
  pink: flat(around(5, disc(0, -26, 21, "#ff8fc0")) + disc(0, 0, 16, "#ffe259")),
  daisy: flat(around(8, oval(0, -28, 11, 20, "#fff")) + disc(0, 0, 15, "#ffc93c")),
  grass: line("M-24 20Q-24 0-36-12M0 20V-26M24 20Q24 0 36-12", 9, "#6fbf5b"),
  toadstool:
    shape("M-13 0H13L17 40H-17Z", "#fff6df") +
    shape("M-46 6Q-42-40 0-40T46 6Z", "#f0524f") +
    flat(both(disc(24, -10, 7, "#fff")) + disc(0, -22, 8, "#fff")),
  lily:
    soft(shape("M0 0L44-16A47 47 0 1 0 44 16Z", "#63c56b")) +
    flat(around(6, oval(0, -13, 7, 12, "#ffd0e6")) + disc(0, 0, 6, "#ffe259")),
};

/** Each plant is [name, x, y, size]. */
export const plants = (list) =>
  s(
    "g",
    { "aria-hidden": true },
    list.map(([name, ...spot]) => place(draw(PLANTS[name]), ...spot)),
  );

/** Grass and flowers, scattered evenly and the same way every time, out past the frame. */
export function meadow() {
  const kinds = ["grass", "daisy", "grass", "pink", "grass"];
  return plants(
    range(110).map((n) => [
      kinds[n % 5],
      ((n * 0.7549) % 1) * 1300 - 200,
      ((n * 0.5698) % 1) * 900 - 150,
      22,
    ]),
  );
}
