"""The faults that are active."""

from collections.abc import Callable, Iterable

from firmware_host.events import Fault


class Faults:
    """Announces each fault once as it begins or changes, and once as it ends."""

    def __init__(self, known: Iterable[Fault], announce: Callable[[Fault], None]) -> None:
        self.active = {(fault.kind, fault.subject): fault for fault in known}
        self._announce = announce
        self._deferred: list[Fault] = []

    def hear(self, fault: Fault) -> None:
        key = fault.kind, fault.subject
        if fault.active and self.active.get(key) != fault:
            self.active[key] = fault
            self._announce(fault)
        elif not fault.active and key in self.active:
            del self.active[key]
            self._announce(fault)

    def defer(self, fault: Fault) -> None:
        """Keep a fault that arises in the middle of a move, or before there is a game."""
        self._deferred.append(fault)

    def hear_deferred(self) -> None:
        while self._deferred:
            self.hear(self._deferred.pop(0))

    def end_all(self, kind: str, message: str) -> None:
        for subject in [subject for each, subject in self.active if each == kind]:
            self.hear(Fault(kind, subject, False, message))
