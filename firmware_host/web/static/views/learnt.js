// What the lake has learnt from play, and the button that makes it forget.

import { h, s } from "../dom.js";
import { onScreen } from "../shore.js";

/** @import { Beam, Lake } from "../shore.js" */
/**
 * @typedef {object} Learnt
 * @property {number} flicks
 * @property {number} corrected
 * @property {number} friction In mm/s².
 * @property {(Beam & {off_mm: number})[]} beams
 * @property {string | null} out_of_place
 */

/** @type {(learnt: Learnt) => Learnt["beams"][number] | undefined} */
const strayBeam = ({ beams, out_of_place }) => beams.find(({ pin }) => pin === out_of_place);

/**
 * For the chart: where the beam that is out of place seems really to run.
 * @param {Learnt | null} learnt
 */
export function strayLine(learnt) {
  const beam = learnt && strayBeam(learnt);
  if (!beam) return null;
  return s("path", { class: "stray", d: `M${onScreen(beam.from_mm)}L${onScreen(beam.to_mm)}` });
}

/**
 * Returns the function that draws the report. It remembers whether it is asking to forget.
 * @param {(message: object) => void} send
 * @param {() => void} redraw
 */
export function learning(send, redraw) {
  let asking = false;

  /** @type {(words: string, act?: () => void) => Element} */
  function button(words, act) {
    const onclick = () => {
      act?.();
      asking = !asking;
      redraw();
    };
    return h("button", { class: "choice", onclick }, words);
  }

  // "No" takes the first button's place and its focus, so that a double tap forgets nothing.
  const forgetting = () => [
    h(
      "p",
      { role: "status" },
      asking &&
        "Forget it all? This cannot be undone. Games and scores are kept, and the table learns again as you play.",
    ),
    h(
      "div",
      { class: "choices" },
      button(asking ? "No, keep what it has learnt" : "Forget what it has learnt"),
      asking && button("Yes, forget", () => send({ action: "forget_lake" })),
    ),
  ];

  /** @type {(lake: Lake, learnt: Learnt, role: string) => Element} */
  return (lake, learnt, role) =>
    h(
      "div",
      { id: "learnt" },
      learnt.flicks
        ? [corrections(learnt), placing(lake, learnt), friction(learnt)]
        : h(
            "p",
            {},
            "Nothing yet. As you play, it learns how the turtle slides and where each beam really runs.",
          ),
      role === "play" && (learnt.flicks > 0 || asking) && forgetting(),
    );
}

/** @param {Learnt} learnt */
function corrections({ flicks, corrected }) {
  const called = `It has called ${flicks} ${flicks === 1 ? "flick" : "flicks"}`;
  const share = Math.round((100 * corrected) / flicks) || "under 1";
  return h(
    "p",
    {},
    `${called}, and people corrected ${corrected ? `${corrected} (${share}%)` : "none"}.`,
  );
}

/** @type {(lake: Lake, learnt: Learnt) => Element} */
function placing(lake, learnt) {
  const beam = strayBeam(learnt);
  if (!beam) return h("p", {}, "No beam seems out of place so far.");
  const number = 1 + lake.beams.findIndex(({ pin }) => pin === beam.pin);
  return h(
    "p",
    { class: "stray" },
    h(
      "b",
      {},
      `Beam ${number} (${beam.pin}) seems about ${Math.round(beam.off_mm)}\u00a0mm out of place.`,
    ),
    " The purple dots on the lake show where it runs. The table allows for that, but check that its holders are firm and on their marks.",
  );
}

/** @param {Learnt} learnt */
function friction({ friction }) {
  const run = Math.round(1000 ** 2 / (2 * friction) / 10);
  return h(
    "p",
    { class: "aside" },
    `A flick at 1 m/s slides about ${run} cm here (friction ${Math.round(friction)} mm/s²).`,
  );
}
