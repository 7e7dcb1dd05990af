// The last days of play as pictures: a cup for each game, a child for each visit, and their sums.

import { INK, picture, place } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { turtle } from "../art/lake.js";
import { h, range, s } from "../dom.js";
import { language, listing, t } from "../phrases.js";

/**
 * @typedef {object} Day One item of `/api/totals`.
 * @property {string} day
 * @property {number} games
 * @property {number} visits
 * @property {number} turns
 * @property {number} played_s
 * @property {number} calls
 * @property {number} corrected
 */

const DAYS = 7;
const TALLEST_PILE = 12;
const REST_MS = 5000;
const LOCALE = navigator.languages.find((tag) => tag.startsWith(`${language}-`)) ?? language;
const DATE = new Intl.DateTimeFormat(LOCALE, { day: "numeric", month: "numeric", timeZone: "UTC" });
const SHARE = new Intl.NumberFormat(LOCALE, { style: "percent" });

/**
 * Returns a function that fetches the days. It rests between fetches, which are work for the table.
 * @param {(days: Day[]) => void} onDays
 */
export function latestDays(onDays) {
  let [busy, wanted] = [false, false];
  return async () => {
    wanted = true;
    while (wanted && !busy) {
      [busy, wanted] = [true, false];
      const began = performance.now();
      try {
        const response = await fetch(`api/totals?limit=${DAYS}`);
        if (response.ok) onDays(await response.json());
      } catch {
        // The list of games says that the table cannot be reached.
      }
      const rest = Math.max(REST_MS, 10 * (performance.now() - began));
      await new Promise((done) => setTimeout(done, rest));
      busy = false;
    }
  };
}

/** @param {Day[]} days The latest first. */
export function totals(days) {
  if (!days.length) return h("section", { hidden: true });
  const times = days.map(({ day }) => Date.parse(day));
  const period = h("h3", {}, DATE.formatRange(Math.min(...times), Math.max(...times)));
  return h("section", { class: "totals" }, period, sums(days), chart(days));
}

/** @param {Day[]} days */
function sums(days) {
  /** @param {Exclude<keyof Day, "day">} field */
  const sum = (field) => days.reduce((total, day) => total + day[field], 0);
  const [games, visits, calls] = [sum("games"), sum("visits"), sum("calls")];
  const each = sum("played_s") / Math.max(1, games + visits);
  const share = sum("corrected") / calls;
  return h(
    "ul",
    { class: "sums" },
    games > 0 && card(icon("cup"), games, "totals.games"),
    visits > 0 && card(icon("child"), visits, "totals.visits"),
    card(stopwatch(each / 3600), length(each), "totals.length"),
    card(icon("pass"), sum("turns"), "totals.turns"),
    calls > 0 && card(corrections(share), SHARE.format(share), "totals.corrected"),
  );
}

/**
 * @param {Node} drawing
 * @param {string | number} figure
 * @param {string} key
 */
const card = (drawing, figure, key) =>
  h("li", { class: "box" }, picture(drawing), h("b", {}, figure), h("span", {}, t(key)));

/** @param {number} seconds */
function length(seconds) {
  const [unit, size] = seconds < 90 ? ["second", 1] : ["minute", 60];
  return Math.round(seconds / size).toLocaleString(LOCALE, { style: "unit", unit });
}

/**
 * A slice of a disc, clockwise from the top.
 * @param {number} share
 * @param {string} stroke
 */
function slice(share, stroke) {
  const dashes = { pathLength: 1, "stroke-dasharray": `${Math.min(share, 1)} 1` };
  const ring = { r: 22, fill: "none", "stroke-width": 44, transform: "rotate(-90)" };
  return s("circle", { ...ring, ...dashes, stroke });
}

/** @param {string} fill */
const face = (fill) => s("circle", { r: 46, fill, stroke: INK, "stroke-width": 4 });

/**
 * A clock that is coloured in as far as its minute hand has gone.
 * @param {number} hours
 */
function stopwatch(hours) {
  const pen = { stroke: INK, "stroke-width": 4, "stroke-linecap": "round" };
  const marks = range(12).map((hour) =>
    s("path", { d: "M0-44V-37", transform: `rotate(${30 * hour})`, ...pen }),
  );
  const hand = s("path", { d: "M0 0V-33", transform: `rotate(${360 * hours})`, ...pen });
  const hub = s("circle", { r: 6, fill: INK });
  return s("g", {}, face("#fff"), slice(hours, "#4fd5e6"), marks, hand, hub);
}

/**
 * The turtle in a ring, which is green for the calls that stood and orange for the rest.
 * @param {number} share
 */
const corrections = (share) =>
  s(
    "g",
    {},
    face("#48bb5c"),
    slice(share, "#ffb62e"),
    s("circle", { r: 28, fill: "#fff" }),
    place(turtle(), 0, 0, 50),
    place(icon("pencil"), 40, 30, 46),
  );

/** @param {Day[]} days */
function chart(days) {
  const most = Math.max(...days.map(({ games, visits }) => games + visits));
  const perPicture = Math.max(1, most / TALLEST_PILE);
  /** @type {(name: string, count: number) => Node[]} */
  const pile = (name, count) => range(Math.ceil(count / perPicture)).map(() => picture(icon(name)));
  const columns = days.map(({ day, games, visits, turns }) =>
    h(
      "li",
      {},
      h("b", {}, games + visits),
      h(
        "div",
        {
          class: "pile",
          role: "img",
          "aria-label": listing([counted("games", games), counted("visits", visits)]),
        },
        pile("cup", games),
        pile("child", visits),
      ),
      h("time", { datetime: day }, DATE.format(new Date(day))),
      h("p", {}, picture(icon("pass"), t("totals.turns")), turns),
    ),
  );
  return h("ol", { class: "days box" }, columns.reverse());
}

/** @type {(field: string, count: number) => string} */
const counted = (field, count) => t("labelled", { who: t(`totals.${field}`), what: count });
