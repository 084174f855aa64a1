"""Sends the answers to cards. A Deny that is not in the ledger yet is held in memory and in a file."""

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
from .transport import MAX_WAIT_SECONDS, PROTOCOL, Daemon, Json

NOT_STORED = f"a deny is not stored yet, because {DOWN}"
#: The longest that a tool call waits while held denies are sent again.
RESEND_SECONDS = 1.0

log = logging.getLogger("scar")


@dataclass
class PendingAnswer:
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
        """Writes a file that the daemon takes in, even if Hermes exits first. On a full disk nothing is written."""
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
        """The daemon removes the file once the Deny is in the ledger."""
        return self.is_on_disk and not os.path.exists(self.path)


class Outbox:
    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._pending: Recent[PendingAnswer] = Recent(256)

    def waiting(self, home: str) -> list[PendingAnswer]:
        """Oldest first."""
        answers = reversed(self._pending.newest_first())
        return [pending for pending in answers if pending.home == home and not pending.was_collected()]

    def post(self, answer: Json, call: Call | None) -> None:
        pending = PendingAnswer(answer, call)
        with suppress(Exception):
            self._deliver(pending, Daemon(pending.home))
            return
        if answer["choice"] == "deny":
            self._hold(pending)
            self._tell(pending, f"scar: {NOT_STORED}", NOT_STORED)

    def _hold(self, pending: PendingAnswer) -> None:
        self._pending.put(pending.answer["event_id"], pending)
        if not pending.is_on_disk:
            pending.store()

    def resend(self, daemon: Daemon, home: str, seconds: float = RESEND_SECONDS) -> None:
        """Sends the waiting denies ahead of the next request, for at most this long."""
        stop = time.monotonic() + seconds
        for pending in self.waiting(home):
            if pending.is_on_disk and pending.was_heard:
                continue  # The daemon tries its file again at each request.
            if (left := stop - time.monotonic()) <= 0:
                break
            with suppress(Exception):
                self._deliver(pending, daemon, left)

    def _deliver(self, pending: PendingAnswer, daemon: Daemon, longest: float = MAX_WAIT_SECONDS) -> None:
        answer = pending.answer
        reply = daemon.call("approval_response", answer | {"age_s": time.time() - pending.answered_at}, longest)
        if reply["protocol"] != PROTOCOL:
            raise ValueError("another protocol")
        answer["logged"] = True
        pending.was_heard = True
        if pending.call and reply["note"]:
            pending.call.note = reply["note"]
        if reply["settled"] is True:
            self._pending.take(answer["event_id"])
            with suppress(OSError):
                os.remove(pending.path)
        else:
            self._hold(pending)
        self._tell(pending, reply.get("notice", ""), reply["warning"])

    def _tell(self, pending: PendingAnswer, notice: str, warning: str) -> None:
        if warning and warning != pending.warning:
            pending.warning = warning
            log.warning("scar: %s", warning)
        if notice and notice != pending.notice:
            pending.notice = notice
            self._notices.show(notice, pending.answer["caller"], pending.answer["session_id"])
