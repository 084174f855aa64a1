"""Starts a daemon that has no service manager, as after a reboot. `scar stop` removes the script that does it."""

import os
import subprocess

from .address import address_for, data_folder

CONNECT_SECONDS = 1
START_SECONDS = 10


def start_if_down(home: str) -> None:
    script = f"{data_folder()}/start.sh"
    address = address_for(home)
    if not address.path or not os.path.isfile(script):
        return
    try:
        address.connect(CONNECT_SECONDS).close()
    except OSError:
        subprocess.run(["/bin/sh", script, address.path], input=b"", capture_output=True, timeout=START_SECONDS)
