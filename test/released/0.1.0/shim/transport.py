"""JSON-RPC to the daemon, over raw sockets that are kept alive: http.client costs more than the verdict does."""

import json
import math
import os
import re
import socket
import sys
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Address = tuple[str | int, str]  # a socket path, or a port and its token file
MAX_TEXT, MAX_REPLY = 300_000, 16_000_000
_HEAD = re.compile(rb"\AHTTP/1\.1 .*?\r\ncontent-length: *(\d+)\r\n(?:.*?\r\n)??\r\n", re.I | re.S)
_idle: list[tuple[Address, socket.socket]] = []


def _plain(value: Any, depth: int = 8) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)  # JSON has no NaN
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_plain(item, depth - 1) for item in items)


def fitted(args: Json) -> Json:
    """Arguments that fit a request. A huge string loses its middle, and is still past the daemon's limit."""
    kept, room = {}, 610_000
    for key in sorted(args, key=lambda key: key not in ("command", "code", "data", "path", "patch"))[:100]:
        value = args[key]
        if isinstance(value, str) and len(value) > MAX_TEXT:
            value = value[: MAX_TEXT - 50_000] + value[-50_000:]
        size = len(value) if isinstance(value, str) else 10 * len(str(value)) if _plain(value) else room + 1
        kept[str(key)[:100]], room = (value, room - size) if size <= room else ("<too large to check>", room)
    return kept


def _address(home: str) -> Address:
    data = "~/Library/Application Support" if sys.platform == "darwin" else os.environ.get("XDG_DATA_HOME")
    path = os.environ.get("SCAR_SOCKET")
    told = {"port": os.environ.get("SCAR_PORT"), "token_file": os.environ.get("SCAR_TOKEN_FILE")}
    if not (path or told["port"]) and os.path.exists(saved := f"{home}/plugin-data/scar/daemon.json"):
        told = json.loads(Path(saved).read_bytes())
    path = path or told.get("socket") or os.path.expanduser(f"{data or '~/.local/share'}/scar/scar.sock")
    port = told.get("port")
    return (int(port), told.get("token_file") or f"{path}.token") if port else (path, "")


def _exchange(link: socket.socket, request: bytes, deadline: float) -> bytes:
    link.settimeout(max(deadline - time.monotonic(), 0.001))
    link.sendall(request)
    reply = bytearray()
    while not (head := _HEAD.match(reply[:2000])) or len(reply) < head.end() + int(head[1]):
        if time.monotonic() > deadline or len(reply) > MAX_REPLY:
            raise TimeoutError
        link.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (chunk := link.recv(65536)):
            raise ConnectionResetError
        reply += chunk
    return bytes(reply[head.end() :])


def call(method: str, params: Json, deadline: float) -> Json:
    """The method's result. Raises if there is none by the deadline."""
    address = place, token_file = _address(params["caller"]["home"])
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    payload = json.dumps(body, ensure_ascii=False, default=str).encode(errors="replace")
    bearer = f"Authorization: Bearer {Path(token_file).read_text().strip()}\r\n" if token_file else ""
    request = f"POST /rpc HTTP/1.1\r\nHost: localhost\r\n{bearer}Content-Length: {len(payload)}\r\n\r\n".encode()
    while True:
        try:
            kept_for, link = _idle.pop()
        except IndexError:
            kept_for, link = None, socket.socket(socket.AF_INET if token_file else socket.AF_UNIX)
        try:
            if kept_for is None:
                link.settimeout(max(deadline - time.monotonic(), 0.001))
                link.connect(("127.0.0.1", place) if token_file else str(place))
            elif kept_for != address:
                raise ConnectionAbortedError
            result: Json = json.loads(_exchange(link, request + payload, deadline))["result"]
        except Exception as error:
            link.close()
            # A kept connection may have outlived its daemon.
            if kept_for is None or not isinstance(error, ConnectionError):
                raise
        else:
            _idle.append((address, link))
            return result
