// Loads each game's look. Whatever a game leaves out, or gets wrong, is drawn plainly.

import { h } from "./dom.js";
import { plainLook } from "./plain.js";

/** @typedef {{name: string, colour: string, files: string[]}} Listed */
/** @typedef {Record<string, any>} Look */

/** How long the page waits for a game's view before it draws without it. */
const PATIENCE_MS = 3000;

/** @type {(list: unknown, isItem: (item: any) => boolean) => boolean} */
const listOf = (list, isItem) => Array.isArray(list) && list.every(isItem);
const isDrawing = (/** @type {unknown} */ item) => item instanceof Node;

/**
 * What the page takes apart, and so cannot do with in any other shape.
 * @type {Record<string, (answer: any, game: any) => boolean>}
 */
const SHAPES = {
  places: (seats, game) => listOf(seats, (seat) => Boolean(game.setup.players[seat - 1])),
  buttons: (byName) => listOf(Object.values(byName), Array.isArray),
  refusal: (drawings) => listOf(drawings, isDrawing),
  boards: (drawings) => listOf(drawings, isDrawing),
  choices: (choices) => listOf(choices, (choice) => listOf(choice[3], isDrawing)),
  corrections: (buttons) => listOf(buttons, (button) => typeof button[1] === "string"),
};

/** @type {Map<string, Look>} */
const looks = new Map();
/** @type {Map<string, HTMLElement | SVGElement>} */
const styles = new Map();
/** @type {Map<string, string>} */
const failures = new Map();

/** @param {string} name */
export const lookOf = (name) => looks.get(name) ?? plainLook("white");

/** @type {(name: string, file: string) => string} */
export const fileOf = (name, file) => `/games/${encodeURIComponent(name)}/${file}`;

/**
 * Loads the looks that are not here yet.
 * @param {Listed[]} games
 */
export function loadLooks(games) {
  const loading = games.filter(({ name }) => !looks.has(name)).map(load);
  return Promise.race([Promise.all(loading), new Promise((done) => setTimeout(done, PATIENCE_MS))]);
}

/**
 * Turns on this game's style sheet and no other, so that one game cannot spoil another's page.
 * @param {string} game
 */
export function useStyleOf(game) {
  for (const [name, link] of styles) {
    const media = name === game ? "all" : "not all";
    if (link.getAttribute("media") !== media) link.setAttribute("media", media);
  }
}

/**
 * Notes that a game's script has failed, for the builder's view.
 * @param {string} name
 * @param {unknown} error
 */
export function noteFailure(name, error) {
  if (!failures.has(name)) failures.set(name, `The game ${name}: its view failed (${error}).`);
}

export const viewFaults = () =>
  [...failures].map(([subject, message]) => ({ kind: "game_failed", subject, message }));

/** @param {Listed} game */
async function load({ name, colour, files }) {
  const look = plainLook(colour);
  looks.set(name, look);
  const styled = files.includes("view.css") && loadStyle(name);
  try {
    const own = files.includes("view.js") ? (await import(fileOf(name, "view.js"))).default : {};
    const parts = Object.entries(own).map(([key, part]) => [
      key,
      guarded(name, key, part, look[key]),
    ]);
    looks.set(name, { ...look, ...Object.fromEntries(parts) });
  } catch (error) {
    noteFailure(name, error);
  }
  await styled;
}

/** @param {string} name */
function loadStyle(name) {
  return new Promise((onload) => {
    const href = fileOf(name, "view.css");
    const link = h("link", { rel: "stylesheet", media: "not all", href, onload, onerror: onload });
    styles.set(name, link);
    document.head.append(link);
  });
}

/**
 * A part of a game's look that gives way to the plain one if it throws, or has the wrong shape.
 * @param {string} name
 * @param {string} key
 * @param {any} own
 * @param {any} plain
 */
function guarded(name, key, own, plain) {
  if (typeof plain !== "function") return Array.isArray(own) ? own : plain;
  return (/** @type {unknown[]} */ ...given) => {
    try {
      const answer = own(...given);
      if (answer === undefined) return plain(...given);
      if (SHAPES[key]?.(answer, given[0]) === false)
        throw new TypeError(`${key} has the wrong shape`);
      return answer;
    } catch (error) {
      noteFailure(name, error);
      return plain(...given);
    }
  };
}
