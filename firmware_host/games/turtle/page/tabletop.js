// Turtle Splash!: the river and the lake, the tiles, and what this player is looking for.

import {
  ball,
  classes,
  disc,
  draw,
  icon,
  listing,
  paint,
  phrasesOf,
  place,
  range,
  render,
  s,
} from "/kit.js";
import {
  confetti,
  hint,
  lakeOnTable,
  meadow,
  onward,
  piece,
  plants,
  robot,
  seats,
} from "/virtual/kit.js";
import { animal, swimRing, tile, tileBack } from "./animals.js";

const t = phrasesOf("turtle");
const COLUMNS = 4;
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -COLUMNS, ArrowDown: COLUMNS };

/** `lake` is its centre, the room round it and the room for the river. Others are x, y and size. */
const LAYOUTS = {
  wide: {
    lake: [655, 240, 224, 500],
    tiles: [66, 358, 96],
    flips: [434, 482, 50],
    wanted: [212, 88, 100],
    onward: [190, 240, 116],
    switches: (index) => [index ? 436 + 82 * index : 846, 552, 74],
    plants: [
      ["fern", 885, 20, 170],
      ["fern", 440, 10, 110],
      ["fern", 905, 440, 110],
      ["pink", 838, 72, 44],
    ],
  },
  square: {
    lake: [436, 166, 154, 360],
    tiles: [58, 376, 99],
    flips: [432, 346, 46],
    wanted: [148, 58, 70],
    onward: [120, 222, 140],
    switches: (index) =>
      index ? [548 - 88 * (index % 2), index > 2 ? 584 : 498, 82] : [548, 412, 82],
    plants: [
      ["fern", 598, 4, 110],
      ["fern", 10, 270, 90],
      ["pink", 48, 288, 30],
    ],
  },
};

export default function turtleScene(svg, shape, send, first) {
  const layout = LAYOUTS[shape];
  const lake = lakeOnTable(svg, send, first, layout.lake, tileBack);
  const pieces = s("g");
  svg.append(meadow(), lake.element, plants(layout.plants), pieces);
  pieces.addEventListener("keydown", moveAmongTiles);

  return function show(view, awaits) {
    const { tiles, found } = view.virtual.pieces;
    const hinted = spotOf(layout.tiles, [5, 6, 9, 10, 1].find((index) => !tiles[index]));
    lake.show(view, awaits, () => show(view, awaits));
    render(
      pieces,
      s(
        "g",
        {},
        tiles.map((name, index) =>
          tileAt(layout.tiles, index, name, found.includes(name), awaits, send),
        ),
      ),
      s("g", {}, lookingFor(view, layout.wanted)),
      s("g", {}, flipsLeft(view, layout.flips)),
      onward(view, awaits, send, layout.onward),
      lake.barrierSwitch(view, layout.switches(0)),
      s(
        "g",
        {},
        seats(view, send, (index) => layout.switches(1 + index)),
      ),
      s("g", { class: "party" }, confetti(view)),
      awaits === "flick" && lake.hint(),
      awaits === "flip" && hint("tap", ...hinted, `tap ${tiles.filter(Boolean).length}`),
    );
  };
}

const spotOf = ([x, y, pitch], index) => [
  x + pitch * (index % COLUMNS),
  y + pitch * Math.floor(index / COLUMNS),
];

function tileAt(grid, index, name, found, awaits, send) {
  const live = awaits === "flip" && !name;
  const shows = name ? t.word("animal", name) : t("page.face_down");
  const button = piece("flip", t("page.tile", { tile: index + 1, face: shows }), live, () =>
    send({ do: "flip", tile: index }),
  );
  const face = s(
    "g",
    { class: classes("turning", found && "found"), "data-key": name ?? "back" },
    name ? tile(name) : tileBack(),
  );
  const tick = found && place(s("g", { class: "pop" }, icon("tick")), 36, -36, 40);
  const spot = [...spotOf(grid, index), 0.95 * grid[2]];
  return s(
    "g",
    { class: "tile", "data-tile": index, ...button },
    place(s("g", {}, face, tick), ...spot),
  );
}

/** A finger that points at the tiles, for each that may still be turned. */
function flipsLeft({ virtual }, [x, y, size]) {
  const ringed = virtual.pieces.ring;
  const count = virtual.places.length ? 0 : virtual.pieces.flips_left;
  const finger = () =>
    draw(
      disc(0, 0, 48, "#fffdf5"),
      place(s("g", { transform: "scale(-1 1)" }, icon("hand")), 0, 0, 78),
    );
  return range(count).map((n) =>
    place(
      s("g", { class: "pop" }, ringed && n === count - 1 ? swimRing() : finger()),
      x + 1.02 * size * n,
      y,
      size,
    ),
  );
}

function moveAmongTiles(event) {
  if (!(event.key in STEPS && event.target.dataset.tile)) return;
  event.preventDefault();
  const next = Number(event.target.dataset.tile) + STEPS[event.key];
  event.currentTarget.querySelector(`[data-tile="${next}"]`)?.focus();
}

/** The three animals that would move a ball, each over its row's progress. The winner's crown. */
function lookingFor({ game, virtual }, spot) {
  const seat = virtual.places[0] ?? game.state.player;
  const [{ colour }, byRobot] = [game.setup.players[seat - 1], virtual.simulated.includes(seat)];
  const { wanted, balls } = virtual.pieces;
  const board = draw(
    `<rect x="-192" y="-66" width="384" height="132" rx="40" fill="${paint(colour)}"/>`,
  );
  const rows = wanted.map((name, row) => {
    const picture = name && !virtual.places.length ? animal(name) : icon("crown");
    const dots = range(4).map((space) =>
      disc(16 * space - 24, 51, 6, space < balls[row] ? "#26324a" : "#fff"),
    );
    const face = place(s("g", { class: "pop", "data-key": name ?? "done" }, picture), 0, -11, 74);
    return place(
      s("g", {}, draw(disc(0, -11, 45, "#fffdf5") + dots.join("")), face),
      98 * row - 58,
      0,
    );
  });
  const animals = listing(wanted.filter(Boolean).map((name) => t.word("animal", name)));
  const label = t("page.looking_for", { animals: animals || t("page.nothing_more") });
  const ring =
    virtual.pieces.ring &&
    !virtual.places.length &&
    s("g", { class: "pop", role: "img", "aria-label": t("page.has_ring") }, swimRing());
  return place(
    s(
      "g",
      {},
      s(
        "g",
        { role: "img", "aria-label": label },
        board,
        place(byRobot ? robot() : ball(colour), -147, 0, 72),
        rows,
      ),
      ring && place(ring, 244, 0, 104),
    ),
    ...spot,
  );
}
