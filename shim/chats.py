"""An event's chat and turn. Hermes gives other ids to a subagent, to code's own calls, and after compression."""

import re
from typing import Any, NamedTuple

from . import hermes
from .gateway import Gateway
from .recent import Recent
from .transport import Json

# A turn's id is <session>:<task>:<8 hex>, and a subagent's task is sa-<index>-<8 hex>.
SUBAGENT_TASK = re.compile(r"(?:^|:)sa-\d+-[0-9a-f]{8}(?::|$)")
#: Hermes starts a turn with one of these when a subagent or a background process has ended.
REPORTS = ("[ASYNC DELEGATION ", "[IMPORTANT: Background process ")


class Origin(NamedTuple):
    chat: str = ""
    task: str = ""
    #: The turn in which the person last spoke, if that is known.
    turn: str = ""
    subagent: bool = False
    #: Running code made the call.
    nested: bool = False
    #: Where Hermes said that the chat runs, when its latest turn started.
    platform: str = ""


def text_in(event: Json, key: str) -> str:
    return str(event.get(key) or "")


class Chats:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._by_session: Recent[str] = Recent(2000)
        self._by_task: Recent[str] = Recent(2000)
        self._children: Recent[bool] = Recent(2000)
        self._spoken_in: Recent[str] = Recent(2000)
        self._reports: Recent[bool] = Recent(2000)
        self._platforms: Recent[str] = Recent(2000)

    def of_session(self, session: str) -> str:
        return self._by_session.get(session) or session

    def subagent_start(self, **event: Any) -> None:
        parent = self.of_session(text_in(event, "parent_session_id"))
        child = text_in(event, "child_session_id")
        if parent and child:
            self._by_session.put(child, parent)
            self._children.put(child, True)

    def start_turn(self, user_message: Any, event: Json) -> bool:
        """Returns whether it is the person who has started it."""
        origin = self.origin_of(event)
        turn = text_in(event, "turn_id")
        if origin.subagent or not turn:
            return False
        self._platforms.put(origin.chat, text_in(event, "platform"))
        if self._is_only_a_report(user_message):
            self._reports.put(turn, True)
            return False
        self._spoken_in.put(origin.chat, turn)
        return True

    def _is_only_a_report(self, message: Any) -> bool:
        if not isinstance(message, str) or not message.startswith(REPORTS):
            return False
        # A gateway may join what the person wrote meanwhile to the report.
        words = self._gateway.last_words()
        return not (words and message.rstrip().endswith(words))

    def origin_of(self, event: Json) -> Origin:
        session = text_in(event, "session_id")
        task = text_in(event, "task_id")
        turn = text_in(event, "turn_id")
        subagent = self._children.get(session) or _is_subagent(task, turn)
        if not session:
            nested = bool(task) and not event.get("tool_call_id")
            chat = self._by_task.get(task) or task
            return Origin(chat, task, self._spoken_in.get(chat) or "", subagent, nested, self._platform_of(chat))

        # Compression can change the session's id in mid-turn, while the turn's id still starts with the old one.
        first_session, found, _ = turn.partition(f":{task}:")
        if task and found and first_session != session and not self._by_session.get(session):
            self._by_session.put(session, self.of_session(first_session))
        chat = self.of_session(session)
        if task:
            self._by_task.put(task, chat)
        if subagent or self._reports.get(turn):
            turn = self._spoken_in.get(chat) or ""
        return Origin(chat, task, turn, subagent, platform=self._platform_of(chat))

    def _platform_of(self, chat: str) -> str:
        return self._platforms.get(chat) or ""


def _is_subagent(task: str, turn: str) -> bool:
    if SUBAGENT_TASK.search(task) or SUBAGENT_TASK.search(turn):
        return True
    return hermes.ask("agent.delegation_context", "is_delegated_child_context") is True
