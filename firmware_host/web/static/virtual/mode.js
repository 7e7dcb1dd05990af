// How the Play view is shared between the virtual table and the panel.

import { viewFaults } from "../looks.js";

/**
 * Whether the game can be played by its virtual pieces alone, so that the panel is put away.
 * @param {Record<string, any>} view
 */
export function hasOwnPieces({ virtual, game, table }) {
  const name = game.setup.game;
  const listed = table.games.find((/** @type {{name: string}} */ each) => each.name === name);
  const failed = viewFaults().some(({ subject }) => subject === name);
  return Boolean(virtual?.pieces && listed?.files.includes("tabletop.js") && !failed);
}
