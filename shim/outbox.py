"""Answers to cards, on their way to the daemon. A Deny stays here, and in a file, until it is in the ledger."""

import json
import logging
import os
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
    #: What the person and the log were last told, so that neither is told twice.
    notice: str = ""
    warning: str = ""
    is_on_disk: bool = False
    #: A daemon has answered it, and so enforces it even if it could not store it.
    was_heard: bool = False

    @property
    def home(self) -> str:
        return str(self.answer["caller"]["home"])

    @property
    def path(self) -> str:
        return f"{self.home}/plugin-data/scar/held-denies/{self.answered_at:.3f}-{self.answer['event_id']}.json"

    def store(self) -> None:
        """Leaves it where the daemon finds it, even if Hermes exits first. On a full disk it is only held in memory."""
        with suppress(OSError):
            folder = os.path.dirname(self.path)
            for each in (os.path.dirname(folder), folder):
                os.makedirs(each, 0o700, exist_ok=True)
            draft = f"{self.path}.new"
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                json.dump(self.answer, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, self.path)
            self.is_on_disk = True

    def was_collected(self) -> bool:
        return self.is_on_disk and not os.path.exists(self.path)


class Outbox:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._letters: Recent[Letter] = Recent(256)

    def waiting(self, home: str) -> list[Letter]:
        """Oldest first."""
        letters = reversed(self._letters.newest_first())
        return [letter for letter in letters if letter.home == home and not letter.was_collected()]

    def post(self, answer: Json, call: Call | None) -> None:
        letter = Letter(answer, call)
        with suppress(Exception):
            self._deliver(letter, Daemon(letter.home))
            return
        if answer["choice"] == "deny":
            self._hold(letter)
            self._tell(letter, f"scar: {NOT_STORED}", NOT_STORED)

    def _hold(self, letter: Letter) -> None:
        self._letters.put(letter.answer["event_id"], letter)
        if not letter.is_on_disk:
            letter.store()

    def resend(self, daemon: Daemon, home: str, seconds: float = CATCH_UP) -> None:
        """Sends the waiting denies ahead of the next request, for at most this long."""
        stop = time.monotonic() + seconds
        for letter in self.waiting(home):
            if letter.is_on_disk and letter.was_heard:
                continue  # The daemon tries its file again at each request.
            if (left := stop - time.monotonic()) <= 0:
                break
            with suppress(Exception):
                self._deliver(letter, daemon, left)

    def _deliver(self, letter: Letter, daemon: Daemon, longest: float = PATIENCE) -> None:
        answer = letter.answer
        reply = daemon.call("approval_response", answer | {"age_s": time.time() - letter.answered_at}, longest)
        if reply["protocol"] != PROTOCOL:
            raise ValueError("another protocol")
        answer["logged"] = True
        letter.was_heard = True
        if letter.call and reply["note"]:
            letter.call.note = reply["note"]
        if reply["settled"] is True:
            self._letters.take(answer["event_id"])
            with suppress(OSError):
                os.remove(letter.path)
        else:
            self._hold(letter)
        self._tell(letter, reply.get("notice", ""), reply["warning"])

    def _tell(self, letter: Letter, notice: str, warning: str) -> None:
        if warning and warning != letter.warning:
            letter.warning = warning
            log.warning("scar: %s", warning)
        if notice and notice != letter.notice:
            letter.notice = notice
            self._notices.show(notice, letter.answer["caller"], letter.answer["session_id"])
