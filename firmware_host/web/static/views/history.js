// Past games and their results, the latest first.

import { medal, picture } from "../art.js";
import { h } from "../dom.js";
import { lookOf } from "../looks.js";
import { language, nameOf, t, titleOf } from "../phrases.js";

const PAGE = 20;
const LOCALE = navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;
const WHEN = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });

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
    h("h2", {}, t("page.history")),
    h(
      "ol",
      { class: "past" },
      games.map((game) => entry(game, table)),
    ),
    status === "all" && !games.length && h("p", {}, t("page.no_games")),
    status === "more" && more(t("page.earlier_games")),
    status === "failed" && more(t("page.games_failed")),
  ];
}

function entry({ game, level, wall, names, colours, places }, table) {
  const look = lookOf(game);
  const title = titleOf(
    table.games.find(({ name }) => name === game) ?? { name: game, title: game },
  );
  const seats = new Set([...(places ?? []), ...names.map((_, index) => index + 1)]);
  const players = [...seats].map((seat) => {
    const position = (places ?? []).indexOf(seat) + 1;
    return h(
      "li",
      {},
      position > 0 && picture(medal(position), t("page.place", { place: position })),
      picture(look.piece(colours[seat - 1])),
      h(
        "span",
        { class: "name", dir: "auto" },
        nameOf({ name: names[seat - 1], colour: colours[seat - 1] }),
      ),
    );
  });
  const ending =
    !places && h("p", {}, t(level === "lights" ? "page.only_lights" : "page.not_finished"));
  return h(
    "li",
    { class: "box" },
    picture(look.mascot()),
    h("div", {}, h("h3", {}, title), h("p", {}, WHEN.format(wall * 1000)), ending),
    h("ol", {}, players),
  );
}
