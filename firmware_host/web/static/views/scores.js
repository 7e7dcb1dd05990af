// A card for each player.

import { paint } from "../art/colours.js";
import { picture } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { classes, h, s } from "../dom.js";
import { lookOf } from "../looks.js";
import { nameOf, t } from "../phrases.js";

export function scores(view, send) {
  // At the virtual table the pieces themselves are moved, so nobody needs to report them.
  const mayPlay = view.role === "play" && !view.virtual && !view.game.state.over;
  return cards(view.game, (seat) =>
    mayPlay && seat === view.game.state.player ? { play: send } : {},
  );
}

/** `actsFor(seat)` gives what a tap on that card may do, and `footer(seat)` what goes under it. */
export function cards(game, actsFor, footer = () => null) {
  const { setup, state } = game;
  const look = lookOf(setup.game);
  const list = setup.players.map(({ name, colour }, index) => {
    const seat = index + 1;
    const active = seat === state.player && !state.over;
    const [standing, badge] = [look.card, look.badge].map(
      (part) => (setup.level === "referee" || Boolean(game.scores)) && part(game, seat, actsFor(seat)),
    );
    return h(
      "li",
      {
        class: classes("card", active && "active", !standing && "bare"),
        style: `--colour: ${paint(colour)}`,
        "aria-current": active,
      },
      h(
        "h3",
        {},
        active && h("span", { class: "pointer" }, picture(icon("hand"))),
        picture(look.piece(colour), t.word("colour", colour)),
        h("span", { class: "name", dir: "auto" }, nameOf({ name, colour })),
        badge && s("svg", { class: "picture badge", viewBox: "-52 -52 104 104" }, badge),
      ),
      standing &&
        s("svg", { class: "standing", viewBox: `0 0 ${look.cardSize.join(" ")}` }, standing),
      footer(seat),
    );
  });
  const shape = look.cardSize[0] > 2 * look.cardSize[1] ? "low" : "tall";
  return h("ol", { class: "cards", "data-players": list.length, "data-shape": shape }, list);
}
