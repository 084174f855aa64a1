"""The hooks that run before and after each tool call, and at the start of a turn."""

import json
from contextlib import suppress
from typing import Any

from . import approvals, arguments, folders, hermes, outage
from .autostart import start_if_down
from .caller import caller
from .calls import Call, Calls
from .cards import Cards
from .chats import Chats, Origin, text_in
from .notices import Notices
from .outbox import Outbox
from .outcome import comment_in, fields_of, outcome_of
from .recent import Recent
from .transport import PROTOCOL, Daemon, Json

#: The end of these tools' calls is sent to the daemon whether or not it has asked.
ALWAYS_REPORTED = ("memory", "scar_forget")
WITHHELD = "The call ran, but scar could not check its output for the values of hidden files, and has withheld it."


def _as_dict(args: Any) -> Json:
    return args if isinstance(args, dict) else {}


def _joined(*lines: str | None) -> str:
    return "\n".join(line for line in lines if line)


def _is_usable(directive: Json | None) -> bool:
    """Hermes ignores any other action, and a block that has no message."""
    return directive is None or (directive["action"] in ("block", "approve") and bool(directive["message"].strip()))


class ToolHooks:
    def __init__(self, ctx: Any, calls: Calls, chats: Chats, cards: Cards, outbox: Outbox, notices: Notices) -> None:
        self._ctx = ctx
        self._calls = calls
        self._chats = chats
        self._cards = cards
        self._outbox = outbox
        self._notices = notices
        #: By home: whether the daemon last said that the memory shield is on. It is used during an outage.
        self._shield_is_on: dict[str, bool] = {}
        #: By chat: the turn in which the person was last told of an outage.
        self._outage_told_in_turn: Recent[str] = Recent(200)
        #: By chat: what the model has yet to be told. It goes into the next result, or else the next turn.
        self._for_model: Recent[str] = Recent(200)

    def _call_in(self, event: Json, tool: str, args: Any) -> Call:
        origin = self._chats.origin_of(event)
        return Call(tool, _as_dict(args), origin, text_in(event, "tool_call_id"), text_in(event, "turn_id"))

    def pre_llm_call(self, user_message: Any = None, **event: Any) -> Json | None:
        is_from_person = self._chats.start_turn(user_message, event)
        start_if_down(hermes.home())
        if not is_from_person:
            return None
        origin = self._chats.origin_of(event)
        who = caller(self._ctx, origin, "")
        params = {"caller": who, "session_id": origin.chat, "turn_id": origin.turn}
        try:
            reply = Daemon(who["home"]).call("pre_llm_call", params)
        except Exception as error:
            reply = {"notice": self._outage_line(origin, is_late=isinstance(error, TimeoutError))}
        if notice := reply.get("notice"):
            self._notices.show(notice, who, origin.chat)
        context = _joined(self._for_model.take(origin.chat), reply.get("context"))
        return {"context": context} if context else None

    def pre_tool_call(self, tool_name: str = "", args: Any = None, **event: Any) -> Json | None:
        call = self._call_in(event, tool_name, args)
        try:
            call.caller = caller(self._ctx, call.origin, tool_name)
            directive, notice = self._verdict_on(call)
        except Exception as error:
            directive, notice = self._without_daemon(call, is_late=isinstance(error, TimeoutError))
        if notice:
            self._notices.show(notice, call.caller, call.origin.chat)
        if not directive or directive["action"] != "block":
            self._calls.add(call)
        return directive

    def _verdict_on(self, call: Call) -> tuple[Json | None, str]:
        home = call.caller["home"]
        params = {
            "caller": call.caller,
            "session_id": call.origin.chat,
            "turn_id": call.origin.turn,
            "nested": call.origin.nested,
            "call_id": call.id,
            "tool": call.tool,
            **arguments.request_fields(call.args),
        }
        if call.tool == "skill_manage":
            params["caller"] = call.caller | {"skill_folders": folders.skill_folders(params["arguments"])}
        daemon = Daemon(home)
        self._outbox.resend(daemon, home)
        reply = daemon.call("pre_tool_call", params)

        directive: Json | None = reply["directive"]
        if reply["protocol"] != PROTOCOL or not _is_usable(directive):
            raise ValueError("not a verdict")
        self._shield_is_on[home] = reply["memory_shield"] is True
        if reply.get("wants_finish") is True:
            call.report_to = daemon
        if reply.get("wants_result") is True:
            call.masked_by = daemon
        if reply.get("unless_hermes_asks") and approvals.will_raise_card(call.tool, call.args, call.origin.task):
            directive = None
        if directive and directive["action"] == "approve":
            call.awaits_card(directive.get("rule_key", ""))
        return directive, reply.get("notice", "")

    def _outage_line(self, origin: Origin, is_late: bool) -> str:
        """The line that tells the person of an outage. Empty if they have had it in this turn."""
        if self._outage_told_in_turn.get(origin.chat) == origin.turn:
            return ""
        self._outage_told_in_turn.put(origin.chat, origin.turn)
        return outage.what_is_off(hermes.home(), is_late)

    def _without_daemon(self, call: Call, is_late: bool) -> tuple[Json | None, str]:
        home = hermes.home()
        cwd = call.caller.get("cwd") or ""
        refusal = outage.refusal(call.tool, call.args, home, cwd, self._shield_is_on.get(home, False), is_late)
        if not refusal:
            return None, self._outage_line(call.origin, is_late)
        return {"action": "block", "message": refusal.message}, refusal.notice

    def post_tool_call(self, tool_name: str = "", args: Any = None, result: Any = None, **event: Any) -> None:
        call = self._calls.for_result(tool_name, _as_dict(args), event)
        if not call and tool_name in ALWAYS_REPORTED:
            call = self._call_in(event, tool_name, args)
            call.caller = caller(self._ctx, call.origin, tool_name)
        if not call:
            return
        self._calls.end(call)
        status = event.get("status")
        if call.rule_key and status == "blocked":
            error = fields_of(result).get("error") or event.get("error_message")
            self._cards.refused_without_hook(call, str(error))
        comment = comment_in(result)
        if not (call.report_to or comment or tool_name in ALWAYS_REPORTED):
            return
        params = {
            "caller": call.caller,
            "session_id": call.origin.chat,
            "call_id": call.id,
            "tool": tool_name,
            "arguments": arguments.within_limits(call.args) if tool_name == "scar_forget" else {},
            "comment": comment,
            **outcome_of(result, status),
        }
        daemon = call.report_to or Daemon(call.caller["home"])
        daemon.start_clock()
        reply = daemon.call("post_tool_call", params)
        if notice := reply.get("notice"):
            self._notices.show(notice, call.caller, call.origin.chat)
        if context := reply.get("context"):
            self._for_model.put(call.origin.chat, _joined(self._for_model.get(call.origin.chat), context))

    def transform_tool_result(self, tool_name: str = "", result: Any = None, **event: Any) -> str | None:
        masked = self._masked(tool_name, result, event)
        # A result that is no JSON object takes no note.
        with suppress(TypeError, ValueError):
            return self._with_notes(masked or result, event) or masked
        return masked

    def _masked(self, tool: str, result: Any, event: Json) -> str | None:
        call = self._calls.awaiting_mask(tool, event)
        if not (call and call.masked_by and isinstance(result, str)):
            return None
        daemon, call.masked_by = call.masked_by, None
        daemon.start_clock()
        params = {"caller": call.caller, "session_id": call.origin.chat, "call_id": call.id, "result": result}
        try:
            reply = daemon.call("transform_tool_result", params)
        except Exception:
            return json.dumps({"error": WITHHELD})
        if notice := reply.get("notice"):
            self._notices.show(notice, call.caller, call.origin.chat)
        return reply.get("result")

    def _with_notes(self, result: Any, event: Json) -> str | None:
        origin = self._chats.origin_of(event)
        news = None if origin.nested or origin.subagent else self._for_model.get(origin.chat)
        note = _joined(self._calls.take_note(event), news)
        noted = json.dumps(json.loads(result) | {"scar": note}, ensure_ascii=False) if note else None
        if news:
            self._for_model.take(origin.chat)
        return noted
