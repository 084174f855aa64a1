"""scar's Hermes plugin. It forwards hooks, tools and commands to the daemon, and fails closed on rm without one."""

import json
import logging
import re
import threading
import time
import uuid
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from . import session, transport
from .transport import MAX_TEXT, Json

PROTOCOL = 1
WAIT_SECONDS = 2.6
RM_WORD = re.compile(r"(?<![\w.-])rm(?![\w./-])", re.I)
DOWN = "the scar daemon is not answering. A person can start it with `scar start`, or find out why with `scar doctor`."
NO_ANSWER = {"ok": False, "error_type": "internal", "error": "No answer.", "next_step": f"Say that {DOWN}"}
TOOL_HOOKS = ("pre_tool_call", "post_tool_call", "transform_tool_result")
COMMANDS = {"scar": "Scars and ways past them", "approval-log": "Approval reports", "memory-shield": "Memory guard"}


class Shim:
    def __init__(self, ctx: Any) -> None:
        self.ctx, self.shield_on = ctx, False
        self.calls: deque[Json] = deque(maxlen=256)  # with raw commands, since a card's text may be masked
        self.cards: deque[Json] = deque(maxlen=256)
        self.unsent: deque[tuple[float, Json, Json]] = deque(maxlen=256)  # answers that are not stored yet

    def never_raises(self, hook: str, /, **event: Any) -> Any:
        with suppress(Exception):
            return getattr(self, hook)(**event)

    def send(self, method: str, params: Json, event: Json) -> Json:
        self.deliver(deadline := time.monotonic() + WAIT_SECONDS)
        who = session.caller(self.ctx, event.get("task_id") or "", event.get("source"))
        return transport.call(method, {"caller": who, "session_id": event.get("session_id") or "", **params}, deadline)

    def send_call(self, method: str, tool: str, args: Any, event: Json) -> Json:
        fitted = transport.fitted(args or {})
        return self.send(method, {"tool": tool, "arguments": fitted, "masked": session.masked(fitted)}, event)

    def deliver(self, deadline: float) -> None:
        for item in self.unsent.copy():
            answered, params, call = item
            reply: Json = {"warning": f"a deny is not stored yet, because {DOWN}"}
            with suppress(Exception):
                reply = dict(transport.call("approval_response", params | {"age_s": time.time() - answered}, deadline))
                call["note"], params["logged"] = reply["note"], True
            if "call" in params and reply.get("warning"):
                logging.getLogger("scar").warning("scar: %s", reply["warning"])
            if "call" not in params or (reply.get("protocol") == PROTOCOL and reply.get("settled") is True):
                with suppress(ValueError):  # another thread delivered it too
                    self.unsent.remove(item)

    def pre_tool_call(self, tool_name: str = "", args: Any = None, **event: Any) -> Json | None:
        args = args if isinstance(args, dict) else {}
        given = args if tool_name == "terminal" else {}
        with suppress(Exception):
            raw = {key: given[key][:MAX_TEXT] for key in ("command", "workdir") if isinstance(given.get(key), str)}
            self.calls.append(raw | {key: event.get(key) or "" for key in ("tool_call_id", "turn_id", "session_id")})
            reply = self.send_call("pre_tool_call", tool_name, args, event)
            said: Json | None = reply["directive"]
            usable = said is None or (said["action"] in ("block", "approve") and said["message"].strip())
            if reply["protocol"] == PROTOCOL and usable:
                self.shield_on = reply["memory_shield"] is True
                return said
        command = str(given.get("command"))
        if RM_WORD.search(command) or RM_WORD.search(re.sub(r"\\\n|[\\'\"]", "", command)):
            return {"action": "block", "message": f"BLOCKED by scar: no rm runs while {DOWN}"}
        steps = args.get("operations") or [args]
        adds = isinstance(steps, list) and all(isinstance(step, dict) and step.get("action") == "add" for step in steps)
        if tool_name == "memory" and self.shield_on and not adds:
            return {"action": "block", "message": f"memory-shield: memory can only be added to while {DOWN}"}
        return None

    def post_tool_call(self, tool_name: str = "", args: Any = None, **event: Any) -> None:
        if tool_name in ("memory", "scar_forget"):
            self.send_call("post_tool_call", tool_name, args, event)

    def transform_tool_result(self, tool_name: str = "", result: Any = None, **event: Any) -> str | None:
        note = self.call_behind(event).pop("note", "") if tool_name == "terminal" else ""
        return json.dumps(json.loads(result) | {"scar": note}, ensure_ascii=False) if note else None

    def pre_gateway_dispatch(self, event: Any = None, **_: Any) -> None:
        session.slash_source.set(event.source)

    def call_behind(self, event: Json) -> Json:
        call_id = event.get("tool_call_id") or ""
        calls = [c for c in self.calls.copy() if c["tool_call_id"] == call_id and (call_id or "command" in c)]
        return ([c for c in calls if c["turn_id"] == event.get("turn_id")] or calls or [{}])[-1]

    def card_key(self, event: Json) -> tuple[Any, ...]:
        prompt = event.get("request_id") or event.get("tool_call_id") or threading.get_ident()
        return prompt, event.get("surface"), event.get("pattern_key"), event.get("session_key")

    def pre_approval_request(self, **event: Any) -> None:
        self.cards.append({"key": self.card_key(event), "shown": time.monotonic(), "call": self.call_behind(event)})

    def post_approval_response(self, **event: Any) -> None:
        now, key = time.monotonic(), self.card_key(event)
        card = next((card for card in reversed(self.cards.copy()) if card.get("key") == key), {})
        call = card["call"] if card.pop("key", None) else self.call_behind(event)
        params: Json = {name: str(event.get(name) or "") for name in ("surface", "pattern_key", "choice", "decided_by")}
        if "command" in call and params["choice"] == "deny":
            by_id = bool(event.get("tool_call_id"))
            command = call["command"] if by_id else str(event.get("command"))[:MAX_TEXT]
            params["call"] = {"command": command, "workdir": call.get("workdir", ""), "by_id": by_id}
            params["call"]["masked"] = session.masked(command, 30_000)
        params |= session.card_facts(params["choice"] == "deny") | {"caller": session.caller(self.ctx)}
        params |= {"event_id": uuid.uuid4().hex, "session_id": event.get("session_id") or call.get("session_id", "")}
        params |= {"coalesced": event.get("coalesced") is True, "wait_s": now - card["shown"] if card else None}
        self.unsent.append((time.time(), params, call))
        self.deliver(now + WAIT_SECONDS)

    def tool(self, name: str, /, args: Any = None, **event: Any) -> str:
        with suppress(Exception):
            result = self.send_call("tool", name, args, event)
            return json.dumps(result if isinstance(result["ok"], bool) else NO_ANSWER, ensure_ascii=False)
        return json.dumps(NO_ANSWER)

    def command(self, name: str, /, raw_args: str = "", source: Any = None, **event: Any) -> str:
        reply, text = f"scar: {DOWN}", str(raw_args or "")[:MAX_TEXT]
        with suppress(Exception):
            event["source"] = source or session.slash_source.get()
            reply = str(
                self.send("command", {"name": name, "text": text, "masked": session.masked(text)}, event)["text"]
            )
        return reply + ("\nWarning: a deny is not stored yet. It is sent again with every call." if self.unsent else "")


def register(ctx: Any) -> None:
    shim, folder = Shim(ctx), Path(__file__).parent
    for hook in (*TOOL_HOOKS, "pre_approval_request", "post_approval_response", "pre_gateway_dispatch"):
        ctx.register_hook(hook, partial(shim.never_raises, hook))
    for tool in json.loads((folder / "tools.json").read_bytes()):
        ctx.register_tool(name=tool["name"], toolset="scar", schema=tool, handler=partial(shim.tool, tool["name"]))
    for name, description in COMMANDS.items():
        ctx.register_command(name, partial(shim.command, name), description=description)
    ctx.register_skill("keep-a-scar", folder / "skills" / "keep-a-scar" / "SKILL.md")
