"""Remembers each running call, because Hermes's later events omit its arguments or mask them."""

import itertools
import os
import threading
import time
from dataclasses import dataclass, field

from .arguments import shortened, text_run_by
from .chats import Origin, text_in
from .recent import Recent
from .transport import Daemon, Json

_numbers = itertools.count()
_PREFIX = os.urandom(8).hex()


@dataclass
class Call:
    tool: str
    args: Json
    origin: Origin
    #: Hermes's ids, which may be empty, and which some models give out again in each turn.
    tool_call_id: str
    turn_id: str
    id: str = field(default_factory=lambda: f"{_PREFIX}-{next(_numbers)}")
    thread: int = field(default_factory=threading.get_ident)
    caller: Json = field(default_factory=dict)
    #: Set if the daemon has asked to hear of the call's end.
    report_to: Daemon | None = None
    #: Set until the daemon has seen the result, in which it masks the values of hidden files.
    masked_by: Daemon | None = None
    ended: bool = False
    #: The card that scar asked for, until Hermes reports its answer.
    rule_key: str = ""
    asked_at: float = 0
    #: For the model, in the call's result.
    note: str = ""

    @property
    def text(self) -> str:
        return shortened(text_run_by(self.tool, self.args))

    def awaits_card(self, rule_key: str) -> None:
        self.rule_key = rule_key
        self.asked_at = time.monotonic()


class Calls:
    def __init__(self) -> None:
        self._calls: Recent[Call] = Recent(256)

    def add(self, call: Call) -> None:
        self._calls.put(call.id, call)

    def end(self, call: Call) -> None:
        """Keeps a call whose result is still to be changed: transform_tool_result can come after post_tool_call."""
        call.ended = True
        if not (call.note or call.masked_by):
            self._calls.take(call.id)

    def _with_ids(self, event: Json) -> list[Call]:
        """The calls that have this event's call id, newest first. Those of the same turn are preferred."""
        tool_call_id = text_in(event, "tool_call_id")
        calls = [call for call in self._calls.newest_first() if call.tool_call_id == tool_call_id]
        return [call for call in calls if call.turn_id == text_in(event, "turn_id")] or calls

    def for_result(self, tool: str, args: Json, event: Json) -> Call | None:
        """The call that has just ended. One that has no id is known by its arguments."""
        calls = (call for call in self._with_ids(event) if call.tool == tool and not call.ended)
        return next((call for call in calls if call.tool_call_id or call.args == args), None)

    def awaiting_mask(self, tool: str, event: Json) -> Call | None:
        return next((call for call in self._with_ids(event) if call.tool == tool and call.masked_by), None)

    def take_note(self, event: Json) -> str:
        for call in self._with_ids(event)[:1]:
            note, call.note = call.note, ""
            return note
        return ""

    def with_rule_key(self, rule_key: str) -> Call | None:
        return next((call for call in self._calls.newest_first() if call.rule_key == rule_key), None)

    def for_card(self, event: Json) -> Call | None:
        """The call that a card is about. Without an id: the one with the card's text, or else this thread's latest."""
        calls = [call for call in self._with_ids(event) if not call.ended]
        if event.get("tool_call_id"):
            return next(iter(calls), None)
        tool = "execute_code" if event.get("pattern_key") == "execute_code" else "terminal"
        calls = [call for call in calls if call.tool == tool]
        same_text = [call for call in calls if call.text == event.get("command")]
        same_thread = [call for call in calls if call.thread == threading.get_ident()]
        return next(iter(same_text or same_thread or calls), None)
