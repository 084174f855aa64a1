"""scar's Hermes plugin. It forwards hooks, tools and commands to the daemon, and fails closed without one."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .calls import Calls
from .cards import Cards
from .chats import Chats
from .commands import Commands
from .gateway import Gateway
from .notices import Notices
from .outbox import Outbox
from .tool_hooks import ToolHooks

FOLDER = Path(__file__).parent
COMMANDS = {"scar": "Scars and ways past them", "approval-log": "Approval reports", "memory-shield": "Memory guard"}
#: Discord shows no field for arguments without a hint. Telegram's menu drops a command whose hint starts with "<".
ARGS_HINT = "[arguments]"


def _never_raising(hook: Callable[..., Any]) -> Callable[..., Any]:
    """Some versions of Hermes block every tool whose hook raises."""

    def callback(**event: Any) -> Any:
        try:
            return hook(**event)
        except Exception:
            return None

    return callback


def register(ctx: Any) -> None:
    calls = Calls()
    gateway = Gateway()
    chats = Chats(gateway)
    notices = Notices(ctx, gateway, chats)
    outbox = Outbox(notices)
    cards = Cards(ctx, calls, chats, outbox)
    tool_hooks = ToolHooks(ctx, calls, chats, cards, outbox, notices)
    commands = Commands(ctx, chats, gateway, outbox)

    hooks: list[Callable[..., Any]] = [
        tool_hooks.pre_tool_call,
        tool_hooks.post_tool_call,
        tool_hooks.transform_tool_result,
        cards.pre_approval_request,
        cards.post_approval_response,
        gateway.pre_gateway_dispatch,
        chats.subagent_start,
        tool_hooks.pre_llm_call,
        notices.transform_llm_output,
    ]
    for hook in hooks:
        ctx.register_hook(hook.__name__, _never_raising(hook))
    for tool in json.loads((FOLDER / "tools.json").read_bytes()):
        ctx.register_tool(name=tool["name"], toolset="scar", schema=tool, handler=partial(commands.tool, tool["name"]))
    for name, description in COMMANDS.items():
        ctx.register_command(name, partial(commands.slash, name), description=description, args_hint=ARGS_HINT)
    ctx.register_skill("keep-a-scar", FOLDER / "skills" / "keep-a-scar" / "SKILL.md")
