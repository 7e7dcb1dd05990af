"""The totals, on the route and as the page draws them."""

from datetime import date

from playwright.sync_api import expect

from tests.web.served import wait_until


def test_past_games_shows_a_picture_for_each_game_and_visit(serve, visit):
    table = serve(level="referee")
    assert table.json("/api/totals") == []
    for level in ("lights", "lights", "referee"):
        table.tap("press", button="one")
        table.tap("new_game", game="turtle", level=level, players=[{}, {}])
    wait_until(lambda: len(table.heard("game_started")) == 4)
    (day,) = table.json("/api/totals?limit=7")
    assert (day["day"], day["games"], day["visits"], day["turns"]) == (str(date.today()), 1, 2, 3)
    page = visit(f"{table.url}#history", (360, 640))
    expect(page.get_by_role("img", name="Games: 1, Visits: 2").locator("svg")).to_have_count(3)
    expect(page.locator(".sums li", has_text="Turns").locator("b")).to_have_text("3")
    expect(page.locator(".past > li").first).to_contain_text("a visit")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
