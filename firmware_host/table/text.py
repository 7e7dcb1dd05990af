"""Opening people's files, and quoting from them."""

from pathlib import Path
from typing import BinaryIO

from firmware_host.errors import UserError


def open_to_read(path: Path, what: str) -> BinaryIO:
    """Open a file that should be `what` ("a recording"), or say why it cannot be opened."""
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise UserError(path, "there is no such file", f"Give the path of {what}.") from None
    except IsADirectoryError:
        raise UserError(path, "this is a folder", f"Give the path of {what}.") from None
    except OSError as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: OSError) -> UserError:
    cause = f"the file cannot be read ({error.strerror})"
    return UserError(path, cause, "Check its path, its permissions and its disk.")


def shorten(text: object) -> str:
    """Quote something from a file, so that it can neither flood nor steer a terminal."""
    text = str(text)
    return repr(text if len(text) <= 40 else text[:37] + "...")
