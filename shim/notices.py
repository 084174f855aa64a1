"""Shows scar's lines to the person. Hermes itself tells only the model that a call was blocked."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from . import hermes
from .chats import Chats
from .gateway import Gateway
from .recent import Recent
from .transport import Json

MAX_HELD = 10


class Notices:
    def __init__(self, ctx: Any, gateway: Gateway, chats: Chats) -> None:
        self._ctx = ctx
        self._gateway = gateway
        self._chats = chats
        self._held: Recent[list[str]] = Recent(200)

    def show(self, line: str, who: Json, chat: str) -> None:
        """Shows the line at once where Hermes has a way, and otherwise under the chat's next reply."""
        hold = partial(self._hold, line, chat)
        if not hermes.try_call(self._show_now, line, who, hold):
            hold()

    def _show_now(self, line: str, who: Json, hold: Callable[[], None]) -> bool:
        if who.get("cron"):
            return False
        if who.get("chat_id"):
            return self._gateway.send(who, line, hold)
        if emit := hermes.attribute("tui_gateway.server", "_emit"):
            window = who.get("window")
            return bool(window) and emit("review.summary", window, {"text": line}) is not False
        if who.get("single_query"):
            # Its standard output may be another program's input.
            print(line, file=sys.stderr)
            return True
        if hermes.classic_cli(self._ctx):
            hermes.attribute("cli", "_cprint")(f"  {line}")
            return True
        return False

    def _hold(self, line: str, chat: str) -> None:
        lines = self._held.get(chat) or []
        if line not in lines:
            self._held.put(chat, [*lines, line][-MAX_HELD:])

    def transform_llm_output(self, response_text: str = "", **event: Any) -> str | None:
        origin = self._chats.origin_of(event)
        # A subagent's reply goes to its parent, and not to the person.
        if origin.subagent:
            return None
        lines = self._held.take(origin.chat)
        return "\n\n".join([response_text, *lines]) if lines else None
