"""Remembers each messaging chat's latest message. Its objects are a plugin's only way to post to that chat."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Any, NamedTuple

from . import hermes
from .recent import Recent
from .transport import Json


class Message(NamedTuple):
    #: Its sender and chat.
    source: Any
    runner: Any
    session_store: Any
    text_ending: str


def _chat_key(platform: Any, chat_id: Any, thread_id: Any) -> str:
    return repr((getattr(platform, "value", platform), str(chat_id or ""), str(thread_id or "")))


class Gateway:
    def __init__(self) -> None:
        self._latest: Recent[Message] = Recent(500)
        self._current: ContextVar[Message | None] = ContextVar("scar_message", default=None)

    def pre_gateway_dispatch(self, event: Any = None, gateway: Any = None, session_store: Any = None, **_: Any) -> None:
        source = event.source
        message = Message(source, gateway, session_store, str(getattr(event, "text", "")).strip()[-200:])
        self._current.set(message)
        self._latest.put(_chat_key(source.platform, source.chat_id, getattr(source, "thread_id", "")), message)

    def current_source(self) -> Any:
        """Older gateways bind no session for a slash command."""
        message = self._current.get()
        return message and message.source

    def text_ending(self) -> str:
        """The end of the latest message that a person sent to the running turn's chat."""
        names = ("PLATFORM", "CHAT_ID", "THREAD_ID")
        message = self._latest.get(_chat_key(*(hermes.session_variable(f"HERMES_SESSION_{name}") for name in names)))
        return message.text_ending if message else ""

    def _message_from(self, who: Json) -> Message | None:
        return self._latest.get(_chat_key(who.get("platform"), who.get("chat_id"), who.get("thread_id")))

    def session_id(self, who: Json, source: Any) -> str:
        message = self._message_from(who)
        if not message:
            return ""
        key = who.get("session_key") or hermes.call_method(message.runner, "_session_key_for_source", source)
        return str(hermes.call_method(message.session_store, "peek_session_id", key) or "")

    def send(self, who: Json, text: str, on_failure: Callable[[], None]) -> bool:
        """Posts to the caller's chat without waiting. False if that chat is not known."""
        message = self._message_from(who)
        if not message:
            return False
        source = message.source
        runner = message.runner
        adapter = hermes.call_method(runner, "_delivery_adapter_for", source)
        adapter = (
            adapter or hermes.call_method(runner, "_adapter_for_source", source) or runner.adapters[source.platform]
        )
        loop = runner._gateway_loop
        metadata = hermes.call_method(runner, "_thread_metadata_for_source", source)

        def check(sent: Future[Any]) -> None:
            if sent.cancelled() or sent.exception() or getattr(sent.result(), "success", True) is False:
                on_failure()

        sending = adapter.send(source.chat_id, text, metadata=metadata)
        asyncio.run_coroutine_threadsafe(sending, loop).add_done_callback(check)
        return True
