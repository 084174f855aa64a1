"""scar's tools, for the model, and its slash commands, for the person."""

import json
from contextlib import suppress
from typing import Any

from . import arguments, hermes
from .caller import caller
from .chats import Chats, Origin, text_in
from .gateway import Gateway
from .outage import DOWN, FOR_MODEL, FOR_PERSON
from .outbox import Outbox
from .transport import MAX_WAIT_SECONDS, Daemon, Json

NO_ANSWER = {"ok": False, "error_type": "internal", "error": f"No answer: {DOWN}", "next_step": FOR_MODEL.strip()}
NOT_STORED = "Warning: a deny is not stored yet. It is sent again with every call."


class Commands:
    def __init__(self, ctx: Any, chats: Chats, gateway: Gateway, outbox: Outbox) -> None:
        self._ctx = ctx
        self._chats = chats
        self._gateway = gateway
        self._outbox = outbox

    def _call(self, method: str, params: Json) -> Json:
        home = params["caller"]["home"]
        daemon = Daemon(home)
        self._outbox.resend(daemon, home, MAX_WAIT_SECONDS)
        return daemon.call(method, params)

    def tool(self, name: str, /, args: Any = None, **event: Any) -> str:
        with suppress(Exception):
            origin = self._chats.origin_of(event)
            params = {"caller": caller(self._ctx, origin), "session_id": origin.chat, "tool": name}
            result = self._call("tool", params | arguments.request_fields(args or {}))
            if isinstance(result["ok"], bool):
                return json.dumps(result, ensure_ascii=False)
        return json.dumps(NO_ANSWER)

    def slash(self, name: str, /, raw_args: str = "", source: Any = None, **event: Any) -> str:
        try:
            reply = self._run_slash(name, str(raw_args or "")[: arguments.MAX_TEXT], source, event)
        except Exception:
            reply = f"scar: {DOWN}{FOR_PERSON}"
        return f"{reply}\n{NOT_STORED}" if self._outbox.waiting(hermes.home()) else reply

    def _run_slash(self, name: str, text: str, source: Any, event: Json) -> str:
        source = source or self._gateway.current_source()
        session = text_in(event, "session_id") or self._session_id(source)
        origin = Origin(chat=self._chats.of_session(session), task=session)
        params = {
            "caller": caller(self._ctx, origin, source=source),
            "session_id": origin.chat,
            "name": name,
            "text": text,
            "masked": arguments.masked_text(text),
        }
        return str(self._call("command", params)["text"])

    def _session_id(self, source: Any) -> str:
        """Empty where Hermes cannot say. The daemon then uses the latest session of that chat or process."""
        if cli := hermes.classic_cli(self._ctx):
            return str(getattr(cli, "session_id", "") or "")
        who = caller(self._ctx, Origin(), source=source)
        if who.get("platform"):
            return self._gateway.session_id(who, source)
        # Without a session key, the variable names the agent that this process made last, in any chat.
        return hermes.session_variable("HERMES_SESSION_ID") if who.get("session_key") else ""
