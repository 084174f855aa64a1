"""Loads the real shim the way Hermes does. Run as a program, it takes calls from the tap tests as JSON lines."""

import importlib
import io
import json
import logging
import os
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from pathlib import Path

ROOT = Path(__file__).parents[2]


class PluginHost:
    def __init__(self, root=ROOT):
        self.hooks, self.tools, self.commands, self.skills = {}, {}, {}, {}
        sys.path.insert(0, str(root))
        self.shim = importlib.import_module("shim")
        self.shim.register(self)

    def register_hook(self, hook_name, callback):
        self.hooks[hook_name] = callback

    def register_tool(self, name, toolset, schema, handler):
        assert toolset == "scar" and schema["name"] == name
        self.tools[name] = handler

    def register_command(self, name, handler, description, args_hint):
        assert args_hint.startswith("["), "Discord needs a hint, and Telegram drops one in angle brackets"
        self.commands[name] = handler

    def register_skill(self, name, path):
        self.skills[name] = path.read_text()


def main():
    os.environ.clear()
    host, logged = PluginHost(*sys.argv[1:]), []
    stderr = io.StringIO()
    handler = logging.Handler()
    handler.emit = lambda record: logged.append(f"{record.levelname} {record.getMessage()}")
    logging.getLogger("scar").addHandler(handler)
    logging.getLogger("scar").setLevel(logging.DEBUG)

    def fake_module(name, source):
        sys.modules[name] = types.ModuleType(name)
        exec(source, sys.modules[name].__dict__)

    def in_parallel(events):
        with ThreadPoolExecutor(64) as pool:
            return list(pool.map(lambda event: host.hooks["pre_tool_call"](**event), events))

    actions = {
        "hook": lambda name, event: host.hooks[name](**event),
        "tool": lambda name, args, event: json.loads(host.tools[name](args, **event)),
        "slash": lambda name, text: host.commands[name](text),
        "parallel": in_parallel,
        "module": fake_module,
        "forget_module": lambda name: bool(sys.modules.pop(name, None)),
        "logged": lambda: logged,
        "stderr": stderr.getvalue,
        "registered": lambda: {kind: list(getattr(host, kind)) for kind in ("hooks", "tools", "commands", "skills")},
    }
    for line in sys.stdin:
        env, action, *args = json.loads(line)
        os.environ.clear()
        os.environ.update(env)
        with redirect_stderr(stderr):
            print(json.dumps(actions[action](*args)), flush=True)


if __name__ == "__main__":
    main()
