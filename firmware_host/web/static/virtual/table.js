// The virtual table. It draws the simulator's pieces and sends deeds: the physics is the server's.

import { h, s } from "../dom.js";
import { t } from "../phrases.js";
import { pacing } from "./pacing.js";
import { dropScene, sceneFor } from "./scenes.js";

const FRAMES = { wide: "0 0 900 600", square: "0 0 600 630" };

await new Promise((onload) => {
  const href = new URL("virtual.css", import.meta.url);
  document.head.append(h("link", { rel: "stylesheet", href, onload, onerror: onload }));
});

export function mount(element, { send, view }) {
  let scene = null;
  let shown = [];
  let byKeys = false;
  const paced = pacing(element, () => update(view));

  function update(fresh) {
    view = fresh;
    try {
      show();
    } catch (error) {
      dropScene(view.game.setup.game, error);
      show();
    }
  }

  function show() {
    const { virtual, game, role } = view;
    const name = game.setup.game;
    const makeScene = sceneFor(view, () => update(view));
    if (makeScene === undefined) return;
    const shape = element.clientWidth > 1.22 * element.clientHeight ? "wide" : "square";
    if (!makeScene) {
      scene = null;
      element.replaceChildren(h("p", { class: "no-pieces" }, t("virtual.no_pieces")));
      return;
    }
    const key = JSON.stringify([name, shape, view.table.lake, game.setup.players]);
    if (scene?.key !== key) {
      const svg = s("svg", {
        class: "tabletop",
        viewBox: FRAMES[shape],
        role: "group",
        "aria-label": t("virtual.table"),
      });
      element.replaceChildren(svg);
      scene = { key, svg, draw: makeScene(svg, shape, send, view) };
    }
    const stage = paced(virtual.stage);
    const sources = [scene, virtual, game, role, stage];
    if (sources.every((source, index) => source === shown[index])) return;
    shown = sources;

    const mine =
      role === "play" &&
      (virtual.stage === "over" || !virtual.simulated.includes(game.state.player));
    const awaits = mine ? stage : "wait";
    scene.svg.dataset.awaits = awaits;
    scene.draw(view, awaits);
    if (byKeys) followWithFocus(scene.svg);
  }

  element.addEventListener("keydown", () => (byKeys = true));
  addEventListener("pointerdown", () => (byKeys = false));
  new ResizeObserver(() => element.clientWidth && update(view)).observe(element);
  return { update };
}

/** When the piece that had the focus is done with, the focus goes to the next thing to do. */
function followWithFocus(svg) {
  const focused = document.activeElement;
  const spent =
    focused === document.body || (svg.contains(focused) && focused.ariaDisabled === "true");
  if (spent) svg.querySelector("[data-deed][aria-disabled=false]")?.focus({ preventScroll: true });
}
