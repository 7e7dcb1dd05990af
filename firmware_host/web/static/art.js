// The artwork that any game may use. Each drawing is a fresh <g> that fills the box from -50 to 50 on both axes.

export { emblem, paint } from "./art/colours.js";
export { picture, place } from "./art/drawing.js";
export { icon } from "./art/icons.js";
export { ball, landing, turtle } from "./art/lake.js";
export { die, flag, medal, pips, podium, snail, turnShell } from "./art/race.js";
