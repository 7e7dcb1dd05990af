// Signs and controls.

import { INK, both, disc, draw, eye, flat, line, shape, tube } from "./drawing.js";

const ARROW = "M-40-14H2V-36L44 0L2 36V14H-40Z";
const SPEAKER = shape("M-42-14H-24L2-36V36L-24 14H-42Z", "#ffd338");
const child = (x, fill) =>
  shape(`M${x - 17} 42Q${x - 17} 8 ${x} 8T${x + 17} 42Z`, fill) + disc(x, -2, 12, "#ffe0a8");
const rows = (lit) =>
  [-28, 0, 28]
    .map((y, row) => {
      const spaces = [-30, -10, 10, 30]
        .map((x) => disc(x, y, 5.5, row === lit ? INK : "#c3cad6"))
        .join("");
      const bar = `<rect x="-45" y="${y - 13}" width="90" height="26" rx="13" fill="#ffd338"/>`;
      return (row === lit ? bar : "") + flat(spaces);
    })
    .join("");

const ICONS = {
  go: shape(ARROW, "#48bb5c"),
  back: `<g transform="scale(-1 1)">${shape(ARROW, "#a674e8")}</g>`,
  stop:
    shape("M-19-45H19L45-19V19L19 45H-19L-45 19V-19Z", "#f0433f") +
    line("M-13 6V-20M-3 0V-27M7 0V-25M16 6V-17M-12 18L-25 4", 8, "#fff") +
    flat(disc(1, 11, 18.5, "#fff")),
  pass:
    child(-28, "#d5dce8") +
    child(28, "#fff") +
    line("M-28-26Q0-52 25-28", 7) +
    shape("M32-20L13-23L28-39Z", INK),
  undo:
    tube("M-18-16H8A25 25 0 0 1 8 34H-14", 10, "#ffb62e") +
    shape("M-44-16L-14-42V10Z", "#ffb62e") +
    line("M-18-16H0", 10, "#ffb62e"),
  top: rows(0),
  middle: rows(1),
  bottom: rows(2),
  hand:
    tube("M-8-10H38", 13, "#ffe0a8") +
    tube("M-20-8L-6-28", 12, "#ffe0a8") +
    shape("M0-4H8Q16 2 10 8Q15 15 7 19Q10 29-2 29H-24Q-42 26-42 6Q-42-16-18-17", "#ffe0a8") +
    line("M0 8h9M-2 19h8", 2.5),
  tick: disc(0, 0, 42, "#48bb5c") + line("M-20 2L-6 17L21-15", 11, "#fff"),
  question: disc(0, 0, 42, "#ffd338") + line("M-14-12C-14-32 16-32 16-13C16-2 0-2 0 9M0 26v.1", 10),
  no:
    disc(0, 0, 43, "#ffe0a8") +
    both(eye(15, -8, 6)) +
    `<ellipse cy="19" rx="8" ry="10" fill="#e5566d"/>`,
  crown:
    shape("M-36 30L-44-24L-19-2L0-34L19-2L44-24L36 30Z", "#ffc93c") +
    disc(0, 12, 7, "#f0524f") +
    both(disc(22, 15, 4, "#4fd5e6")),
  star: shape("M0-42L13-14L43-10L21 11L27 41L0 26L-27 41L-21 11L-43-10L-13-14Z", "#ffe9a3"),
  child: `<g transform="scale(1.5) translate(0 -13)">${child(0, "#4fd5e6")}</g>`,
  home: shape("M0-42L45 0H33V40H-33V0H-45Z", "#ff9a7a") + shape("M-10 40V10H10V40Z", "#fff"),
  plus: disc(0, 0, 42, "#48bb5c") + line("M-21 0H21M0-21V21", 11, "#fff"),
  pencil: `<g transform="rotate(45)">${shape("M-13-36H13V24H-13Z", "#ffd338") + shape("M-13-50H13V-36H-13Z", "#ff8fc0") + shape("M-13 24H13L0 50Z", "#ffe0a8")}</g>`,
  cup:
    both(tube("M24-28H40Q40-2 18 0", 3, "#ffc93c")) +
    shape("M-26-40H26Q28 8 6 14V28H22V42H-22V28H-6V14Q-28 8-26-40Z", "#ffc93c"),
  spanner: `<g transform="rotate(45)">${shape("M-9-48V-28H9V-48A25 25 0 0 1 9-2V42A9 9 0 0 1-9 42V-2A25 25 0 0 1-9-48Z", "#b8c6dc")}</g>`,
  sound: SPEAKER + line("M16-15Q27 0 16 15M29-29Q51 0 29 29", 7),
  muted: SPEAKER + line("M18-14L44 14M44-14L18 14", 8),
  bulb:
    shape("M-13 22C-13 6-30 2-30-15A30 30 0 0 1 30-15C30 2 13 6 13 22Z", "#ffe259") +
    shape("M-13 22H13V36L5 44H-5L-13 36Z", "#b8c6dc"),
  fault: shape("M0-42L46 38H-46Z", "#ffb62e") + line("M0-14V10M0 25v.1", 9),
  eye: shape("M-46 0Q0-52 46 0Q0 52-46 0Z", "#fff") + disc(0, 0, 18, "#4a90f0") + eye(0, 0, 9),
  tablet:
    `<rect x="-32" y="-44" width="64" height="88" rx="10" fill="#8fdcf5"/>` +
    both(eye(12, -8)) +
    line("M-12 10Q0 22 12 10"),
  lock:
    tube("M-19 0V-18A19 19 0 0 1 19-18V0", 7, "#d5dce8") +
    `<rect x="-34" y="-6" width="68" height="50" rx="10" fill="#ffc93c"/>` +
    line("M0 12V26", 9),
  keys:
    `<rect x="-45" y="-36" width="90" height="72" rx="14" fill="#d5dce8"/>` +
    both(disc(26, -14, 9, "#fff") + disc(26, 14, 9, "#ffd338")) +
    disc(0, -14, 9, "#f0524f") +
    disc(0, 14, 9, "#48bb5c"),
  download: line("M0-38V16M-22-4L0 18L22-4M-36 22V38H36V22", 9),
};

export const icon = (name) => draw(`<g stroke-width="4">${ICONS[name]}</g>`);
