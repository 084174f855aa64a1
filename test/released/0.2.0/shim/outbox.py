"""Answers to cards, on their way to the daemon. A Deny stays here until it is on disk."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from .calls import Call
from .notices import Notices
from .outage import DOWN
from .recent import Recent
from .transport import PATIENCE, PROTOCOL, Daemon, Json

NOT_STORED = f"a deny is not stored yet, because {DOWN}"
#: Seconds that a tool call spends on the denies that a daemon has not heard yet.
CATCH_UP = 1.0

log = logging.getLogger("scar")


@dataclass
class Letter:
    answer: Json
    call: Call | None
    answered_at: float = field(default_factory=time.time)
    #: The process id of the daemon that was last given it, and so enforces it even if it could not store it.
    given_to: int | None = None
    #: What the person and the log were last told, so that neither is told twice.
    notice: str = ""
    warning: str = ""

    @property
    def home(self) -> str:
        return str(self.answer["caller"]["home"])


class Outbox:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._letters: Recent[Letter] = Recent(256)
        self._retrying = threading.Lock()

    def waiting(self, home: str) -> list[Letter]:
        """Oldest first."""
        return [letter for letter in reversed(self._letters.newest_first()) if letter.home == home]

    def post(self, answer: Json, call: Call | None) -> None:
        letter = Letter(answer, call)
        with suppress(Exception):
            self._deliver(letter, Daemon(letter.home))
            return
        if answer["choice"] == "deny":
            self._letters.put(answer["event_id"], letter)
            self._tell(letter, f"scar: {NOT_STORED}", NOT_STORED)

    def catch_up(self, daemon: Daemon, home: str) -> None:
        """Puts the denies that this daemon has not heard ahead of the next request. Raises if it does not answer."""
        letters = self.waiting(home)
        if not letters:
            return
        pid = daemon.ping()["pid"]
        unheard = [letter for letter in letters if letter.given_to != pid]
        stop = time.monotonic() + CATCH_UP
        for letter in unheard:
            if (left := stop - time.monotonic()) <= 0:
                break
            with suppress(Exception):
                self._deliver(letter, daemon, left)
            letter.given_to = pid
        if self.waiting(home) and self._retrying.acquire(blocking=False):
            threading.Thread(target=self._retry_aside, args=(home,), daemon=True).start()

    def retry(self, daemon: Daemon, home: str) -> None:
        for letter in self.waiting(home):
            self._deliver(letter, daemon)

    def _retry_aside(self, home: str) -> None:
        with suppress(Exception):
            self.retry(Daemon(home), home)
        self._retrying.release()

    def _deliver(self, letter: Letter, daemon: Daemon, longest: float = PATIENCE) -> None:
        answer = letter.answer
        reply = daemon.call("approval_response", answer | {"age_s": time.time() - letter.answered_at}, longest)
        if reply["protocol"] != PROTOCOL:
            raise ValueError("another protocol")
        answer["logged"] = True
        if letter.call and reply["note"]:
            letter.call.note = reply["note"]
        if reply["settled"] is True:
            self._letters.take(answer["event_id"])
        else:
            self._letters.put(answer["event_id"], letter)
        self._tell(letter, reply.get("notice", ""), reply["warning"])

    def _tell(self, letter: Letter, notice: str, warning: str) -> None:
        if warning and warning != letter.warning:
            letter.warning = warning
            log.warning("scar: %s", warning)
        if notice and notice != letter.notice:
            letter.notice = notice
            self._notices.show(notice, letter.answer["caller"], letter.answer["session_id"])
