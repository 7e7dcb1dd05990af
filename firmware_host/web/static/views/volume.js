// How loud the table's own speaker or buzzer is.

import { draw, picture, shape } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { h, range } from "../dom.js";
import { t } from "../phrases.js";

const LOUDEST = 4;

/**
 * Rising bars, of which `volume` are lit.
 * @param {number} volume
 */
export function bars(volume) {
  const bar = (/** @type {number} */ n) =>
    shape(`M${24 * n - 45} 40v${-20 * (n + 1)}h18V40Z`, n < volume ? "#ffd338" : "#fff");
  return draw(`<g stroke-width="4">${range(LOUDEST).map(bar).join("")}</g>`);
}

/** @param {{send: (action: object) => void}} sheet */
export function volumes({ send }) {
  /** @type {(volume: number, chosen: number) => Element} */
  const choice = (volume, chosen) =>
    h(
      "button",
      {
        class: "choice",
        "aria-pressed": volume === chosen,
        onclick: () => send({ action: "set_volume", volume }),
      },
      picture(volume ? bars(volume) : icon("muted")),
      t(`volume.${volume}`),
    );
  return (/** @type {{volume: number}} */ view) => [
    h("h2", {}, t("page.speaker")),
    h(
      "div",
      { class: "choices volumes" },
      range(LOUDEST + 1).map((volume) => choice(volume, view.volume)),
    ),
  ];
}
