"""Runs a hook's program once, so that nothing it does can outlast its time or fill memory."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from firmware_host.table.services import Hook

_LOOK_S = 0.02
_PIPE_BYTES = 64 * 1024
"""Read at each look. A program that floods its standard error is held to that pace."""
_LONGEST_CAUSE = 200
_FOR_THE_SERVICE = ("NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC")


class Failure(NamedTuple):
    kind: Literal["start", "status", "time", "stopped"]
    cause: str
    cure: str


def run_program(
    hook: Hook, given: bytes, folder: Path, must_stop: Callable[[], bool]
) -> Failure | None:
    """Run it in `folder`, with `given` as its input. This blocks, and leaves nothing running."""
    try:
        process = subprocess.Popen(
            [argument.encode() for argument in hook.run],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _FOR_THE_SERVICE},
            start_new_session=True,
        )
    except OSError as error:
        return _not_started(error, folder)
    with process:
        try:
            return _watch(process, given, hook.timeout_s, must_stop)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def _watch(
    process: subprocess.Popen[bytes], given: bytes, limit_s: float, must_stop: Callable[[], bool]
) -> Failure | None:
    assert process.stdin
    assert process.stderr
    for pipe in (process.stdin, process.stderr):
        os.set_blocking(pipe.fileno(), False)
    deadline, said = time.monotonic() + limit_s, b""
    while process.returncode is None:
        if given:
            try:
                given = given[process.stdin.write(given) or 0 :]
            except BrokenPipeError:
                given = b""  # It need not read its event.
            if not given:
                process.stdin.close()
        if must_stop():
            cure = "Use a quicker program, if it must finish."
            return Failure("stopped", "it was killed as the table stopped", cure)
        if time.monotonic() > deadline:
            cause = f"it was still running after {limit_s:g} s, so it was killed"
            return Failure("time", cause, "Make it quicker, or raise its `timeout_s`.")
        with suppress(subprocess.TimeoutExpired):
            process.wait(_LOOK_S)
        said = (said + (process.stderr.read(_PIPE_BYTES) or b""))[-_PIPE_BYTES:]
    return _failed(process.returncode, said) if process.returncode else None


def _not_started(error: OSError, folder: Path) -> Failure:
    if isinstance(error, FileNotFoundError):
        cure = f"Install it, or give its path. One such as ./NAME starts from {folder}."
        return Failure("start", "the program was not found", cure)
    cure = "Check that this user may run it (`chmod +x`), and that a script begins with `#!`."
    return Failure("start", f"the program cannot be started ({error.strerror})", cure)


def _failed(status: int, said: bytes) -> Failure:
    cause = f"it failed with status {status}" if status > 0 else f"it was ended by signal {-status}"
    last_line = said.decode(errors="replace").strip().rpartition("\n")[2][:_LONGEST_CAUSE]
    cure = "Try it by hand in the table file's folder, with an event on its standard input."
    return Failure("status", f"{cause} ({last_line})" if last_line else cause, cure)
