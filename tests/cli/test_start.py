"""`tableref run` starts without TLS and without the garbage collector, and must get both back."""

import subprocess
import sys

SCRIPT = """
import contextlib, gc, sys
from firmware_host.cli.main import main
with contextlib.suppress(SystemExit):
    main()
print("ssl" in sys.modules, gc.isenabled())
from paho.mqtt.client import Client, CallbackAPIVersion
Client(CallbackAPIVersion.VERSION2).tls_set()
"""


def test_the_daemon_loads_tls_only_for_mqtt_and_still_collects_garbage():
    command = [sys.executable, "-c", SCRIPT, "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "False True"
