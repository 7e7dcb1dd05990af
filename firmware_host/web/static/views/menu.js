// The key that opens the panel's menu when it is held, and closes it at a tap.

import { picture } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { h } from "../dom.js";
import { t } from "../phrases.js";

/**
 * @param {{role: string, table: {kiosk: boolean}, scene: {menu: boolean}}} view
 * @param {(action: object) => void} send
 */
export function menuKey({ role, table, scene }, send) {
  if (role !== "play" || table.kiosk) return null;
  const onclick = () => send({ action: "set_menu", open: !scene.menu });
  return h(
    "button",
    { class: "key", "aria-pressed": scene.menu, "data-hold": !scene.menu, onclick },
    picture(icon("spanner")),
    h("span", {}, t("page.menu")),
    !scene.menu && picture(icon("lock")),
  );
}
