// The frame that is on the LEDs now, segment by segment.

import { h, s } from "../dom.js";
import { t } from "../phrases.js";
import { hasOwnPieces } from "../virtual/mode.js";

const DARK = "#000000";

export function leds(view) {
  const shown = segments(view).filter(({ name }) => name !== "gap");
  const [rings, strips] = [true, false].map((round) =>
    shown.filter(({ name }) => (name === "ring") === round),
  );
  return h(
    "div",
    { class: "lamps", role: "img", "aria-label": t("page.lights") },
    rings.map(ring),
    h("div", { class: "strips" }, strips.map(strip)),
  );
}

export function passIsDue(view) {
  if (hasOwnPieces(view) && !view.scene.menu) return view.virtual.stage === "pass";
  return segments(view).some(({ name, colours }) => name === "pass" && colours[0] !== DARK);
}

function segments({ table, leds: frame }) {
  let start = 0;
  return table.segments.map(({ name, pixels, reverse }) => {
    const colours = frame.slice(start, (start += pixels));
    return { name, colours: reverse ? colours.reverse() : colours };
  });
}

function ring({ colours }) {
  const r = Math.min(9, 120 / colours.length);
  const lamps = colours.map((colour, index) => {
    const angle = (2 * Math.PI * index) / colours.length;
    return lamp(colour, 42 * Math.sin(angle), -42 * Math.cos(angle), r);
  });
  return s("svg", { class: "ring", viewBox: "-52 -52 104 104" }, lamps);
}

function strip({ name, colours }) {
  const lamps = colours.map((colour, index) => lamp(colour, 7 + 14 * index, 7, 5.5));
  const width = 14 * colours.length;
  return h(
    "div",
    {},
    s("svg", { viewBox: `0 0 ${width} 14`, width, "data-segment": name }, lamps),
    t.word("segment", name),
  );
}

function lamp(colour, cx, cy, r) {
  return s("circle", { cx, cy, r, fill: colour, class: colour === DARK ? "dark" : "lit" });
}
