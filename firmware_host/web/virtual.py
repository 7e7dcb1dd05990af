"""The virtual table, as browsers see and use it."""

from collections.abc import Callable
from typing import Any

from firmware_host.sim.tabletop import Tabletop
from firmware_host.sim.world import World


class VirtualTable:
    def __init__(self, world: World, changed: Callable[[], None]) -> None:
        self._world = world
        self._changed = changed
        self._tabletop = Tabletop(world)
        world.on_change.append(changed)

    def view(self) -> dict[str, Any]:
        return self._tabletop.view()

    def act(self, message: dict[str, Any]) -> None:
        """Raises msgspec.ValidationError if it is no gesture."""
        self._tabletop.do(self._tabletop.parse(message))
        self._changed()

    def undo(self) -> None:
        self._tabletop.undo()
        self._changed()

    def close(self) -> None:
        self._world.on_change.remove(self._changed)
        self._tabletop.close()
