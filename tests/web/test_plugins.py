"""Installed games on the page, in Chromium. Skee-ball is really built and installed."""

import json
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, TABLE, sh, tableref
from tests.web.served import wait_until
from tests.web.test_page import LISTEN, button, go

pytestmark = pytest.mark.trial

SKEEBALL = ROOT / "docs/examples/tableref-skeeball"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Skee-ball's wheel, installed in a folder of its own."""
    site = tmp_path_factory.mktemp("site")
    sh("uv", "pip", "install", "--python", sys.executable, "--target", site, SKEEBALL)
    return site


@pytest.fixture
def skeeball(built, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(built))
    return SKEEBALL / "table.toml"


def test_skeeballs_own_tests_pass_where_it_is_installed(skeeball, tmp_path):
    shutil.copytree(SKEEBALL / "tests", tmp_path / "tests")
    shutil.copy(skeeball, tmp_path)
    assert "7 passed" in sh(sys.executable, "-m", "pytest", "-q", cwd=tmp_path)


def test_skeeball_is_checked_played_and_replayed(skeeball, tmp_path):
    assert "skeeball holes 3 (GPIO13)" in tableref("check", skeeball).stdout
    for command in (("wiring",), ("parts", "--no-stl")):
        assert tableref(*command, "--table", skeeball, "--out", tmp_path / "out").returncode == 0
    options = ("--table", skeeball, "--record", tmp_path / "game.vcd", "--state", tmp_path)
    played = tableref("sim", "--autoplay", "--fast", "--games", 2, "--json", *options).stdout
    events = [json.loads(line)["event"] for line in played.splitlines()]
    assert events == ["game_started", "turn_started", *["ball_rolled"] * 5, "game_over"] * 2
    assert tableref("replay", tmp_path / "game.vcd", "--json").stdout.startswith(played)
    assert tableref("history", "--state", tmp_path).stdout.count("Red scores") == 10


def test_skeeball_is_chosen_and_played_on_the_page(skeeball, sim, visit):
    page = visit(sim("--table", skeeball, "--game", "snails").url, script=LISTEN)
    go(page, "New game")
    button(page, "Skee-ball").click()
    expect(page.locator(".crowd button")).to_have_text(["1 player"])
    button(page, "Start").click()
    for number, points in enumerate((50, 10, 30, 50, 50), 1):
        page.locator(".tabletop[data-awaits=roll]").wait_for()
        button(page, f"Roll for {points}").click()
        expect(page.get_by_label(f"Ball {number}: {points}")).to_be_visible()
    expect(page.locator("#caption")).to_have_text("190 points")
    expect(page.locator(".roll.made circle").first).to_have_css("fill", "rgb(255, 211, 56)")
    expect(page.locator("[data-segment=balls] circle")).to_have_count(9)
    wait_until(lambda: "You scored 190. Well played!" in page.evaluate("said"))


def test_a_game_with_no_view_shows_scores_and_gets_the_turtle(install, sim, visit):
    install("bullseye", before=(ROOT / "docs/examples/bullseye.py").read_text(), point="Bullseye")
    page = visit(sim("--game", "bullseye", "--level", "lights").url)
    button(page, "Three").click()
    expect(page.locator("#scores .standing")).to_have_text(["1", "0"])
    button(page, "Flick the turtle. Arrow keys aim it").press("Enter")
    expect(page.locator("#stage h2")).to_have_text("Red")


@pytest.mark.parametrize("width", [360, 820, 1366])
def test_many_games_fit_the_new_game_sheet(install, sim, visit, width):
    for number in range(9):
        install(f"game{number}", f"title = 'Supercalifragilistic {number}'")
    page = visit(sim("--table", TABLE).url + "#new", size=(width, 700))
    cards = page.locator(".games button")
    expect(cards).to_have_count(11)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    unticked = page.locator(".games [aria-pressed=false]")
    assert unticked.evaluate_all("all => all.every(it => it.scrollWidth <= it.clientWidth)")
    assert min(card.bounding_box()["width"] for card in cards.all()) >= 96


@pytest.mark.parametrize(
    "script",
    [
        "export default {",
        "export default { card() { throw new Error('no') } };",
        "export default { buttons: () => ({ one: 1 }), choices: () => null, boards: () => null };",
    ],
)
def test_a_view_that_fails_is_drawn_plainly_and_named(install, sim, visit, script):
    files = {"page/view.js": script, "page/view.css": "#scores { visibility: hidden }"}
    install(body="page_folder = 'page'", files=files)
    install("broken", before="import absent")
    page = visit(sim("--table", TABLE, "--game", "toy").url)
    button(page, "One").click()
    expect(page.locator("#scores .standing")).to_have_text(["1", "0"])
    go(page, "Builder")
    expect(page.locator(".faults")).to_contain_text("The game toy: its view failed")
    expect(page.locator(".faults")).to_contain_text("The game broken: it cannot be loaded")
    go(page, "New game")
    button(page, "Vroom Vroom").click()
    button(page, "Start").click()
    button(page, "End it, and start the new game").press("Enter")
    expect(page.get_by_label("Needs a gem").first).to_be_visible()
