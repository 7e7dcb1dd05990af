"""This machine's sockets, kept to loopback. With ANY_PORT set, a listener takes a free port."""

import os

import usocket
from usocket import *  # noqa: F403


def getaddrinfo(host, port):
    assert host == "0.0.0.0"
    return usocket.getaddrinfo("127.0.0.1", 0 if os.getenv("ANY_PORT") else port)
