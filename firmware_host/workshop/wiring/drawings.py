"""Everything that `tableref wiring` writes."""

from collections.abc import Iterable, Iterator

from firmware_host.table.schema import Table
from firmware_host.workshop.wiring.breadboard import finished_picture, step_picture
from firmware_host.workshop.wiring.budget import (
    GPIO_TOTAL_MA,
    Load,
    fed_by_pi,
    feed_of,
    five_volt_loads,
    gpio_loads,
    logic_loads,
    node_load,
    supply_of,
    total,
    usb_loads,
)
from firmware_host.workshop.wiring.circuits import sheets_of
from firmware_host.workshop.wiring.controllers import controllers_of
from firmware_host.workshop.wiring.pinout import pinout
from firmware_host.workshop.wiring.plugging import steps_of
from firmware_host.workshop.wiring.shopping import parts_of


def drawings(table: Table) -> dict[str, str]:
    """Each file's text, by name."""
    files, titles = {}, {}
    for controller in controllers_of(table):
        name = f"pins-{controller.slug}.svg"
        files[name], titles[name] = pinout(controller), f"Pins of the {controller.title}"
    if fed_by_pi(table):
        name, steps = "breadboard.svg", steps_of(controllers_of(table)[0])
        files[name], titles[name] = finished_picture(steps), "The breadboard"
        for index, step in enumerate(steps):
            name = f"step-{index + 1}-{step.name}.svg"
            files[name], titles[name] = (
                step_picture(steps, index),
                f"Step {index + 1}: {step.title}",
            )
    for sheet in sheets_of(table):
        name = f"{sheet.name}.svg"
        files[name], titles[name] = sheet.svg(), sheet.title
    lines = [
        "# Parts and current",
        "",
        "Made by `tableref wiring`. Printed parts and their screws are listed by `tableref parts`.",
        *_table("Parts", ("Part", "Quantity"), parts_of(table).items()),
        *_budget(table),
        "\n## Drawings\n",
        *(f"- [{title}]({name})" for name, title in titles.items()),
    ]
    return {"parts.md": "\n".join(lines) + "\n", **files}


def _budget(table: Table) -> Iterator[str]:
    if supply := supply_of(table):
        yield from _loads("the 5 V supply", supply.loads)
        yield (
            f"\nThat needs a fuse of {supply.fuse_a:g} A, and a supply of {supply.supply_a} A to "
            "be able to blow it."
        )
    elif fed_by_pi(table) and (loads := five_volt_loads(table)):
        yield from _loads("the Pi's 5V pin", loads)
        feed = feed_of(table)
        yield (
            f"\nThe fuse carries {feed.holds_ma} mA in a warm box. The breadboard and the leads "
            f"must be good for {feed.rated_a} A."
        )
    pi, *nodes = controllers_of(table)
    on_usb = [
        controller for controller in nodes if controller.node and not controller.node.wireless
    ]
    yield from _loads("the Pi's 3V3 pin", logic_loads(pi))
    yield from _loads(f"the Pi's signal pins, which may give {GPIO_TOTAL_MA} mA", gpio_loads(table))
    yield from _loads("the Pi's USB sockets", [*map(node_load, on_usb), *usb_loads(table)])
    for controller in nodes:
        yield from _loads(f"the 3V3 pin of the {controller.title}", logic_loads(controller))
        if controller not in on_usb:
            source = "battery" if controller.on_battery else "USB supply"
            yield from _loads(f"the {source} of the {controller.title}", [node_load(controller)])


def _loads(source: str, loads: list[Load]) -> Iterator[str]:
    if loads:
        rows = [*loads, *[Load("**Total**", total(loads))] * (len(loads) > 1)]
        yield from _table(f"Current from {source}", ("Load", "mA at most"), rows)


def _table(title: str, heads: tuple[str, str], rows: Iterable[tuple[str, int]]) -> Iterator[str]:
    yield f"\n## {title}\n"
    for left, right in (heads, ("---", "--:"), *rows):
        yield f"| {left} | {right} |"
