"""What only Hermes's own process knows. Each fact is found by feature, and has a fallback for when it is not there."""

import functools
import importlib
import os
import re
import sys
import time
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

SESSION = ("platform", "chat_type", "chat_id", "chat_name", "user_id", "user_name")
# Older gateways give a slash command no session, but show each message's source to a hook first.
slash_source: ContextVar[Any] = ContextVar("slash_source", default=None)


@functools.cache
def _load(module: str) -> None:
    with suppress(Exception):
        importlib.import_module(module)


def ask(module: str, name: str, *args: Any, **kwargs: Any) -> Any:
    """Call one of Hermes's functions; None if this Hermes lacks it, or it fails."""
    _load(module)
    return _from(sys.modules.get(module), name, *args, **kwargs)


def _variable(name: str) -> str:
    bound = ask("gateway.session_context", "get_session_env", name, "")
    return str(os.environ.get(name, "") if bound is None else bound)


def _on(name: str) -> bool:
    return _variable(name).strip().lower() in ("1", "true", "yes", "on")


def _from(owner: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    if function := getattr(owner, name, None):
        with suppress(Exception):
            return function(*args, **kwargs)


def caller(ctx: Any, task_id: str = "", source: Any = None) -> dict[str, Any]:
    who: dict[str, Any] = {name: _variable(f"HERMES_SESSION_{name.upper()}") for name in (*SESSION, "key")}
    key = who["session_key"] = who.pop("key")
    if source is not None:
        values = {name: getattr(source, name, None) for name in SESSION}
        who |= {name: str(getattr(value, "value", value) or "") for name, value in values.items()}
    # Older gateways leave the cron mark on the whole process after their first job, but bind no chat inside a job.
    bound = getattr(sys.modules.get("gateway.session_context"), "_VAR_MAP", None)
    stale_cron = bound is not None and "HERMES_CRON_SESSION" not in bound and bool(who["platform"])
    # Older CLIs mark a single query nowhere but on their command line.
    query = "hermes_cli.main" in sys.modules and any(re.match(r"-[Qvw]*[qz]|--que|--im", a) for a in sys.argv[1:])
    finite = ask("gateway.session_finite", "finite_turn_required") is True
    review = ask("tools.skill_provenance", "is_unattended_review")
    live_cwd = _from(ctx, "session_cwd") or ask("tools.terminal_tool", "get_session_cwd", key or task_id)
    cwd = os.path.expanduser(live_cwd or os.environ.get("TERMINAL_CWD") or ".")
    now = ask("hermes_time", "now")
    home = ask("hermes_constants", "get_hermes_home") or os.environ.get("HERMES_HOME") or "~/.hermes"
    return who | {
        "home": os.path.abspath(os.path.expanduser(home)),
        "user_home": os.path.abspath(os.path.expanduser("~")),
        "cwd": cwd if cwd.startswith("/") else os.path.join(_from(os, "getcwd") or "/", cwd),
        "utc_offset": (now.utcoffset().total_seconds() if now else time.localtime().tm_gmtoff) // 60,
        "surface": str(_from(ctx, "session_surface") or ""),
        "interactive": _on("HERMES_INTERACTIVE"),
        "cron": (_on("HERMES_CRON_SESSION") and not stale_cron) or bool(_from(ctx, "current_cron_execution")),
        "single_query": query or finite or _on("HERMES_SINGLE_QUERY_SESSION"),
        "plugin_host": os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1",
        "review": bool(ask("tools.skill_provenance", "is_background_review") if review is None else review),
    }


def masked(value: Any, length: int = 1000) -> Any:
    """The start of each text, after Hermes's redactor; None if there is no redactor."""
    if isinstance(value, dict):
        return {key: masked(item, length) for key, item in value.items()} if masked("") is not None else None
    if isinstance(value, str):
        return ask("agent.redact", "redact_sensitive_text", value[:length], force=True)
    return [masked(item, length) for item in value] if isinstance(value, list) else value


def card_facts(denied: bool) -> dict[str, Any]:
    """What tells a card that timed out or was interrupted from one that was denied."""
    if denied and "tools.interrupt" in sys.modules:
        time.sleep(0.25)  # Ctrl+C answers the card just before it raises the flag
    timeout = ask("tools.approval", "_get_approval_timeout")
    return {"timeout_s": timeout, "interrupted": ask("tools.interrupt", "is_interrupted") is True}
