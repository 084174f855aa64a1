"""JSON-RPC to the daemon, over raw sockets that are kept alive: http.client costs more than the verdict does."""

import json
import re
import socket
import time
from contextlib import suppress
from typing import Any

from . import hermes
from .address import Address, address_for

Json = dict[str, Any]

PROTOCOL = 1
#: Seconds for which a daemon that still answers `ping` is waited for.
PATIENCE = 10.0
#: Seconds without any sign of life, after which the daemon counts as frozen.
SILENCE = 2.6
PING_AFTER = 0.4
MAX_REPLY = 16_000_000
MAX_HEAD = 2000
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.I)

_encode = json.JSONEncoder(ensure_ascii=False, default=str, separators=(",", ":")).encode
#: A call takes a connection out of this list while it uses it, so no call waits for another.
_idle: list[tuple[Address, socket.socket]] = []


def patience() -> float:
    """Hermes blocks every tool for a minute after a hook has overrun its limit."""
    limit = hermes.attempt(hermes.loaded("hermes_cli.plugins", "_resolve_hook_callback_timeout"))
    return min(PATIENCE, 0.8 * limit) if limit else PATIENCE


def _until(moment: float) -> float:
    return max(moment - time.monotonic(), 0.001)


def _body_in(reply: bytearray) -> bytearray | None:
    """None while the reply is not whole."""
    end = reply.find(b"\r\n\r\n", 0, MAX_HEAD)
    if end < 0 and len(reply) < MAX_HEAD:
        return None
    length = CONTENT_LENGTH.search(reply, 0, max(end, 0))
    if not length or int(length[1]) > MAX_REPLY:
        raise ValueError("not the daemon's reply")
    start = end + len(b"\r\n\r\n")
    return reply[start:] if len(reply) >= start + int(length[1]) else None


class Daemon:
    """The daemon, for the length of one call. All the requests of one hook share its time."""

    def __init__(self, home: str) -> None:
        self._address = address_for(home)
        self._patience = patience()
        self.start_clock()

    def start_clock(self) -> None:
        self._heard_at = time.monotonic()
        self._deadline = self._heard_at + self._patience

    def call(self, method: str, params: Json, longest: float = PATIENCE) -> Json:
        """The method's result. Raises if there is none in time."""
        deadline = min(self._deadline, time.monotonic() + longest)
        return self._ask(method, params | {"wait_ms": int(_until(deadline) * 1000)}, deadline)

    def _gives_up_at(self, deadline: float) -> float:
        return min(deadline, self._heard_at + SILENCE)

    def _ask(self, method: str, params: Json, deadline: float) -> Json:
        body = _encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode(errors="replace")
        head = f"POST /rpc HTTP/1.1\r\nHost: localhost\r\n{self._address.headers()}Content-Length: {len(body)}\r\n\r\n"
        while True:
            kept = self._idle_link()
            link = kept or self._address.connect(_until(self._gives_up_at(deadline)))
            try:
                link.settimeout(_until(self._gives_up_at(deadline)))
                link.sendall(head.encode() + body)
                result: Json = json.loads(self._receive(link, deadline, pings=method != "ping"))["result"]
            except Exception as error:
                # Closing also tells the daemon that nobody is waiting any more.
                link.close()
                # A kept connection may have outlived its daemon.
                if not (kept and isinstance(error, ConnectionError)):
                    raise
            else:
                self._heard_at = time.monotonic()
                _idle.append((self._address, link))
                return result

    def _idle_link(self) -> socket.socket | None:
        with suppress(IndexError):
            while True:
                address, link = _idle.pop()
                if address == self._address:
                    return link
                link.close()
        return None

    def _receive(self, link: socket.socket, deadline: float, pings: bool) -> bytearray:
        reply = bytearray()
        while True:
            link.settimeout(min(PING_AFTER, _until(self._gives_up_at(deadline))))
            try:
                chunk = link.recv(65536)
            except TimeoutError:
                if time.monotonic() >= self._gives_up_at(deadline):
                    raise
                if pings:
                    with suppress(Exception):
                        self._ask("ping", {}, deadline)
                continue
            if not chunk:
                raise ConnectionResetError
            reply += chunk
            if (body := _body_in(reply)) is not None:
                return body
            if time.monotonic() >= self._gives_up_at(deadline):
                raise TimeoutError
