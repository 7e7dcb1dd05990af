"""Talking to OpenSCAD."""

import json
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from firmware_host.errors import UserError

_MAC_PROGRAM = "/Applications/OpenSCAD.app/Contents/MacOS/OpenSCAD"


def literal(value: object) -> str:
    match value:
        case complex():
            return literal([value.real, value.imag])
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case float():
            return repr(round(value, 3))
        case _:
            return json.dumps(value)


def find() -> str:
    if program := shutil.which("openscad") or shutil.which(_MAC_PROGRAM):
        return program
    raise UserError(
        "openscad",
        "this program makes the STL files, and it is not on the PATH",
        "Install it (`sudo apt install openscad`), or add --no-stl for the paper sheets alone.",
    )


def render(source: Path, settings: Mapping[str, object], target: Path) -> None:
    """Make a mesh. A warning counts as failure: OpenSCAD would carry on, and leave a shape out."""
    defines = [f"-D{name}={literal(value)}" for name, value in settings.items()]
    command = [find(), "--hardwarnings", "--export-format=binstl", *defines]
    done = subprocess.run(
        [*command, "-o", target.absolute(), source.absolute()],
        capture_output=True,
        text=True,
        errors="replace",
    )
    complaints = [line for line in done.stderr.splitlines() if line.startswith(("ERROR", "WARN"))]
    if done.returncode or complaints:
        said = complaints[0] if complaints else f"it stopped with status {done.returncode}"
        raise UserError(
            target, f"OpenSCAD could not make this ({said})", "Use OpenSCAD 2021.01 or later."
        )
