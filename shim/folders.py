"""Where a tool call runs, found in the order in which Hermes itself looks."""

import glob
import os
from collections.abc import Iterator
from typing import Any

from . import hermes
from .transport import Json

TERMINAL = "tools.terminal_tool"
#: Values of TERMINAL_CWD that name no folder.
PLACEHOLDERS = (".", "./", "auto", "cwd")


def _terminal_setting(name: str) -> str:
    # Hermes copies these from its config only when it first runs a command.
    hermes.call(TERMINAL, "_ensure_terminal_env_bridged")
    scoped = hermes.call("tools.terminal_scope", "terminal_env", name, "")
    return str(os.environ.get(name, "") if scoped is None else scoped).strip()


def _task_override(task: str, key: str) -> Any:
    return (hermes.call(TERMINAL, "resolve_task_overrides", task) or {}).get(key)


def backend(task: str) -> str:
    """Such as local, docker or ssh."""
    return str(_task_override(task, "env_type") or _terminal_setting("TERMINAL_ENV") or "local").lower()


def _candidates(ctx: Any, tool: str, task: str) -> Iterator[Any]:
    if tool == "browser_exec":
        return
    if tool == "terminal":
        key = hermes.call_approvals("get_current_session_key", "") or hermes.session_variable("HERMES_SESSION_KEY")
        yield hermes.call(TERMINAL, "get_session_cwd", key or task)
        yield _task_override(task, "cwd")
    yield hermes.call(TERMINAL, "get_session_cwd", task)
    yield _task_override(task, "cwd")
    yield _terminal_setting("TERMINAL_CWD")
    yield hermes.call_method(ctx, "session_cwd")


def working_folder(ctx: Any, tool: str, task: str) -> str:
    named = (each for each in _candidates(ctx, tool, task) if each and each not in PLACEHOLDERS)
    folder = os.path.expanduser(str(next(named, ".")))
    return folder if folder.startswith("/") else os.path.join(hermes.try_call(os.getcwd) or "/", folder)


def skill_folders(args: Json) -> dict[str, str]:
    """The folder of each existing skill that a skill_manage call names."""
    operations = args.get("operations")
    steps = [args, *operations] if isinstance(operations, list) else [args]
    names = {step["name"] for step in steps if isinstance(step, dict) and isinstance(step.get("name"), str)}
    return {name: folder for name in names if (folder := _skill_folder(name))}


def _skill_folder(name: str) -> str:
    if skill := hermes.call("tools.skill_manager_tool", "_find_skill", name):
        return os.path.abspath(str(skill["path"]))
    in_category = f"{glob.escape(hermes.home())}/skills/*/{glob.escape(name)}/SKILL.md"
    return os.path.dirname(next(glob.iglob(in_category), ""))
