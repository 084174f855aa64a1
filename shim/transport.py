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
MAX_WAIT_SECONDS = 10.0
#: Seconds without any sign of life, after which the daemon counts as frozen.
MAX_SILENT_SECONDS = 2.6
PING_AFTER_SECONDS = 0.4
MAX_REPLY = 16_000_000
MAX_HEAD = 2000
CONTENT_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.I)

_encode = json.JSONEncoder(ensure_ascii=False, default=str, separators=(",", ":")).encode
#: A call takes a connection out of this list while it uses it, so no call waits for another.
_idle: list[tuple[Address, socket.socket]] = []


def _max_wait() -> float:
    """Stays within Hermes's limit for a hook. After an overrun, Hermes blocks every tool for a minute."""
    limit = hermes.try_call(hermes.attribute("hermes_cli.plugins", "_resolve_hook_callback_timeout"))
    return min(MAX_WAIT_SECONDS, 0.8 * limit) if limit else MAX_WAIT_SECONDS


def _seconds_until(moment: float) -> float:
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
    """A client for one hook. All of that hook's requests share one deadline."""

    def __init__(self, home: str) -> None:
        self._address = address_for(home)
        self._max_wait = _max_wait()
        self.start_clock()

    def start_clock(self) -> None:
        self._heard_at = time.monotonic()
        self._deadline = self._heard_at + self._max_wait

    def call(self, method: str, params: Json, longest: float = MAX_WAIT_SECONDS) -> Json:
        """The method's result. Raises if there is none in time."""
        deadline = min(self._deadline, time.monotonic() + longest)
        return self._ask(method, params | {"wait_ms": int(_seconds_until(deadline) * 1000)}, deadline)

    def _gives_up_at(self, deadline: float) -> float:
        return min(deadline, self._heard_at + MAX_SILENT_SECONDS)

    def _ask(self, method: str, params: Json, deadline: float) -> Json:
        body = _encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode(errors="replace")
        head = f"POST /rpc HTTP/1.1\r\nHost: localhost\r\n{self._address.headers()}Content-Length: {len(body)}\r\n\r\n"
        while True:
            kept = self._idle_connection()
            connection = kept or self._address.connect(_seconds_until(self._gives_up_at(deadline)))
            try:
                connection.settimeout(_seconds_until(self._gives_up_at(deadline)))
                connection.sendall(head.encode() + body)
                result: Json = json.loads(self._receive(connection, deadline, pings=method != "ping"))["result"]
            except Exception as error:
                # Closing also tells the daemon that nobody is waiting any more.
                connection.close()
                # A kept connection may have outlived its daemon.
                if not (kept and isinstance(error, ConnectionError)):
                    raise
            else:
                self._heard_at = time.monotonic()
                _idle.append((self._address, connection))
                return result

    def _idle_connection(self) -> socket.socket | None:
        with suppress(IndexError):
            while True:
                address, connection = _idle.pop()
                if address == self._address:
                    return connection
                connection.close()
        return None

    def _receive(self, connection: socket.socket, deadline: float, pings: bool) -> bytearray:
        reply = bytearray()
        while True:
            connection.settimeout(min(PING_AFTER_SECONDS, _seconds_until(self._gives_up_at(deadline))))
            try:
                chunk = connection.recv(65536)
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
