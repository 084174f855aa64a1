"""Calls Hermes's own modules. Whatever this version of Hermes lacks gives None, so no version number is checked."""

import functools
import importlib
import os
import sys
from contextlib import suppress
from typing import Any

#: Newer versions keep every module in this package.
PACKAGE = "hermes_agent"


def loaded_module(module: str) -> Any:
    """A module that Hermes has imported for itself."""
    return sys.modules.get(f"{PACKAGE}.{module}") or sys.modules.get(module)


@functools.cache
def _import_once(module: str) -> None:
    for name in (f"{PACKAGE}.{module}", module):
        with suppress(Exception):
            if not loaded_module(module):
                importlib.import_module(name)


def attribute(module: str, name: str) -> Any:
    return getattr(loaded_module(module), name, None)


def try_call(function: Any, *args: Any, **kwargs: Any) -> Any:
    if function is None:
        return None
    try:
        return function(*args, **kwargs)
    except Exception:
        return None


def call(module: str, name: str, *args: Any, **kwargs: Any) -> Any:
    """Calls one of Hermes's functions. None if it is missing, or raises."""
    _import_once(module)
    return try_call(attribute(module, name), *args, **kwargs)


def call_approvals(name: str, *args: Any) -> Any:
    """Calls a function of tools.approval, some of which newer versions have moved to tools.approval_context."""
    answer = call("tools.approval_context", name, *args)
    return call("tools.approval", name, *args) if answer is None else answer


def call_method(owner: Any, name: str, *args: Any) -> Any:
    return try_call(getattr(owner, name, None), *args)


def session_variable(name: str) -> str:
    """A session variable. A gateway binds these for each turn; elsewhere they are the environment's."""
    bound = call("gateway.session_context", "get_session_env", name, "")
    return str(os.environ.get(name, "") if bound is None else bound)


def variable_is_on(name: str) -> bool:
    return session_variable(name).strip().lower() in ("1", "true", "yes", "on")


def setting(section: str, key: str) -> Any:
    """A value from config.yaml."""
    values = (call("hermes_cli.config", "load_config_readonly") or {}).get(section)
    return values.get(key) if isinstance(values, dict) else None


@functools.lru_cache(maxsize=64)
def _absolute(path: str) -> str:
    return os.path.abspath(path)


def user_home() -> str:
    return _absolute(os.path.expanduser("~"))


def home() -> str:
    """Asked on every call, since one gateway serves many profiles."""
    path = call("hermes_constants", "get_hermes_home") or os.environ.get("HERMES_HOME") or "~/.hermes"
    return _absolute(os.path.expanduser(path))


def classic_cli(ctx: Any) -> Any:
    """The classic CLI's own object, if this process is one."""
    return getattr(getattr(ctx, "_manager", None), "_cli_ref", None)
