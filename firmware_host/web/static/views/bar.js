// The top of the page: the table's name, the way to each sheet, and the sound.

import { picture } from "../art/drawing.js";
import { icon } from "../art/icons.js";
import { classes, h } from "../dom.js";
import { t } from "../phrases.js";
import { hasOwnPieces } from "../virtual/mode.js";
import { bars } from "./volume.js";

const PLACES = {
  "": ["home", "page.play"],
  new: ["plus", "page.new_game"],
  buttons: ["keys", "page.panel"],
  correct: ["pencil", "page.correct"],
  history: ["cup", "page.history"],
  volume: [null, "page.volume"],
  builder: ["spanner", "page.builder"],
};

export function placesFor(view) {
  const { role, table } = view;
  if (table.kiosk) return role === "play" ? ["", "new"] : [""];
  const offered = { volume: table.audible, buttons: hasOwnPieces(view) };
  const all = Object.keys(PLACES).filter((name) => offered[name] ?? true);
  return role === "play" ? all : ["", "history", "builder"];
}

export const tableName = ({ name }) => (name === "table" ? t("name.table") : name);

export function bar(view, open, voice) {
  const links = placesFor(view).map((name) => {
    const [symbol, key] = PLACES[name];
    const label = t(key);
    const faults = name === "builder" ? view.faults.length : 0;
    const said = faults
      ? t("labelled", { who: label, what: t("page.faults", { count: faults }) })
      : label;
    const held = hasOwnPieces(view) && ["buttons", "correct"].includes(name) && name !== open;
    return h(
      "a",
      {
        href: `#${name}`,
        class: "tab",
        "aria-label": said,
        title: said,
        "aria-current": name === open ? "page" : null,
        "data-hold": held,
        draggable: "false",
      },
      picture(symbol ? icon(faults ? "fault" : symbol) : bars(3)),
      h("span", {}, label),
      held && picture(icon("lock")),
    );
  });
  const sound = h(
    "button",
    {
      id: "sound",
      class: classes("tab", !voice.on && !voice.muted && "locked"),
      "aria-label": t("page.sound"),
      "aria-pressed": voice.on,
      onclick: () => voice.toggle(),
    },
    picture(icon(voice.on ? "sound" : "muted")),
    h("span", {}, t("page.sound")),
  );
  return [
    h(
      "h1",
      {},
      view.role === "watch" && picture(icon("eye"), t("page.watching")),
      h("span", { dir: "auto" }, tableName(view.table)),
    ),
    h("nav", {}, links, voice.available && sound),
  ];
}
