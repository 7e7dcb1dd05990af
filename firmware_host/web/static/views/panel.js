// Every button of the real panel, with this game's pictures.

import { icon, picture } from "../art.js";
import { classes, h } from "../dom.js";
import { lookOf } from "../looks.js";
import { plainButtons } from "../plain.js";
import { t } from "../phrases.js";
import { passIsDue } from "./leds.js";

export function panel(view, send) {
  if (view.role !== "play") return null;
  const { game, level } = view.game.setup;
  const always = { undo: [icon("undo"), t("button.undo")], pass: [icon("pass"), t("button.pass")] };
  const plain = plainButtons();
  const useful = { ...(view.scene.menu ? plain : lookOf(game).buttons(level)), ...always };
  if (view.game.state.over && !view.scene.menu && !view.scene.idle) return ending(send);
  return Object.entries({ ...plain, ...useful }).map(([button, [drawing, label]]) =>
    h(
      "button",
      {
        class: classes("key", button === "pass" && passIsDue(view) && "due"),
        "data-button": button,
        disabled: !(button in useful),
        onclick: () => send({ action: "press", button }),
      },
      picture(drawing),
      h("span", {}, label),
    ),
  );
}

/** Only undo still does anything, so the room goes to what everybody wants next. */
function ending(send) {
  const undo = () => send({ action: "press", button: "undo" });
  return [
    h(
      "a",
      { class: "key again", href: "#new" },
      picture(icon("plus")),
      h("span", {}, t("page.play_again")),
    ),
    h(
      "button",
      { class: "key", "data-button": "undo", onclick: undo },
      picture(icon("undo")),
      h("span", {}, t("button.undo")),
    ),
  ];
}
