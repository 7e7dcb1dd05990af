// Past games and their results, the latest first.

import { picture } from "../art/drawing.js";
import { medal } from "../art/race.js";
import { h } from "../dom.js";
import { lookOf } from "../looks.js";
import { language, nameOf, t, titleOf } from "../phrases.js";
import { playedGames } from "./played.js";
import { latestDays, totals } from "./totals.js";

const PAGE = 20;
const CHANGES = ["game_started", "game_over", "game_resumed", "game_abandoned", "move_undone"];
const LOCALE = navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;
const WHEN = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });

/** @type {(days: {games: number, visits: number}[]) => string} */
const counts = (days) => days.map(({ games, visits }) => games + visits).join();

export function pastGames({ redraw }) {
  let games = [];
  let days = [];
  let status = "loading";
  let [wanted, stale] = [PAGE, false];

  async function load() {
    [status, stale] = ["loading", false];
    try {
      const { found, more } = await playedGames(wanted);
      games = found;
      status = more ? "more" : "all";
    } catch {
      status = "failed";
    }
    redraw();
    if (stale) load();
  }

  const loadDays = latestDays((found) => {
    // Another visit begins with an ordinary move, which only the totals show.
    stale ||= days.length > 0 && counts(found) !== counts(days);
    days = found;
    if (stale && status !== "loading") load();
    redraw();
  });

  function hear(events = []) {
    stale ||= events.some(({ event }) => CHANGES.includes(event) || !games[0]?.playing);
    if (stale && status !== "loading") load();
    if (events.length) loadDays();
  }

  function loadMore() {
    if (status === "more") wanted += PAGE;
    if (status !== "loading") load();
    loadDays();
  }

  load();
  loadDays();
  const more = (words) =>
    h("button", { class: "choice", onclick: loadMore }, words);
  const draw = ({ table }) => [
    h("h2", {}, t("page.history")),
    totals(days),
    h(
      "ol",
      { class: "past" },
      games.map((game) => entry(game, table)),
    ),
    status === "all" && !games.length && h("p", {}, t("page.no_games")),
    status === "more" && more(t("page.earlier_games")),
    status === "failed" && more(t("page.games_failed")),
  ];
  return Object.assign(draw, { hear });
}

function entry({ game, level, wall, names, colours, places, playing }, table) {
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
  const unfinished = level === "lights" ? "line.visit" : "page.not_finished";
  const ending = !places && h("p", {}, t(playing ? "page.playing_now" : unfinished));
  return h(
    "li",
    { class: "box" },
    picture(look.mascot()),
    h("div", {}, h("h3", {}, title), h("p", {}, WHEN.format(wall * 1000)), ending),
    h("ol", {}, players),
  );
}
