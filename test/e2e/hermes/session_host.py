"""Stands in for the gateway: binds a session as it does, then calls Hermes's real plugin manager.

Takes a JSON list of steps, and prints a JSON list of what each gave: a block message, null, or a command's reply.
"""

import contextvars
import inspect
import json
import os
import sys

from gateway import session_context
from gateway.config import Platform
from gateway.platforms.base import MessageEvent
from gateway.session import SessionSource, build_session_key
from hermes_cli import plugins


def source_of(chat_type):
    chat_id = "-100" if chat_type == "group" else "7"
    return SessionSource(platform=Platform.TELEGRAM, chat_id=chat_id, chat_type=chat_type, user_id="7")


def bind(**facts):
    known = inspect.signature(session_context.set_session_vars).parameters
    session_context.set_session_vars(**{name: value for name, value in facts.items() if name in known})
    return known


def tool_call(where, tool, arguments):
    if where != "cron":
        source = source_of(where)
        key = build_session_key(source)
        assert key.startswith(f"agent:main:telegram:{where}:")
        bind(platform="telegram", chat_type=where, chat_id=source.chat_id, user_id=source.user_id, session_key=key)
    elif "cron_session" not in bind(cron_session="1"):
        os.environ["HERMES_CRON_SESSION"] = "1"  # older schedulers mark the whole process, for good
    return plugins.resolve_pre_tool_block(tool, arguments)


def slash_command(where, line):
    event = MessageEvent(text=line, source=source_of(where))
    plugins.invoke_hook("pre_gateway_dispatch", event=event, gateway=None, session_store=None)
    handler = plugins.get_plugin_command_handler(event.get_command())
    return handler(event.get_command_args())


def take(where, what, arguments=None):
    return slash_command(where, what) if what.startswith("/") else tool_call(where, what, arguments)


if __name__ == "__main__":
    plugins.discover_plugins()
    # The gateway gives each message a task, and so a context, of its own.
    print(json.dumps([contextvars.copy_context().run(take, *step) for step in json.loads(sys.argv[1])]))
