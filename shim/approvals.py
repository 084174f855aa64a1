"""What Hermes's own approval system will do, or has just done."""

import time
from typing import Any

from . import folders, hermes
from .transport import Json

APPROVAL = "tools.approval"
#: Older ACP servers wait this long, whatever approvals.timeout says.
FIXED_ACP_WAIT_SECONDS = 60
#: Ctrl+C denies the card, and sets Hermes's interrupt flag only a moment later.
INTERRUPT_LAG_SECONDS = 0.25


def is_acp() -> bool:
    return bool(hermes.loaded_module("acp_adapter.server")) and hermes.call_approvals("_is_interactive_cli") is True


def _mode() -> str:
    # Hermes 0.19's own function copies the whole config, which takes longer than a verdict.
    mode = hermes.call("tools.approval_context", "_get_approval_mode") or hermes.setting("approvals", "mode")
    if mode is None:
        mode = hermes.call(APPROVAL, "_get_approval_mode")
    return "off" if mode is False else str(mode).strip().lower()


def are_bypassed() -> bool:
    """Yolo, by flag, variable or /yolo, or approvals switched off."""
    if hermes.variable_is_on("HERMES_YOLO_MODE") or hermes.call(APPROVAL, "is_current_session_yolo_enabled"):
        return True
    return bool(hermes.attribute(APPROVAL, "_YOLO_MODE_FROZEN")) or _mode() == "off"


def will_raise_card(tool: str, args: Json, task: str) -> bool:
    """Whether Hermes is sure to put this call to the person. In smart mode a model may approve it instead."""
    if _mode() == "smart" or hermes.call(APPROVAL, "_should_skip_container_guards", folders.backend(task)):
        return False
    pattern = _pattern_of(tool, args)
    return bool(pattern) and not hermes.call(
        APPROVAL, "is_approved", hermes.call_approvals("get_current_session_key"), pattern
    )


def _pattern_of(tool: str, args: Json) -> Any:
    if tool == "execute_code":
        return hermes.call_approvals("_is_gateway_approval_context") and "execute_code"
    command = args.get("command")
    if tool != "terminal" or hermes.call(APPROVAL, "_command_matches_permanent_allowlist", command):
        return None
    is_dangerous, pattern, _ = hermes.call(APPROVAL, "detect_dangerous_command", command) or (False, None, None)
    return is_dangerous and pattern


def deny_facts(ctx: Any, surface: str) -> Json:
    """What tells a person's Deny from a card that timed out, was interrupted, or was never shown."""
    if hermes.loaded_module("tools.interrupt"):
        time.sleep(INTERRUPT_LAG_SECONDS)
    has_fixed_wait = is_acp() and not hermes.attribute("acp_adapter.permissions", "resolve_permission_timeout")
    return {
        "timeout_s": FIXED_ACP_WAIT_SECONDS if has_fixed_wait else hermes.call_approvals("_get_approval_timeout"),
        "interrupted": hermes.call("tools.interrupt", "is_interrupted") is True,
        "unshown": surface == "cli" and _cannot_show_card(ctx),
    }


def _cannot_show_card(ctx: Any) -> bool:
    """Hermes denies with no card in a subagent, in a review, and in a CLI thread that has no approval callback."""
    get_callback = hermes.attribute(folders.TERMINAL, "_get_approval_callback")
    callback = hermes.try_call(get_callback)
    if callback is None:
        return get_callback is not None and hermes.classic_cli(ctx) is not None
    return str(getattr(callback, "__name__", "")).endswith("_auto_deny")
