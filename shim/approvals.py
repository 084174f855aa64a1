"""What Hermes's own approval system will do, or has just done."""

import time
from typing import Any

from . import folders, hermes
from .transport import Json

APPROVAL = "tools.approval"
#: Older ACP servers wait this long, whatever approvals.timeout says.
FIXED_ACP_WAIT = 60
#: Ctrl+C answers the card just before it raises the interrupt flag.
INTERRUPT_LAG = 0.25


def is_acp() -> bool:
    return bool(hermes.imported("acp_adapter.server")) and hermes.ask_approvals("_is_interactive_cli") is True


def _mode() -> str:
    # Hermes 0.19's own function copies the whole config, which takes longer than a verdict.
    mode = hermes.ask("tools.approval_context", "_get_approval_mode") or hermes.setting("approvals", "mode")
    if mode is None:
        mode = hermes.ask(APPROVAL, "_get_approval_mode")
    return "off" if mode is False else str(mode).strip().lower()


def are_bypassed() -> bool:
    """Yolo, by flag, variable or /yolo, or approvals switched off."""
    if hermes.is_on("HERMES_YOLO_MODE") or hermes.ask(APPROVAL, "is_current_session_yolo_enabled"):
        return True
    return bool(hermes.loaded(APPROVAL, "_YOLO_MODE_FROZEN")) or _mode() == "off"


def will_raise_card(tool: str, args: Json, task: str) -> bool:
    """Whether Hermes is sure to put this call to the person. In smart mode a model may approve it instead."""
    if _mode() == "smart" or hermes.ask(APPROVAL, "_should_skip_container_guards", folders.backend(task)):
        return False
    pattern = _pattern_of(tool, args)
    return bool(pattern) and not hermes.ask(
        APPROVAL, "is_approved", hermes.ask_approvals("get_current_session_key"), pattern
    )


def _pattern_of(tool: str, args: Json) -> Any:
    if tool == "execute_code":
        return hermes.ask_approvals("_is_gateway_approval_context") and "execute_code"
    command = args.get("command")
    if tool != "terminal" or hermes.ask(APPROVAL, "_command_matches_permanent_allowlist", command):
        return None
    is_dangerous, pattern, _ = hermes.ask(APPROVAL, "detect_dangerous_command", command) or (False, None, None)
    return is_dangerous and pattern


def deny_facts(ctx: Any, surface: str) -> Json:
    """What tells a person's Deny from a card that timed out, was interrupted, or was never shown."""
    if hermes.imported("tools.interrupt"):
        time.sleep(INTERRUPT_LAG)
    has_fixed_wait = is_acp() and not hermes.loaded("acp_adapter.permissions", "resolve_permission_timeout")
    return {
        "timeout_s": FIXED_ACP_WAIT if has_fixed_wait else hermes.ask_approvals("_get_approval_timeout"),
        "interrupted": hermes.ask("tools.interrupt", "is_interrupted") is True,
        "unshown": surface == "cli" and _has_no_screen(ctx),
    }


def _has_no_screen(ctx: Any) -> bool:
    """Hermes gives a subagent or a review a callback that only refuses, and refuses in a CLI thread that has none."""
    get_callback = hermes.loaded(folders.TERMINAL, "_get_approval_callback")
    callback = hermes.attempt(get_callback)
    if callback is None:
        return get_callback is not None and hermes.classic_cli(ctx) is not None
    return str(getattr(callback, "__name__", "")).endswith("_auto_deny")
