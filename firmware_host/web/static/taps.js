// Keeps one tap too many, or a key that is held down, from doing anything.

/** A tap that comes this soon after the last, and this near to it, is meant for the same thing. */
const SOON_MS = 700;
const NEAR_PX = 44;
/** Somebody who keeps trying for this long means it, unless the control would end a game. */
const INSISTING_MS = 1500;
const ENDINGS = ".again, [data-deed=again], .sure button";
const CONTROLS = "a, button:enabled, [role=button]:not([aria-disabled=true]), [data-awaits]";
/** These take only a swipe, which is never a tap too many. */
const SWIPED = "[data-awaits=flick], [data-deed=flick]";

/** @typedef {{x: number, y: number}} Point */

/**
 * The latest tap, what lay round it when its run of taps began, and when the run first strayed.
 * @type {Point & {t: number, there: Set<string>, strayed?: number} | null}
 */
let last = null;
let stray = false;

/**
 * What a control does. An element may be given another meaning when the page is drawn again.
 * @param {Element} control
 */
function meaningOf(control) {
  const table = control.getAttribute("data-awaits");
  return table ?? control.getAttribute("aria-label") ?? control.textContent ?? "";
}

/** @param {Point} point */
function controlsNear({ x, y }) {
  const near = [...document.querySelectorAll(CONTROLS)].filter((control) => {
    const { left, right, top, bottom, width } = control.getBoundingClientRect();
    const away = Math.max(left - x, x - right, top - y, y - bottom);
    return width > 0 && away <= NEAR_PX;
  });
  return new Set(near.map(meaningOf));
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {PointerEvent} event */
function onDown(event) {
  const here = { x: event.clientX, y: event.clientY, t: event.timeStamp };
  const control = /** @type {Element} */ (event.target).closest(CONTROLS);
  const soon = last && here.t - last.t < SOON_MS;
  const before = soon && last && Math.hypot(here.x - last.x, here.y - last.y) < NEAR_PX && last;
  const insists = before && here.t - (before.strayed ?? here.t) > INSISTING_MS;
  const run = before && (!insists || control?.matches(ENDINGS)) ? before : null;
  stray = Boolean(run && control && !control.matches(SWIPED) && !run.there.has(meaningOf(control)));
  last = { there: run?.there ?? controlsNear(here), ...here };
  if (!stray) return;
  last.strayed = run?.strayed ?? here.t;
  swallow(event);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.key === " " && event.target instanceof HTMLInputElement;
  if (event.repeat && ["Enter", " "].includes(event.key) && !typing) swallow(event);
}

/** From now on, a control that appears under a run of taps takes none of them at first. */
export function guardTaps() {
  addEventListener("pointerdown", onDown, true);
  addEventListener("click", (event) => stray && event.detail > 0 && swallow(event), true);
  addEventListener("keydown", onKey, true);
  // A finger that scrolled was not tapping.
  addEventListener("pointercancel", () => {
    last = null;
  });
}
