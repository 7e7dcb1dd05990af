"""What the board runs at power-on. `tableref node install` writes the node.json that it reads."""

import json
import sys
from time import sleep_ms

import machine
import micropython
from node import Node


def main() -> None:
    with open("node.json") as file:  # noqa: PTH123 - a board has no pathlib.
        settings = json.load(file)
    if "wifi" in settings:
        from wifi import Wifi

        Node(settings["name"], settings["key"], Wifi(settings["wifi"], settings["port"])).run()
    else:
        Node(settings["name"], "", None).run()


micropython.kbd_intr(-1)  # ports.Usb decides which Ctrl-C is meant.
try:
    main()
except Exception as error:  # noqa: BLE001 - nobody is at the prompt, so start again.
    sys.print_exception(error)
    micropython.kbd_intr(3)
    sleep_ms(1000)  # Time for mpremote to break in, should the fault come at every start.
    machine.reset()
