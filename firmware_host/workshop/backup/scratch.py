"""Private folders in which files are prepared, on the same disk as their final place."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

PREFIX = ".tableref-scratch-"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Make a folder that is removed after use, and remove any that a kill or a power cut left."""
    for left in folder.glob(f"{PREFIX}*/"):
        with suppress(OSError), _locked(left):
            shutil.rmtree(left)
    made = TemporaryDirectory(dir=folder, prefix=PREFIX, ignore_cleanup_errors=True)
    with made as name, _locked(Path(name)):
        yield Path(name)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Mark a folder as in use, in a way that ends with the process. Raises OSError if it is."""
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(handle)
