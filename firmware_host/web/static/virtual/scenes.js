// Finds the function that draws a game's virtual table.

import { fileOf, noteFailure } from "../looks.js";
import { lakeScene } from "./lake.js";

/** @type {Map<string, Function | null | undefined>} */
const scenes = new Map();

/**
 * The game's own scene, or else the lake's. It is null if there is none, and undefined while it is
 * loading, after which `onLoad` is called.
 * @param {Record<string, any>} view
 * @param {() => void} onLoad
 */
export function sceneFor({ game, table, virtual }, onLoad) {
  const name = game.setup.game;
  const listed = table.games.find((/** @type {{name: string}} */ each) => each.name === name);
  if (!virtual.pieces) return null;
  if (scenes.has(name)) return scenes.get(name);
  if (!listed.files.includes("tabletop.js")) return virtual.pieces.lake ? lakeScene : null;
  scenes.set(name, undefined);
  import(fileOf(name, "tabletop.js"))
    .then((module) => scenes.set(name, module.default ?? null))
    .catch((error) => dropScene(name, error))
    .then(onLoad);
  return undefined;
}

/**
 * Gives up a scene that has failed. Its game goes on by the buttons.
 * @param {string} name
 * @param {unknown} error
 */
export function dropScene(name, error) {
  noteFailure(name, error);
  scenes.set(name, null);
}
