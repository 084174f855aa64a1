"""scar's Hermes plugin. It forwards hooks, tools and commands to the daemon, and fails closed on rm without one."""

from __future__ import annotations

import contextlib
import functools
import json
import logging
import re
import threading
import time
import uuid
from collections import deque
from pathlib import Path
from typing import Any

from . import session, transport
from .transport import Json

PROTOCOL = 1
WAIT_SECONDS = 2.6
RM_WORD = re.compile(r"(?<![\w.-])rm(?![\w./-])", re.I)
DOWN = "the scar daemon is not answering. A person can start it with `scar start`, or find out why with `scar doctor`."
COMMANDS = {"scar": "Scars and ways past them", "approval-log": "Approval reports", "memory-shield": "Memory guard"}
log = logging.getLogger("scar")


def _fitted(args: Any) -> Json:
    """Arguments that fit a request. A string that is cut stays past the daemon's limit, so nothing hides in the cut."""

    def fit(value: Any) -> Any:
        if isinstance(value, str):
            return value[:300_000]
        with contextlib.suppress(Exception):
            text = json.dumps(value, allow_nan=False)
            if len(text) < 20_000 and text.count("[") + text.count("{") < 60:
                return value
        return "<too large to check>"

    return {str(key): fit(value) for key, value in args.items()} if isinstance(args, dict) else {}


def _only_adds(args: Json) -> bool:
    operations = args.get("operations") or [args]
    return isinstance(operations, list) and all(isinstance(op, dict) and op.get("action") == "add" for op in operations)


class Shim:
    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        self.shield_on = False
        self.calls: deque[Json] = deque(maxlen=256)  # raw commands, since a card's text may be masked
        self.cards: deque[tuple[tuple[Any, ...], float, Json]] = deque(maxlen=256)
        self.unsent: deque[tuple[float, Json, Json]] = deque(maxlen=256)  # answers that are not stored yet

    def send(self, method: str, params: Json, event: Json) -> Json:
        deadline = time.monotonic() + WAIT_SECONDS
        self.deliver(deadline)
        who = session.caller(self.ctx, event.get("task_id") or "", event.get("source"))
        return transport.call(method, {"caller": who, "session_id": event.get("session_id") or "", **params}, deadline)

    def deliver(self, deadline: float) -> None:
        for item in self.unsent.copy():
            answered, params, call = item
            reply: Json = {"warning": f"a deny is not stored yet, because {DOWN}"}
            with contextlib.suppress(Exception):
                reply = transport.call("approval_response", params | {"age_s": time.monotonic() - answered}, deadline)
                call["note"] = reply["note"]
            is_deny = params["choice"] == "deny" and params["call"] is not None
            if is_deny and reply.get("warning"):
                log.warning("scar: %s", reply["warning"])
            if not is_deny or (reply.get("protocol") == PROTOCOL and reply.get("settled") is True):
                with contextlib.suppress(ValueError):  # another thread delivered it too
                    self.unsent.remove(item)

    def pre_tool_call(self, tool_name: str = "", args: Any = None, **event: Any) -> Json | None:
        args = args if isinstance(args, dict) else {}
        try:
            fitted = _fitted(args)
            given = fitted if tool_name == "terminal" else {}
            raw = {key: value for key in ("command", "workdir") if isinstance(value := given.get(key), str)}
            self.calls.append(raw | {key: event.get(key) or "" for key in ("tool_call_id", "turn_id", "session_id")})
            reply = self.send("pre_tool_call", {"tool": tool_name, "arguments": fitted}, event)
            directive: Json | None = reply["directive"]
            usable = directive is None or (directive["action"] in ("block", "approve") and directive["message"].strip())
            if reply["protocol"] == PROTOCOL and usable:
                self.shield_on = reply["memory_shield"] is True
                return directive
        except Exception as error:
            log.debug("scar: no verdict (%s)", type(error).__name__)
        command = str(args.get("command")) if tool_name == "terminal" else ""
        if RM_WORD.search(command) or RM_WORD.search(re.sub(r"\\\n|[\\'\"]", "", command)):
            return {"action": "block", "message": f"BLOCKED by scar: no rm runs while {DOWN}"}
        if tool_name == "memory" and self.shield_on and not _only_adds(args):
            return {"action": "block", "message": f"memory-shield: memory can only be added to while {DOWN}"}
        return None

    def post_tool_call(self, tool_name: str = "", args: Any = None, **event: Any) -> None:
        if tool_name in ("memory", "scar_forget"):
            self.send("post_tool_call", {"tool": tool_name, "arguments": _fitted(args)}, event)

    def transform_tool_result(self, tool_name: str = "", result: Any = None, **event: Any) -> str | None:
        note = self.call_behind(event).pop("note", "") if tool_name == "terminal" else ""
        return json.dumps(json.loads(result) | {"scar": note}, ensure_ascii=False) if note else None

    def pre_gateway_dispatch(self, event: Any = None, **_: Any) -> None:
        session.slash_source.set(event.source)

    def call_behind(self, event: Json) -> Json:
        call_id, turn = event.get("tool_call_id") or "", event.get("turn_id")
        calls = [
            call for call in self.calls.copy() if call["tool_call_id"] == call_id and (call_id or "command" in call)
        ]
        same = [
            call for call in calls if call["turn_id"] == turn and (call_id or call["command"] == event.get("command"))
        ]
        return (same or calls or [{}])[-1]

    def card_key(self, event: Json) -> tuple[Any, ...]:
        prompt = event.get("request_id") or event.get("tool_call_id") or threading.get_ident()
        return prompt, event.get("surface"), event.get("pattern_key"), event.get("session_key")

    def pre_approval_request(self, **event: Any) -> None:
        self.cards.append((self.card_key(event), time.monotonic(), self.call_behind(event)))

    def post_approval_response(self, **event: Any) -> None:
        now, key = time.monotonic(), self.card_key(event)
        cards = [card for card in self.cards.copy() if card[0] == key]
        for card in cards:
            self.cards.remove(card)
        call = cards[-1][2] if cards else self.call_behind(event)
        names = ("surface", "pattern_key", "choice", "decided_by")
        params: Json = {name: str(event.get(name) or "") for name in names} | {"call": None}
        if "command" in call and params["choice"] == "deny":
            by_id = bool(event.get("tool_call_id"))
            command = call["command"] if by_id else str(event.get("command"))[:300_000]
            params["call"] = {"command": command, "workdir": call.get("workdir", ""), "by_id": by_id}
            params["call"] |= session.masked(command)
        params |= session.card_facts(params["choice"] == "deny") | {
            "caller": session.caller(self.ctx),
            "event_id": uuid.uuid4().hex,
            "session_id": str(event.get("session_id") or call.get("session_id") or ""),
            "coalesced": event.get("coalesced") is True,
            "wait_s": now - cards[-1][1] if cards else None,
        }
        self.unsent.append((now, params, call))
        self.deliver(now + WAIT_SECONDS)

    def tool(self, name: str, args: Any = None, **event: Any) -> str:
        with contextlib.suppress(Exception):
            fitted = _fitted(args)
            shown = session.masked(fitted.get("command")) if name == "scar_deny" else {}
            result = self.send("tool", {"tool": name, "arguments": fitted, **shown}, event)
            if isinstance(result["ok"], bool):
                return json.dumps(result, ensure_ascii=False)
        return json.dumps(
            {"ok": False, "error_type": "internal", "error": "No answer.", "next_step": f"Say that {DOWN}"}
        )

    def command(self, name: str, raw_args: str = "", source: Any = None, **event: Any) -> str:
        reply = f"scar: {DOWN}"
        with contextlib.suppress(Exception):
            text = str(raw_args or "")[:300_000]
            event["source"] = source or session.slash_source.get()
            reply = str(self.send("command", {"name": name, "text": text, **session.masked(text)}, event)["text"])
        waiting = f"\nWarning: {len(self.unsent)} deny not stored yet. It is sent again with every call."
        return reply + (waiting if self.unsent else "")


def _never_raises(hook: Any) -> Any:
    def guarded(**event: Any) -> Any:
        with contextlib.suppress(Exception):
            return hook(**event)

    return guarded


def register(ctx: Any) -> None:
    shim, folder = Shim(ctx), Path(__file__).parent
    for hook in ("pre_tool_call", "post_tool_call", "transform_tool_result", "pre_gateway_dispatch"):
        ctx.register_hook(hook, _never_raises(getattr(shim, hook)))
    for hook in ("pre_approval_request", "post_approval_response"):
        ctx.register_hook(hook, _never_raises(getattr(shim, hook)))
    for schema in json.loads((folder / "tools.json").read_bytes()):
        handler = functools.partial(shim.tool, schema["name"])
        ctx.register_tool(name=schema["name"], toolset="scar", schema=schema, handler=handler)
    for name, description in COMMANDS.items():
        ctx.register_command(name, functools.partial(shim.command, name), description=description)
    ctx.register_skill("keep-a-scar", folder / "skills" / "keep-a-scar" / "SKILL.md")
