"""Cuts a tool call's arguments to the size that the daemon takes, and masks a copy for previews."""

import math
from typing import Any

from . import hermes
from .transport import Json

MAX_TEXT = 300_000
KEPT_END = 50_000
MAX_TOTAL_SIZE = 610_000
MAX_KEYS = 100
MAX_DEPTH = 8
SIZE_PER_ITEM = 100
PREVIEW_LENGTH = 1000
#: The argument that holds what a tool would run.
TEXT_KEYS = {
    "terminal": "command",
    "execute_code": "code",
    "browser_exec": "code",
    "process": "data",
    "process_manage": "data",
}
#: The daemon judges a call by these. They are kept first, so that other, huge arguments cannot crowd them out.
PRIORITY_KEYS = {*TEXT_KEYS.values(), "path", "patch", "workdir", "action", "script"}


def text_run_by(tool: str, args: Json) -> str:
    return str(args.get(TEXT_KEYS[tool]) or "") if tool in TEXT_KEYS else ""


def shortened(text: str) -> str:
    """Cuts the middle out of a huge text. What is left is still long enough for the daemon to refuse it."""
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - KEPT_END] + text[-KEPT_END:]


def _size(value: Any, depth: int = 0) -> float:
    """Roughly its size in a request. Infinite for a value that JSON or the daemon cannot take."""
    if depth >= MAX_DEPTH or (isinstance(value, float) and not math.isfinite(value)):
        return math.inf
    if isinstance(value, dict):
        return sum(SIZE_PER_ITEM + len(str(key)) + _size(item, depth + 1) for key, item in value.items())
    if isinstance(value, list):
        return sum(SIZE_PER_ITEM + _size(item, depth + 1) for item in value)
    return len(str(value))


def within_limits(args: Json) -> Json:
    kept: Json = {}
    room: float = MAX_TOTAL_SIZE
    for key in sorted(args, key=lambda key: key not in PRIORITY_KEYS)[:MAX_KEYS]:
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
    masked: str | None = hermes.call("agent.redact", "redact_sensitive_text", text[:length], force=True)
    return masked


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return masked_text(value) if isinstance(value, str) else value


def request_fields(args: Json) -> Json:
    """The `arguments` of a request, with `masked` where that differs."""
    kept = within_limits(args)
    masked = kept if masked_text("") is None else _masked(kept)
    return {"arguments": kept} if masked == kept else {"arguments": kept, "masked": masked}
