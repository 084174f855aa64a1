"""Reads a finished call's result into the parameters of the daemon's post_tool_call."""

import json
import re
from typing import Any

from .transport import Json

OUTPUT_END = 8000
COMMENT = re.compile(r'Reason given by the user: "(.{1,2000}?)"\.', re.S)
REFUSED = ("blocked", "pending_approval")
TERMINAL_REFUSAL = {"output", "exit_code", "error", "status"}


def fields_of(result: Any) -> Json:
    try:
        fields = json.loads(result)
    except (TypeError, ValueError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _exit_code(fields: Json) -> int | None:
    if "pid" in fields or fields.get("status") == "yielded_to_background":
        return None  # It goes on in the background.
    if "exit_code" in fields:
        return fields["exit_code"] if isinstance(fields["exit_code"], int) else None
    return 1 if fields.get("error") or fields.get("success") is False else 0


def _start_and_end(text: str) -> str:
    return text if len(text) <= 2 * OUTPUT_END else f"{text[:OUTPUT_END]}\n{text[-OUTPUT_END:]}"


def comment_in(result: Any) -> str:
    """What the person wrote after /deny. Only Hermes writes the error of a refused call."""
    error = fields_of(result).get("error")
    found = COMMENT.search(error[:4000]) if isinstance(error, str) and error.startswith("BLOCKED") else None
    return found[1] if found else ""


def _was_refused(fields: Json) -> bool:
    """The terminal tool reports some refusals, as of a server in the foreground, as an error with no other field."""
    status = fields.get("status")
    return status in REFUSED or (status in ("error", "disabled") and set(fields) == TERMINAL_REFUSAL)


def outcome_of(result: Any, status: Any) -> Json:
    fields = fields_of(result)
    output = fields.get("output")
    return {
        "ran": status != "blocked" and not _was_refused(fields),
        "exit_code": None if status == "cancelled" else _exit_code(fields),
        "output": _start_and_end(output) if isinstance(output, str) else "",
    }
