"""Approval cards: pairs each answer with the call behind it, and posts it to the daemon."""

import re
import threading
import time
import uuid
from typing import Any, NamedTuple

from . import approvals
from .arguments import masked_text, shortened
from .caller import caller
from .calls import Call, Calls
from .chats import Chats, Origin, text_in
from .outbox import Outbox
from .recent import Recent
from .transport import Json

PLUGIN_CARD = "plugin_rule:"
TOOLS_WITH_CARDS = ("terminal", "execute_code")
MASKED_LENGTH = 30_000
#: Hermes's words for a plugin's card that was shown and refused, and not for one that it could not show.
DENIED = re.compile(r"BLOCKED: (User denied|\w+ denied by user)")


class OpenCard(NamedTuple):
    at: float
    call: Call | None


def _key_of(event: Json) -> str:
    prompt = event.get("request_id") or event.get("tool_call_id") or threading.get_ident()
    return repr((prompt, event.get("surface"), event.get("pattern_key"), event.get("session_key")))


def _denied_call(call: Call, by_id: bool, card_text: str = "") -> Json | None:
    """`by_id` says that an id links the card to the call. Without one, a command is taken from the card."""
    if call.tool not in TOOLS_WITH_CARDS:
        return None
    text = call.text if by_id or call.tool != "terminal" else shortened(card_text)
    return {
        "tool": call.tool,
        "command": text,
        "workdir": shortened(text_in(call.args, "workdir")),
        "masked": masked_text(text, MASKED_LENGTH),
        "by_id": by_id,
    }


class Cards:
    def __init__(self, ctx: Any, calls: Calls, chats: Chats, outbox: Outbox) -> None:
        self._ctx = ctx
        self._calls = calls
        self._chats = chats
        self._outbox = outbox
        self._open_cards: Recent[OpenCard] = Recent(256)

    def pre_approval_request(self, **event: Any) -> None:
        self._open_cards.put(_key_of(event), OpenCard(time.monotonic(), self._call_for_card(event)))

    def post_approval_response(self, **event: Any) -> None:
        shown = self._open_cards.take(_key_of(event))
        call = shown.call if shown else self._call_for_card(event)
        answer: Json = {key: text_in(event, key) for key in ("surface", "pattern_key", "choice", "decided_by")}
        answer["coalesced"] = event.get("coalesced") is True
        answer["wait_s"] = time.monotonic() - shown.at if shown else None
        by_id = bool(event.get("tool_call_id"))
        if call and answer["pattern_key"] == PLUGIN_CARD + call.rule_key:
            call.rule_key = ""
            by_id = True
        if call and answer["choice"] == "deny":
            answer["call"] = _denied_call(call, by_id, text_in(event, "command"))

        origin = self._chats.origin_of(event)
        if call:
            origin = call.origin._replace(subagent=call.origin.subagent or origin.subagent)
        self._post(answer, origin, call, text_in(event, "session_key"))

    def refused_without_hook(self, call: Call, error: str) -> None:
        """Some versions of Hermes fire no approval hook for a plugin's card, so the call's error tells the answer."""
        answer = {
            "surface": "cli",
            "pattern_key": PLUGIN_CARD + call.rule_key,
            "choice": "deny" if DENIED.match(error) else "cancelled",
            "wait_s": time.monotonic() - call.asked_at,
            "call": _denied_call(call, by_id=True),
            # Keeps it out of the approval log, which lists only the cards that Hermes reports.
            "logged": True,
        }
        self._post(answer, call.origin, call)

    def _call_for_card(self, event: Json) -> Call | None:
        pattern = text_in(event, "pattern_key")
        asked_for = self._calls.with_rule_key(pattern[len(PLUGIN_CARD) :]) if pattern.startswith(PLUGIN_CARD) else None
        return asked_for or self._calls.for_card(event)

    def _post(self, answer: Json, origin: Origin, call: Call | None, session_key: str = "") -> None:
        if answer["choice"] == "deny":
            answer |= approvals.deny_facts(self._ctx, answer["surface"])
        answer["caller"] = {"session_key": session_key} | caller(self._ctx, origin, call.tool if call else "terminal")
        answer["session_id"] = origin.chat
        answer["call_id"] = call.id if call else ""
        answer["event_id"] = uuid.uuid4().hex
        self._outbox.post(answer, call)
