"""Results, and the one table that they are printed as."""

from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    ours: str
    other: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def compare(measure, ours, other, form, most=None, other_is="MPF"):
    ratio = ours / other
    row = Row(measure, form.format(ours), f"{form.format(other)} ({other_is})", f"{ratio:.2f}")
    return row._replace(target=f"≤ {most}", met=ratio <= most) if most else row


def figure(measure, value, unit, most=None):
    row = Row(measure, f"{value:.1f} {unit}")
    return row._replace(target=f"≤ {most} {unit}", met=value <= most) if most else row


def as_markdown(rows):
    heading = ("Measure", "tableref", "Beside", "Ratio", "Target", "Met")
    words = {True: "yes", False: "NO", None: ""}
    lines = [heading, *((*row[:-1], words[row.met]) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
