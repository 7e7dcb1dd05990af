"""`make bench`. docs/performance.md has the figures, and each measure's docstring its method."""

import asyncio
import compileall
import os
import platform
import sys
from pathlib import Path

import click

from tests.bench import felt, judge, live, long_runs, speech, theirs
from tests.bench.figures import as_markdown
from tests.support import ROOT

MEASURES = {
    measure.__name__: measure
    for measure in (
        *(felt.buttons, felt.calls),
        *(live.latency, live.memory, live.start, live.idle, live.encoders),
        speech.speech,
        judge.judge,
        *(long_runs.replay, long_runs.soak, long_runs.journal),
    )
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--quick", is_flag=True, help="Fewer samples and games, for use while tuning.")
def main(names, quick):
    """Measure tableref beside the Mission Pinball Framework. Exits with 1 if a target is missed."""
    compileall.compile_dir(ROOT / "firmware_host", quiet=1)  # As pip has done for MPF.
    conditions = describe_machine()
    rows = []
    for name in names or MEASURES:
        print(f"Measuring {name}...", file=sys.stderr)
        rows += asyncio.run(MEASURES[name](quick))
    print(f"{as_markdown(rows)}\n\n{conditions}")
    sys.exit(any(row.met is False for row in rows))


def describe_machine():
    model = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0]
    processor = model.partition(": ")[2] or platform.machine()
    return (
        f"{processor}, {len(os.sched_getaffinity(0))} cores, "
        f"load {os.getloadavg()[0]:.1f} at the start. "
        f"Python {platform.python_version()}, MPF {theirs.VERSION}."
    )


main()
