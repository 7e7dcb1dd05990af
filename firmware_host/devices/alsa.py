"""The speaker, through ALSA's own player. The device is open only while something is played."""

from collections.abc import Iterable
from contextlib import suppress

from firmware_host.devices import programs

_BUFFER_US = 200_000
"""aplay fills this before it begins, so it is kept short."""
_CURE = "Plug the speaker in. Or run `aplay -L`, and give its name as `device` under [sound]."


class Playback:
    """One stretch of 16-bit mono sound. Making one, and `play`, raise UserError."""

    def __init__(self, device: str, rate: int) -> None:
        self._command = ["aplay", "-q", "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", str(rate)]
        self._command += [f"--buffer-time={_BUFFER_US}", f"--device={device}"]
        self._process = programs.start(self._command, "sudo apt install alsa-utils")
        self._stopped = False

    def play(self, samples: Iterable[bytes]) -> bool:
        """Wait until it has been heard, or stopped. Returns whether it was heard."""
        process = self._process
        assert process.stdin
        with suppress(BrokenPipeError):
            for block in samples:
                process.stdin.write(block)
                process.stdin.flush()
        _, errors = process.communicate()
        if process.returncode and not self._stopped:
            raise programs.failure(self._command, errors, _CURE)
        return not self._stopped

    def stop(self) -> None:
        """For any thread."""
        self._stopped = True
        self._process.kill()
