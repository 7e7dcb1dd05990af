"""Leaves MicroPython on a PC with only the modules that a board has, and the files on its flash."""

# ruff: noqa: PTH109, PTH208

import builtins
import os
import sys

# As `help("modules")` lists them on a Pico, less those that only the board's own start-up uses.
MODULES = """
    _thread array asyncio binascii builtins cmath collections cryptolib deflate dht ds18x20 errno
    framebuf gc hashlib heapq io json machine math micropython neopixel onewire os platform random
    re rp2 select struct sys time uasyncio uctypes vfs
""".split()  # noqa: SIM905

_import = builtins.__import__
for stand_in in ("machine", "network", "socket", "time"):  # While they can import what they need.
    _import(stand_in)
if os.getenv("BOARD") == "pico_w":
    MODULES += ["network", "socket"]
sys.path.append(os.getcwd())


def _import_on_a_board(name, *arguments):
    if name.split(".")[0] not in MODULES and not {name, f"{name}.py"} & set(os.listdir()):
        raise ImportError(f"no module named '{name}'")
    return _import(name, *arguments)


builtins.__import__ = _import_on_a_board
