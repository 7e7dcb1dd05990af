"""Whether each of the `[[hooks]]` names an event. Only a table that has hooks loads this."""

from collections.abc import Iterable, Iterator

from firmware_host.events import Event, ReplayEnded
from firmware_host.table.problems import NotInstalled, Problem, choose_from
from firmware_host.table.services import Hook
from firmware_host.table.spelling import find_key
from firmware_host.table.text import shorten


def hook_problems(hooks: Iterable[Hook]) -> Iterator[Problem]:
    events = sorted(set(_names_below(Event)))
    for index, hook in enumerate(hooks):
        if not find_key(events, hook.on):
            cause = f"no event that can run a hook is called {shorten(hook.on)}"
            yield NotInstalled(("hooks", index, "on"), cause, choose_from(hook.on, events))


def _names_below(kind: type[Event]) -> Iterator[str]:
    """A game does not list its events, but loading it defines them."""
    for event in kind.__subclasses__():
        name = str(event.__struct_config__.tag)
        if event is not ReplayEnded and not name.startswith("_"):
            yield name
        yield from _names_below(event)
