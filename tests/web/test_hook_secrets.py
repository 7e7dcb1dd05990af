from firmware_host.table.services import Hook


def test_nothing_that_the_api_gives_out_names_a_hook(serve):
    table = serve({"hooks": (Hook("game_started", ("s3cret", "s3cret")),)})
    for route in ("state", "events", "games", "last-minutes.vcd"):
        body = table.get(f"/api/{route}").body
        assert (b"Ada" in body, b"s3cret" in body) == (True, False)
