// The dice and the snail's card, which lie inside the race track.

import { classes, die, disc, draw, listing, paint, place, s } from "/kit.js";
import { piece } from "/virtual/kit.js";
import { TRINKETS, t, trinket } from "./view.js";

export const coin = (name) =>
  draw(disc(0, 4, 47, "#26324a") + disc(0, 0, 47, "#fffdf5"), place(trinket(name), 0, 0, 76));

export function card(colour, held) {
  const slots = TRINKETS.map((name, index) => {
    const has = held.includes(name);
    const picture = s(
      "g",
      { class: has ? "pop" : "faded", "data-key": has },
      has ? coin(name) : place(trinket(name), 0, 0, 70),
    );
    return place(
      s("g", {}, draw(`<g stroke="none">${disc(0, 0, 46, "#ffffffb0")}</g>`), picture),
      76 * (index - 1),
      0,
      72,
    );
  });
  const trinkets = listing(held.map((name) => t(`trinket.${name}`))) || t("page.nothing_yet");
  const label = t("page.collected", { trinkets });
  return s(
    "g",
    { role: "img", "aria-label": label },
    draw(`<rect x="-122" y="-45" width="244" height="90" rx="30" fill="${paint(colour)}"/>`),
    slots,
  );
}

/** Dice that count stand out from those that do not. Before a roll they show each colour. */
export function dice({ game, virtual, table }, awaits, send, [x, y, size]) {
  const { colour } = game.setup.players[game.state.player - 1];
  const rolled = virtual.pieces.dice;
  const drawings = (rolled.length ? rolled : table.colours).map((face, index) => {
    const verdict = [colour, "rainbow"].includes(face) ? "counts" : "blank";
    const look = rolled.length
      ? ["rolled", verdict]
      : [virtual.stage === "roll" ? "rattle" : "faded"];
    const cube = s(
      "g",
      {
        class: classes(...look),
        style: `--n: ${index}`,
        "data-key": `${look[0]} ${game.state.turn}`,
      },
      s("circle", { class: "halo", r: 62 }),
      die(face),
    );
    return place(cube, x + 1.12 * size * (index - 1.5), y, size);
  });
  const faces = listing(rolled.map((face) => t.word(face === "rainbow" ? "face" : "colour", face)));
  const label = rolled.length ? t("page.dice_show", { faces }) : t("page.roll");
  const tray = s("rect", {
    x: x - 2.3 * size,
    y: y - 0.6 * size,
    width: 4.6 * size,
    height: 1.2 * size,
    fill: "transparent",
  });
  return s(
    "g",
    piece("roll", label, awaits === "roll", () => send({ do: "roll" })),
    tray,
    drawings,
  );
}
