"""Finds an event's chat and turn. Hermes's ids differ in a subagent, in code's own calls, and after compression."""

import re
from typing import Any, NamedTuple

from . import hermes
from .gateway import Gateway
from .recent import Recent
from .transport import Json

# A turn's id is <session>:<task>:<8 hex>, and a subagent's task is sa-<index>-<8 hex>.
SUBAGENT_TASK = re.compile(r"(?:^|:)sa-\d+-[0-9a-f]{8}(?::|$)")
#: Hermes starts a turn with one of these when a subagent or a background process has ended.
AUTOMATIC_PROMPTS = ("[ASYNC DELEGATION ", "[IMPORTANT: Background process ")


class Origin(NamedTuple):
    """Where an event comes from."""

    chat: str = ""
    task: str = ""
    #: The turn in which the person last spoke, if that is known.
    turn: str = ""
    subagent: bool = False
    #: The call was made by code that execute_code is running.
    nested: bool = False
    #: Where Hermes said that the chat runs, when its latest turn started.
    platform: str = ""


def text_in(event: Json, key: str) -> str:
    return str(event.get(key) or "")


class Chats:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._chat_by_session: Recent[str] = Recent(2000)
        self._chat_by_task: Recent[str] = Recent(2000)
        self._subagent_sessions: Recent[bool] = Recent(2000)
        self._persons_last_turn: Recent[str] = Recent(2000)
        self._automatic_turns: Recent[bool] = Recent(2000)
        self._platforms: Recent[str] = Recent(2000)

    def of_session(self, session: str) -> str:
        return self._chat_by_session.get(session) or session

    def subagent_start(self, **event: Any) -> None:
        parent = self.of_session(text_in(event, "parent_session_id"))
        child = text_in(event, "child_session_id")
        if parent and child:
            self._chat_by_session.put(child, parent)
            self._subagent_sessions.put(child, True)

    def start_turn(self, user_message: Any, event: Json) -> bool:
        """Notes a new turn, and returns whether the person started it."""
        origin = self.origin_of(event)
        turn = text_in(event, "turn_id")
        if origin.subagent or not turn:
            return False
        self._platforms.put(origin.chat, text_in(event, "platform"))
        if self._is_automatic(user_message):
            self._automatic_turns.put(turn, True)
            return False
        self._persons_last_turn.put(origin.chat, turn)
        return True

    def _is_automatic(self, message: Any) -> bool:
        if not isinstance(message, str) or not message.startswith(AUTOMATIC_PROMPTS):
            return False
        # A gateway may append what the person wrote meanwhile, and the turn is then theirs.
        words = self._gateway.text_ending()
        return not (words and message.rstrip().endswith(words))

    def origin_of(self, event: Json) -> Origin:
        session = text_in(event, "session_id")
        task = text_in(event, "task_id")
        turn = text_in(event, "turn_id")
        subagent = self._subagent_sessions.get(session) or _is_subagent(task, turn)
        if not session:
            nested = bool(task) and not event.get("tool_call_id")
            chat = self._chat_by_task.get(task) or task
            turn = self._persons_last_turn.get(chat) or ""
            return Origin(chat, task, turn, subagent, nested, self._platform_of(chat))

        # Compression can change the session's id in mid-turn, while the turn's id still starts with the old one.
        first_session, found, _ = turn.partition(f":{task}:")
        if task and found and first_session != session and not self._chat_by_session.get(session):
            self._chat_by_session.put(session, self.of_session(first_session))
        chat = self.of_session(session)
        if task:
            self._chat_by_task.put(task, chat)
        if subagent or self._automatic_turns.get(turn):
            turn = self._persons_last_turn.get(chat) or ""
        return Origin(chat, task, turn, subagent, platform=self._platform_of(chat))

    def _platform_of(self, chat: str) -> str:
        return self._platforms.get(chat) or ""


def _is_subagent(task: str, turn: str) -> bool:
    if SUBAGENT_TASK.search(task) or SUBAGENT_TASK.search(turn):
        return True
    return hermes.call("agent.delegation_context", "is_delegated_child_context") is True
