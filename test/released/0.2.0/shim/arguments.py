"""A tool call's arguments, made fit to send."""

import math
from typing import Any

from . import hermes
from .transport import Json

MAX_TEXT = 300_000
KEPT_END = 50_000
ROOM = 610_000
MAX_KEYS = 100
MAX_DEPTH = 8
ITEM_SIZE = 100
PREVIEW_LENGTH = 1000
#: The argument that holds what a tool would run.
TEXT_KEYS = {
    "terminal": "command",
    "execute_code": "code",
    "browser_exec": "code",
    "process": "data",
    "process_manage": "data",
}
#: These get room first, so that padding cannot push them out.
JUDGED_KEYS = {*TEXT_KEYS.values(), "path", "patch", "workdir", "action", "script"}


def text_run_by(tool: str, args: Json) -> str:
    return str(args.get(TEXT_KEYS[tool]) or "") if tool in TEXT_KEYS else ""


def shortened(text: str) -> str:
    """A huge text loses its middle, and is still past the daemon's limit."""
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - KEPT_END] + text[-KEPT_END:]


def _size(value: Any, depth: int = 0) -> float:
    """Infinite for what JSON or the daemon cannot take."""
    if depth >= MAX_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
        return math.inf
    if isinstance(value, dict):
        return sum(ITEM_SIZE + len(str(key)) + _size(item, depth + 1) for key, item in value.items())
    if isinstance(value, list):
        return sum(ITEM_SIZE + _size(item, depth + 1) for item in value)
    return len(str(value))


def fitted(args: Json) -> Json:
    kept: Json = {}
    room: float = ROOM
    for key in sorted(args, key=lambda key: key not in JUDGED_KEYS)[:MAX_KEYS]:
        value = shortened(args[key]) if isinstance(args[key], str) else args[key]
        size = _size(value)
        if size <= room:
            room -= size
        else:
            value = "<too large to check>"
        kept[str(key)[:100]] = value
    return kept


def masked_text(text: str, length: int = PREVIEW_LENGTH) -> str | None:
    """The start of a text, after Hermes's redactor. None if there is no redactor."""
    masked: str | None = hermes.ask("agent.redact", "redact_sensitive_text", text[:length], force=True)
    return masked


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return masked_text(value) if isinstance(value, str) else value


def to_send(args: Json) -> Json:
    """The `arguments` of a request, with `masked` where that differs."""
    kept = fitted(args)
    masked = kept if masked_text("") is None else _masked(kept)
    return {"arguments": kept} if masked == kept else {"arguments": kept, "masked": masked}
