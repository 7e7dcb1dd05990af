// The virtual ramp. A tap on a hole rolls the ball into it.

import { ball, disc, draw, place, render, s, shape, words } from "/kit.js";
import { confetti, onward, piece, seats } from "/virtual/kit.js";

const START = 545;

/**
 * @param {SVGElement} svg
 * @param {"wide" | "square"} frame
 * @param {(gesture: object) => void} send
 */
export default function scene(svg, frame, send) {
  const x = frame === "wide" ? 450 : 300;
  const ramp = shape(`M${x - 130} 20H${x + 130}L${x + 170} 600H${x - 170}Z`, "#fae7b5");

  /** @type {(view: any, awaits: string) => void} */
  const show = (view, awaits) => {
    const { settings, players } = view.game.setup;
    const pitch = 450 / settings.holes.length;
    const y = (/** @type {number} */ hole) => 485 - pitch * (hole + 0.5);
    const holes = settings.holes.map((/** @type {any} */ { points }, /** @type {number} */ hole) =>
      s(
        "g",
        piece("roll", `Roll for ${points}`, awaits === "roll", () => send({ do: "roll", hole })),
        place(
          draw(disc(0, 0, 47, "#a674e8") + disc(0, 0, 36, "#fffdf5"), words(points, 34)),
          x,
          y(hole),
          Math.min(150, pitch),
        ),
      ),
    );
    const to = view.virtual.pieces.rolling_to;
    const style = `transform: translate(${x}px, ${to === null ? START : y(to)}px)`;
    const rolling = { class: "rolling", style, "data-key": view.game.state.rolls.length };
    render(
      svg,
      draw(ramp),
      s("g", {}, holes),
      s("g", rolling, !view.game.state.over && place(ball(players[0].colour), 0, 0, 80)),
      onward(view, awaits, send, [x, 535, 110]),
      seats(view, send, () => [60, 545, 80]),
      s("g", { class: "party" }, confetti(view)),
    );
  };
  return show;
}
