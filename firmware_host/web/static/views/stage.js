// The large picture of whose turn it is and what to do, or of who has won.

import { paint } from "../art/colours.js";
import { picture, place } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { podium } from "../art/race.js";
import { h, range, s } from "../dom.js";
import { lookOf } from "../looks.js";
import { nameOf, t } from "../phrases.js";
import { tableName } from "./bar.js";

const CONFETTI = ["red", "yellow", "green", "blue", "pink", "purple", "orange"];

export function stage({ game, scene, table }) {
  const { setup, state } = game;
  const look = lookOf(setup.game);
  if (scene.menu)
    return scenery("sand", [icon("spanner"), scene.choice], menuKeys(), scene.caption);
  if (scene.idle)
    return scenery("cyan", [icon("hand"), tableName(table)], invitation(table), scene.caption);
  if (!state.over) {
    const { colour, name } = setup.players[state.player - 1];
    return scenery(
      colour,
      [look.piece(colour), nameOf({ name, colour })],
      look.turn(game),
      scene.caption,
    );
  }
  const finishers = look.places(game).map((seat) => setup.players[seat - 1]);
  const pieces = finishers.map(({ colour }) => look.piece(colour));
  const { colour = "gold", name = t("page.game_over") } = finishers[0] ?? {};
  return scenery(
    colour,
    [icon("crown"), nameOf({ name, colour })],
    [
      confetti(),
      place(podium(pieces), 200, pieces.length > 2 ? 105 - 5 * pieces.length : 108, pieces.length > 2 ? 290 : 225),
    ],
    scene.caption,
  );
}

function scenery(colour, [piece, title], drawing, caption) {
  return h(
    "div",
    { class: "scenery", style: `--colour: ${paint(colour)}` },
    h(
      "h2",
      { class: "arrive", "data-key": colour },
      picture(piece),
      h("span", { dir: "auto" }, title),
    ),
    s("svg", { class: "turn", viewBox: "0 0 400 200", "aria-hidden": true }, ground(), drawing),
    h("p", { id: "caption", "aria-live": "polite" }, caption),
  );
}

/** It runs far outside the picture's box, to the edges of a stage of any shape. */
function ground() {
  return [
    s("ellipse", { class: "hill", cx: 380, cy: 260, rx: 330, ry: 140 }),
    s("path", { class: "meadow", d: "M-1500 260Q100 50 1900 260V1500H-1500Z" }),
  ];
}

function menuKeys() {
  const key = (name, x, words) => [
    place(icon(name), x, 80, 110),
    s("text", { class: "legend", x, y: 172 }, words),
  ];
  return [key("undo", 110, t("page.next_choice")), key("pass", 290, t("page.choose"))];
}

function invitation({ games }) {
  return games
    .slice(0, 2)
    .map(({ name }, index) =>
      place(s("g", { class: "tumble" }, lookOf(name).mascot()), 105 + 190 * index, 100, 160),
    );
}

function confetti() {
  return range(28).map((index) => {
    const style = `animation-delay: ${-((index * 0.73) % 3)}s; fill: ${paint(CONFETTI[index % CONFETTI.length])}`;
    const scrap = s("rect", { class: "confetti", width: 10, height: 6, rx: 2, style });
    return place(scrap, 8 + index * 14, 12 + ((index * 67) % 150));
  });
}
