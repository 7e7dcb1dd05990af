// Past games and their results, the latest first.

import { medal, picture } from "../art.js";
import { h } from "../dom.js";
import { lookOf } from "../looks.js";

const PAGE = 20;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function pastGames({ redraw }) {
  const games = [];
  let status = "loading";

  async function load() {
    status = "loading";
    const before = games.length ? `&before=${games.at(-1).seq}` : "";
    try {
      const response = await fetch(`api/games?limit=${PAGE}${before}`);
      if (!response.ok) throw new Error(response.statusText);
      const page = await response.json();
      games.push(...page);
      status = page.length === PAGE ? "more" : "all";
    } catch {
      status = "failed";
    }
    redraw();
  }

  load();
  const more = (words) =>
    h("button", { class: "choice", onclick: () => status === "loading" || load() }, words);
  return ({ table }) => [
    h("h2", {}, "Past games"),
    h(
      "ol",
      { class: "past" },
      games.map((game) => entry(game, table)),
    ),
    status === "all" && !games.length && h("p", {}, "No games have been kept."),
    status === "more" && more("Earlier games"),
    status === "failed" && more("The games could not be fetched. Try again"),
  ];
}

function entry({ game, level, wall, names, colours, places }, table) {
  const look = lookOf(game);
  const title = table.games.find(({ name }) => name === game)?.title ?? game;
  const seats = new Set([...(places ?? []), ...names.map((_, index) => index + 1)]);
  const players = [...seats].map((seat) => {
    const position = (places ?? []).indexOf(seat) + 1;
    return h(
      "li",
      {},
      position > 0 && picture(medal(position), `Place ${position}`),
      picture(look.piece(colours[seat - 1])),
      h("span", { class: "name" }, names[seat - 1]),
    );
  });
  const ending = !places && h("p", {}, level === "lights" ? "just lights" : "not finished");
  return h(
    "li",
    { class: "box" },
    picture(look.mascot()),
    h("div", {}, h("h3", {}, title), h("p", {}, WHEN.format(wall * 1000)), ending),
    h("ol", {}, players),
  );
}
