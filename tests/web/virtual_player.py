"""A child at the virtual table, who has only the page to go by."""

import math
import re
import time
from functools import partial

from playwright.sync_api import expect

AWAITED = ".tabletop:not([data-awaits=wait])"
ALONE_MS = 300_000
"""A simulated player may be left to finish a race alone."""
NEAR_PX, APART_S = 50, 0.75
"""Touches that are closer than both of these could be taken for a double tap."""


class Finger:
    """Makes no double taps."""

    def __init__(self):
        self._at, self._when = (0, 0), 0

    def reach(self, point):
        if math.dist(point, self._at) < NEAR_PX:
            time.sleep(max(0, self._when + APART_S - time.monotonic()))
        self._at = point

    def lift(self):
        self._when = time.monotonic()


class Child:
    """Plays every seat, by mouse. It remembers each tile that it has seen."""

    def __init__(self, page):
        self.page = page
        self.seen = {}
        self._finger = Finger()

    def awaits(self):
        return self.page.locator(AWAITED).get_attribute("data-awaits", timeout=ALONE_MS)

    def play_until(self, wanted):
        while (stage := self.awaits()) != wanted:
            self.do(stage)

    def do(self, stage):
        """One deed, and then wait for the table to take it."""
        if stage == "flip":
            return self.flip()
        {"flick": self.flick, "push": self.push}.get(stage, lambda: self.press(self.piece(stage)))()
        return self.page.locator(f".tabletop:not([data-awaits={stage}])").wait_for()

    def piece(self, deed):
        return self.page.locator(f"[data-deed={deed}][aria-disabled=false]").first

    def press(self, locator):
        self._finger.reach(middle(locator))
        locator.click(force=True)  # Whatever is awaited wobbles, so it is never "stable".
        self._finger.lift()

    def drag(self, *points):
        self._finger.reach(points[0])
        self.page.mouse.move(*points[0])
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*point)
        self.page.wait_for_timeout(150)
        self.page.mouse.up()
        self._finger.lift()

    def flick(self, share=1.0, aside=0.0):
        """A slow swipe, this share of the way to the lake's centre."""
        x, y = middle(self.piece("flick"))
        reach = middle(self.page.locator(".water polygon").first)[0] - x
        self.drag((x, y), (x + share * reach, y + aside * reach))

    def push(self):
        stones = self.page.locator(".stone").all()
        self.drag(middle(self.piece("push")), *map(middle, stones))

    def flip(self):
        tiles = self.page.locator("[data-deed=flip][aria-disabled=false]")
        face_down = tiles.evaluate_all("tiles => tiles.map(tile => tile.dataset.tile)")
        wanted = self.page.get_by_label("Looking for").get_attribute("aria-label")
        known = [tile for tile in face_down if self.seen.get(tile, "?") in wanted]
        unknown = [tile for tile in face_down if tile not in self.seen]
        if not face_down:
            return
        index = (known or unknown or face_down)[0]
        self.press(self.page.locator(f"[data-tile='{index}']"))
        face_up = self.page.locator(f"[data-tile='{index}']:not([aria-label$='face down'])")
        self.seen[index] = animal = re.sub(".*: ", "", face_up.get_attribute("aria-label"))
        self.page.get_by_label(re.compile(f"Looking for(?!.*{animal})")).wait_for()


def awaiting(page, stage):
    expect(page.locator(".tabletop")).to_have_attribute("data-awaits", stage)


def touch(page, *points):
    """Put a finger down and move it. Returns the function that lifts it."""
    send = partial(page.context.new_cdp_session(page).send, "Input.dispatchTouchEvent")
    for index, (x, y) in enumerate(points):
        send({"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]})
    return partial(send, {"type": "touchEnd", "touchPoints": []})


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
