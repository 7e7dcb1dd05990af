// The virtual table's own timers: the hint that comes back, and the pause for cheering.

const REMINDER_MS = 12_000;
/** "Play again" waits this long, so that the last tap of a game cannot wipe its podium. */
const CHEERING_MS = 3000;

/**
 * @param {HTMLElement} element Holds the table.
 * @param {() => void} redraw
 * @returns {(stage: string) => string} Gives what to await at each of the table's stages.
 */
export function pacing(element, redraw) {
  let [last, cheering, reminder, cheer] = ["", false, 0, 0];

  function remind() {
    element.classList.add("hushed");
    element.getBoundingClientRect(); // The animations start again only if they are seen to stop.
    element.classList.remove("hushed");
  }

  return (stage) => {
    if (stage !== last) {
      clearInterval(reminder);
      clearTimeout(cheer);
      reminder = setInterval(remind, REMINDER_MS);
      cheering = stage === "over" && last !== "";
      if (cheering)
        cheer = setTimeout(() => {
          cheering = false;
          redraw();
        }, CHEERING_MS);
      last = stage;
    }
    return cheering ? "wait" : stage;
  };
}
