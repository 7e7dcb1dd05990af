"""A page that is open while the table is upgraded, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from firmware_host.games import find_game
from firmware_host.language import PHRASES
from firmware_host.web import files
from firmware_host.web.files import edition_of

COUNT_LOADS = "sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;"
NOTE_WHEN_LIVE = """new MutationObserver(() => {
    if (document.body.dataset.link === "live")
        window.names ??= document.querySelectorAll("#scores .name").length;
}).observe(document, { attributeFilter: ["data-link"], subtree: true });"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A copy of the page's files, of a game's and of the phrases, which a test may upgrade."""
    root = tmp_path / "installed"
    game = find_game("snails")
    shutil.copytree(files.files_of(game)["view.js"].parent, root / "game")
    shutil.copytree(files._STATIC, root / "static")
    shutil.copytree(PHRASES.folder, root / "po")
    monkeypatch.setattr(game, "page_folder", str(root / "game"))
    monkeypatch.setattr(files, "_STATIC", root / "static")
    monkeypatch.setattr(PHRASES, "folder", root / "po")
    return root


def append(path, text):
    path.write_text(path.read_text() + text)


def restart(serve, table, page):
    table.stop()
    expect(page.locator("body")).to_have_attribute("data-link", "lost")
    table = serve(port=table.port)
    expect(page.locator("body")).to_have_attribute("data-link", "live")
    return table


def loads(page):
    return int(page.evaluate("sessionStorage.loads"))


def test_the_edition_follows_what_the_files_hold(installed):
    games = [find_game("snails")]
    seen = [edition_of(games)]
    (installed / "static/main.js").touch()
    assert edition_of(games) == seen[0]
    for name in ("static/main.js", "static/style/page.css", "game/view.js", "po/fr.po"):
        append(installed / name, "\n")
        seen.append(edition_of(games))
    (installed / "game/new.svg").touch()
    seen += [edition_of(games), edition_of([])]
    assert len(set(seen)) == len(seen)


@pytest.mark.trial
def test_a_page_is_live_only_once_it_has_drawn_the_game(serve, visit):
    assert visit(serve().url, script=NOTE_WHEN_LIVE).evaluate("window.names") == 2


@pytest.mark.trial
def test_a_page_reloads_once_for_each_upgrade_and_not_otherwise(installed, serve, visit):
    table = serve()
    page = visit(table.url, script=COUNT_LOADS)
    table = restart(serve, table, page)
    assert loads(page) == 1
    for count, name in enumerate(("static/main.js", "game/view.js"), 2):
        append(installed / name, f"\nwindow.upgraded = {name!r};\n")
        table = restart(serve, table, page)
        assert (loads(page), page.evaluate("window.upgraded")) == (count, name)


@pytest.mark.trial
def test_a_cache_that_keeps_the_old_page_causes_no_loop(installed, serve, visit):
    table = serve()
    page, old = visit(table.url, script=COUNT_LOADS), table.get("/").body
    (installed / "static/index.html").write_bytes(old)  # It goes on naming the old edition.
    table = restart(serve, table, page)
    assert loads(page) == 2
    restart(serve, table, page)
    assert loads(page) == 2
