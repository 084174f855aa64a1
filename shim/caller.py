"""The facts about who is asking that only Hermes's own process knows. proto/caller.ts describes each key."""

import os
import re
import sys
import time
from typing import Any

from . import approvals, folders, hermes
from .chats import Origin
from .transport import Json

SOURCE_FIELDS = ("platform", "chat_type", "chat_id", "chat_name", "thread_id", "user_id", "user_name")
QUERY_FLAG = re.compile(r"-[Qvw]*[qz]|--que|--im|--ones")


def caller(ctx: Any, origin: Origin, tool: str = "terminal", source: Any = None) -> Json:
    """`source` is a gateway's record of a message's sender, for when no session is bound."""
    session = _bound_session() if source is None else _session_of(source)
    is_hosted = os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"
    # A plugin host has no session of its own to look at, so only a hook's keywords say where a chat is.
    surface = origin.platform if is_hosted else _surface(ctx)
    in_chat = bool(session.get("platform") or surface)
    window = hermes.session_variable("HERMES_UI_SESSION_ID")
    cron_mark = hermes.variable_is_on("HERMES_CRON_SESSION")
    is_marked_cron = cron_mark and not _cron_mark_is_stale(in_chat, origin)
    facts = {
        **session,
        "home": hermes.home(),
        "home_channels": _home_channels(session["platform"]),
        "user_home": hermes.user_home(),
        "cwd": folders.working_folder(ctx, tool, origin.task),
        "remote": folders.backend(origin.task) != "local",
        "surface": surface,
        "window": window,
        "interactive": _is_interactive(),
        "cron": is_marked_cron or bool(hermes.call_method(ctx, "current_cron_execution")),
        "single_query": _is_single_query(ctx, in_chat),
        "subagent": origin.subagent,
        "plugin_host": is_hosted,
        "review": _is_review(),
        "memory_edit": _memory_edit(),
        "pid": os.getpid(),
    }
    # A subagent's card reaches a person only through a chat that it has inherited.
    has_no_person = origin.subagent and not (session.get("platform") or window)
    # The daemon takes a missing key as false or empty, except for these two.
    return {key: value for key, value in facts.items() if value} | {
        "utc_offset": _utc_offset(),
        "skips_cards": has_no_person or cron_mark or approvals.are_bypassed(),
    }


def _bound_session() -> dict[str, str]:
    session = {name: hermes.session_variable(f"HERMES_SESSION_{name.upper()}") for name in SOURCE_FIELDS}
    return session | {"session_key": hermes.session_variable("HERMES_SESSION_KEY")}


def _session_of(source: Any) -> dict[str, str]:
    values = {name: getattr(source, name, None) for name in SOURCE_FIELDS}
    return {name: str(getattr(value, "value", value) or "") for name, value in values.items()}


def _home_channels(platform: str) -> dict[str, str]:
    names = [f"{platform.upper()}_HOME_{kind}" for kind in ("CHANNEL", "ROOM", "ADDRESS")]
    return {name: os.environ[name] for name in names if name in os.environ}


def _surface(ctx: Any) -> str:
    if told := hermes.call_method(ctx, "session_surface"):
        return str(told)
    source = hermes.session_variable("HERMES_SESSION_SOURCE")
    if source in ("tui", "desktop"):
        return source
    return "acp" if approvals.is_acp() else ""


def _is_interactive() -> bool:
    return hermes.call_approvals("_is_interactive_cli") is True or hermes.variable_is_on("HERMES_INTERACTIVE")


def _cron_mark_is_stale(in_chat: bool, origin: Origin) -> bool:
    """Older schedulers leave the cron mark on the whole process after their first job."""
    per_turn = hermes.attribute("gateway.session_context", "_VAR_MAP")
    if per_turn is None or "HERMES_CRON_SESSION" in per_turn:
        return False
    return in_chat or not (origin.chat == "" or origin.chat.startswith("cron_"))


def _is_single_query(ctx: Any, in_chat: bool) -> bool:
    if hermes.variable_is_on("HERMES_SINGLE_QUERY_SESSION"):
        return True
    if hermes.call("gateway.session_finite", "finite_turn_required"):
        return True
    if in_chat or hermes.classic_cli(ctx) or not hermes.loaded_module("hermes_cli.main"):
        return False
    # In older CLIs, only the command line shows a single query. After `gateway`, -q means quiet.
    for word in sys.argv[1:]:
        if word == "gateway":
            return False
        if QUERY_FLAG.match(word):
            return True
    return False


def _is_review() -> bool:
    unattended = hermes.call("tools.skill_provenance", "is_unattended_review")
    return bool(hermes.call("tools.skill_provenance", "is_background_review") if unattended is None else unattended)


def _memory_edit() -> str:
    try:
        actions = hermes.attribute("tools.memory_tool", "MEMORY_SCHEMA")["parameters"]["properties"]["action"]["enum"]
    except (TypeError, KeyError):
        return ""
    return "patch" if "patch" in actions else "replace"


def _utc_offset() -> int:
    now = hermes.call("hermes_time", "now")
    return int(now.utcoffset().total_seconds() if now else time.localtime().tm_gmtoff) // 60
