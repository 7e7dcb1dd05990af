"""The benchmark reaches inside the daemon, so a change there could break it unnoticed."""

import asyncio

import pytest

from tests.bench.figures import as_markdown, compare
from tests.bench.live import press
from tests.bench.ours import start_tableref
from tests.bench.probe import RELEASE, RELEASE_IN_THREAD

pytestmark = pytest.mark.trial


@pytest.mark.parametrize("release", [RELEASE, RELEASE_IN_THREAD])
def test_an_edge_is_followed_to_the_driver_and_then_to_the_strip(release):
    async def once():
        async with start_tableref(waits=False) as table:
            await press(table)  # By now, the first frame is surely out of the way.
            await asyncio.sleep(0.5)
            return await press(table, release)

    handed_over, written = asyncio.run(once())
    assert 0 < handed_over < written


def test_the_table_says_which_targets_are_missed():
    rows = [compare(name, ours, 2, "{} ms", 0.5) for name, ours in (("quick", 1), ("slow", 1.1))]
    assert [line.split()[-2] for line in as_markdown(rows).splitlines()[2:]] == ["yes", "NO"]
