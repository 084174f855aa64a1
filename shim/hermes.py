"""Reaches into Hermes's own modules. Each thing is found by feature, and is None where this Hermes lacks it."""

import functools
import importlib
import os
import sys
from contextlib import suppress
from typing import Any

#: Newer versions keep every module in this package.
PACKAGE = "hermes_agent"


def imported(module: str) -> Any:
    """A module that Hermes has imported for itself."""
    return sys.modules.get(f"{PACKAGE}.{module}") or sys.modules.get(module)


@functools.cache
def _import_once(module: str) -> None:
    for name in (f"{PACKAGE}.{module}", module):
        with suppress(Exception):
            if not imported(module):
                importlib.import_module(name)


def loaded(module: str, name: str) -> Any:
    return getattr(imported(module), name, None)


def attempt(function: Any, *args: Any, **kwargs: Any) -> Any:
    if function is None:
        return None
    try:
        return function(*args, **kwargs)
    except Exception:
        return None


def ask(module: str, name: str, *args: Any, **kwargs: Any) -> Any:
    """Calls one of Hermes's functions."""
    _import_once(module)
    return attempt(loaded(module, name), *args, **kwargs)


def ask_approvals(name: str, *args: Any) -> Any:
    """Newer versions have moved some of these functions."""
    answer = ask("tools.approval_context", name, *args)
    return ask("tools.approval", name, *args) if answer is None else answer


def method(owner: Any, name: str, *args: Any) -> Any:
    return attempt(getattr(owner, name, None), *args)


def variable(name: str) -> str:
    """A session variable. A gateway binds these for each turn; elsewhere they are the environment's."""
    bound = ask("gateway.session_context", "get_session_env", name, "")
    return str(os.environ.get(name, "") if bound is None else bound)


def is_on(name: str) -> bool:
    return variable(name).strip().lower() in ("1", "true", "yes", "on")


def setting(section: str, key: str) -> Any:
    """A value from config.yaml."""
    values = (ask("hermes_cli.config", "load_config_readonly") or {}).get(section)
    return values.get(key) if isinstance(values, dict) else None


@functools.lru_cache(maxsize=64)
def _absolute(path: str) -> str:
    return os.path.abspath(path)


def user_home() -> str:
    return _absolute(os.path.expanduser("~"))


def home() -> str:
    """Asked on every call, since one gateway serves many profiles."""
    path = ask("hermes_constants", "get_hermes_home") or os.environ.get("HERMES_HOME") or "~/.hermes"
    return _absolute(os.path.expanduser(path))


def classic_cli(ctx: Any) -> Any:
    """The classic CLI's own object, if this process is one."""
    return getattr(getattr(ctx, "_manager", None), "_cli_ref", None)
