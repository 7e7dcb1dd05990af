"""A Pico W's radio, which knows one network. The world's `wifi` is the status that a join ends in.

Like the real one, it never tries again by itself, and says "joining" once it has lost the network.
"""

import errno

import world

STA_IF = 0
_REFUSING, _WRONG_PASSWORD, _JOINING, _JOINED = -9, -3, 1, 3


def hostname(name):
    assert len(name) <= 32


def country(code):
    assert len(code) == 2


def _network():
    return world.values["wifi"].get(0, _JOINED)


class WLAN:
    PM_NONE = 16

    def __init__(self, interface):
        self._active = False
        self._status = 0

    def active(self, on):
        self._active = on

    def config(self, pm):
        assert self._active

    def connect(self, ssid, password):
        if not self._active or _network() == _REFUSING:
            raise OSError(errno.EPERM)
        known = (ssid, password) == ("Home", "open sesame")
        self._status = _network() if known else _WRONG_PASSWORD

    def status(self):
        if self._status == _JOINED and _network() != _JOINED:
            self._status = _JOINING
        return self._status

    def isconnected(self):
        return self.status() == _JOINED

    def ifconfig(self):
        return "127.0.0.1", "255.0.0.0", "0.0.0.0", "0.0.0.0"
