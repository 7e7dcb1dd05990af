"""A whole game of each kind in Firefox and in WebKit, which Playwright cannot drive as shipped."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.webkitgtk.service import Service as WebKitService

from tests.support import eventually, further, missing, require
from tests.web.virtual_player import Finger

pytestmark = [
    pytest.mark.trial,
    pytest.mark.filterwarnings("ignore:setting remote_server_addr"),  # Selenium's own doing.
]

LOOK = """
const middle = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [Math.round(x + width / 2), Math.round(y + height / 2)];
};
const all = (selector) => [...document.querySelectorAll(selector)];
const labelled = (element) => [element.getAttribute("aria-label"), middle(element)];
return {
    awaits: document.querySelector(".tabletop")?.dataset.awaits ?? "wait",
    live: all("[data-deed][aria-disabled=false]").map(labelled),
    tiles: all("[data-tile]").map(labelled),
    wanted: all("[aria-label^='Looking for']").map(labelled)[0]?.[0],
    way: all(".stone, .water polygon:first-of-type").map(middle),
    errors: window.errors,
};
"""
NOTE_ERRORS = """
window.errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
"""


def firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = require("firefox-esr")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(require("geckodriver")))


def webkit(stack):
    """WebKitGTK has no headless mode, so it gets a screen of its own."""
    driver, options = require("WebKitWebDriver"), webdriver.WebKitGTKOptions()
    found = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    options.binary_location = str(found or missing("WebKit's MiniBrowser is not installed"))
    options.add_argument("--automation")
    command = [require("Xvfb"), "-displayfd", "1", "-screen", "0", "1024x900x24"]
    screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    stack.callback(screen.terminate)
    display = {"DISPLAY": f":{screen.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(options, WebKitService(driver, env=os.environ | display))


@pytest.fixture
def driver(request):
    with ExitStack() as stack:
        driver = stack.enter_context(request.param(stack))
        driver.set_window_size(700, 860)
        yield driver


def drag(driver, *points):
    """With one point, it is a tap."""
    actions = webdriver.ActionChains(driver, duration=0)
    pointer = actions.w3c_actions.pointer_action
    pointer.move_to_location(*points[0]).pointer_down()
    for point in points[1:]:
        pointer.move_to_location(*point).pause(0.15 if point == points[-1] else 0)
    pointer.pointer_up()
    actions.perform()


def tap_button(driver, selector):
    eventually(lambda: driver.find_elements("css selector", selector))[0].click()


def play(driver):
    """Do whatever the table awaits, with a perfect memory, until the game is over."""
    seen, finger = {}, Finger()

    def look():
        now = driver.execute_script(LOOK)
        assert now["errors"] == []
        faces = {tuple(at): label.split(": ")[1] for label, at in now["tiles"]}
        seen.update({at: face for at, face in faces.items() if face != "face down"})
        return now["awaits"] != "wait" and now

    for _ in range(600):
        if (now := eventually(look))["awaits"] == "over":
            return
        places = [tuple(at) for _, at in now["live"]]
        known = [at for at in places if at in seen and seen[at] in now["wanted"]]
        best = known or [at for at in places if at not in seen] or places
        if best:
            finger.reach(best[0])
            drag(driver, best[0], *now["way"] * (now["awaits"] in ("flick", "push")))
            finger.lift()
    pytest.fail(f"the game is stuck at {now}")


@pytest.mark.parametrize(
    ("driver", "title", "winners"),
    [
        (firefox, "Turtle Splash!", 1),
        (webkit, "Vroom Vroom", 2),
        further(firefox, "Vroom Vroom", 2),
        further(webkit, "Turtle Splash!", 1),
    ],
    indirect=["driver"],
)
def test_a_whole_game_from_its_form_to_past_games(serve, driver, title, winners):
    table = serve(seed=3, virtual=8)
    driver.get(f"{table.url}#new")
    driver.execute_script(NOTE_ERRORS)
    table.events.clear()
    for control in (f"[aria-label='{title}']", ".start"):
        tap_button(driver, control)
    eventually(lambda: table.heard("game_started") and "#new" not in driver.current_url)
    play(driver)
    assert [len(each["places"]) for each in table.heard("game_over")] == [winners]
    assert len(table.heard("game_started")) == 1
    tap_button(driver, "a[href='#history']")
    assert title in eventually(lambda: driver.find_elements("css selector", ".past > li"))[0].text
