"""Loaded into every Hermes process. Refuses, and notes, any outside connection that the settings failed to turn off."""

import os
import sys


def _refuse_outside(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost", None):
        with open(os.environ["FENCE_LOG"], "a") as log:
            print(host, file=log)
        raise OSError(f"the tests allow no connection to {host}")


sys.addaudithook(_refuse_outside)
