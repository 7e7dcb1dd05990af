"""A small table with every kind of node input."""

from firmware_host.inputs import FaultReport, NodeAway, NodeReport
from firmware_host.table.loading import parse_table

KEY = "correct-horse-battery-staple"


def small_table(port="/nowhere/ttyACM0", key=KEY, more=""):
    return parse_table(f"""
        [panel]
        pass = "pico:GP0"
        undo = "pico:GP27"

        [nodes.pico]
        port = "{port}"
        key = "{key}"
        battery = "pico:GP28"

        [[race.snails]]
        colour = "blue"
        sda = "pico:GP6"
        scl = "pico:GP7"
        counts_per_turn = 96

        [[race.snails]]
        colour = "red"
        a = "pico:GP4"
        b = "pico:GP5"
        {more}
    """)


class Heard(list):
    """The inputs that a link has given."""

    @property
    def reports(self):
        return [item for item in self if isinstance(item, NodeReport)]

    @property
    def edges(self):
        return [edge for report in self.reports for edge in report.edges]

    @property
    def absences(self):
        return [item for item in self if isinstance(item, NodeAway)]

    @property
    def faults(self):
        latest = {item.kind: item.message for item in self if isinstance(item, FaultReport)}
        return {kind: message for kind, message in latest.items() if message}

    @property
    def fresh_starts(self):
        return [report for report in self.reports if report.levels is not None]

    def count(self, colour):
        return sum(report.counts.get(colour, 0) for report in self.reports)

    def present(self, node="pico"):
        news = [item for item in self if getattr(item, "node", None) == node]
        return bool(news) and isinstance(news[-1], NodeReport)

    def check_order(self):
        until = 0
        for report in self.reports:
            times = [until, *(edge.t for edge in report.edges), report.until, round(report.t, 6)]
            assert times == sorted(times), report
            until = report.until
