"""The interface of an output. `cli/services.py` lists those that a table gets."""

from collections.abc import Sequence

from firmware_host.events import Announcement, Speech
from firmware_host.inputs import Input
from firmware_host.lights.palette import Frame


class Output:
    """Something that the table shows, says or sends. Override what it needs, and attach it.

    The methods are called on the daemon's thread, and must not block.
    """

    def on_frame(self, frame: Frame) -> None:
        """The lights have changed. Frames are painted only while some output overrides this."""

    def on_events(self, news: Sequence[Announcement]) -> None:
        """These have just happened. The journal does not have them yet."""

    def on_speech(self, speech: Speech) -> None:
        """There is something to say, or to stop saying. It comes before any events of its own."""

    def on_saved(self, news: Sequence[Announcement]) -> None:
        """The journal has committed these or, where they are not `saved`, has failed to."""

    def on_input(self, given: Input) -> None:
        """The referee is about to take this input."""

    def on_wake(self) -> None:
        """The daemon is going back to sleep. Anything may have changed, or nothing."""
