"""Where the daemon listens."""

import json
import os
import socket
import sys
from pathlib import Path
from typing import NamedTuple


class Address(NamedTuple):
    path: str = ""
    #: A loopback port, which needs the token in `token_file`.
    port: int = 0
    token_file: str = ""

    def connect(self, timeout: float) -> socket.socket:
        connection = socket.socket(socket.AF_INET if self.port else socket.AF_UNIX)
        try:
            connection.settimeout(timeout)
            connection.connect(("127.0.0.1", self.port) if self.port else self.path)
        except OSError:
            connection.close()
            raise
        return connection

    def headers(self) -> str:
        return f"Authorization: Bearer {Path(self.token_file).read_text().strip()}\r\n" if self.port else ""


def data_folder() -> str:
    data = "~/Library/Application Support" if sys.platform == "darwin" else os.environ.get("XDG_DATA_HOME")
    return os.path.expanduser(f"{data or '~/.local/share'}/scar")


def _saved_by_setup(home: str) -> dict[str, str]:
    try:
        with open(f"{home}/plugin-data/scar/daemon.json", "rb", buffering=0) as file:
            return dict(json.loads(file.read()))
    except FileNotFoundError:
        return {}


def address_for(home: str) -> Address:
    path = os.environ.get("SCAR_SOCKET")
    port = os.environ.get("SCAR_PORT")
    token_file = port and os.environ.get("SCAR_TOKEN_FILE")
    if not (path or port):
        saved = _saved_by_setup(home)
        path = saved.get("socket")
        port = saved.get("port")
        token_file = saved.get("token_file")
    path = path or f"{data_folder()}/scar.sock"
    return Address(port=int(port), token_file=token_file or f"{path}.token") if port else Address(path)
