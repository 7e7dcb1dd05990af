// Skee-ball's scoreboard. What is left out here is drawn plainly by the table.

import { ball, disc, draw, place, range, s, words } from "/kit.js";

/** @import { Game } from "/kit.js" */

const mascot = () =>
  draw(disc(0, 0, 46, "#a674e8") + disc(0, 0, 30, "#fffdf5") + disc(0, 0, 14, "#26324a"));

/**
 * The total, over the balls that are still to roll.
 * @param {Game} game
 */
function turn({ setup, facts, scores }) {
  const left = range(facts.left).map((n) =>
    place(ball(setup.players[0].colour), 200 + 42 * (n - (facts.left - 1) / 2), 165, 38),
  );
  const total = s("g", { class: "pop", "data-key": scores?.[0] }, words(scores?.[0], 110));
  return [place(total, 200, 72), left];
}

/**
 * A place for each ball, with its points once it has been rolled.
 * @param {Game} game
 */
function card({ setup, state }) {
  const { balls } = setup.settings;
  const columns = Math.min(balls, 5);
  return range(balls).map((n) => {
    const points = state.rolls[n];
    const label = `Ball ${n + 1}: ${points ?? "still to roll"}`;
    const spot = s(
      "g",
      { class: points === undefined ? "roll" : "roll made", role: "img", "aria-label": label },
      s("circle", { r: 45 }),
      points !== undefined && words(points, 40),
    );
    const row = balls > 5 ? 52 + 100 * Math.floor(n / 5) : 102;
    return place(spot, 250 + 98 * ((n % 5) - (columns - 1) / 2), row);
  });
}

export default { mascot, turn, card, cardSize: [500, 204], buttons: () => ({}) };
