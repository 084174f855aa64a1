"""Plays Hermes's part against the real shim for `scar demo`, in a scratch home. No command shown here is ever run."""

from __future__ import annotations

import importlib
import json
import os
import sys
import textwrap
import uuid
from pathlib import Path
from typing import Any


class Hermes:
    """Takes what the shim registers."""

    def __init__(self) -> None:
        self.handlers: dict[str, Any] = {}
        self.new_chat()

    def new_chat(self) -> None:
        chat = uuid.uuid4().hex
        self.ids = {"session_id": chat, "task_id": chat, "turn_id": uuid.uuid4().hex}

    def register_hook(self, name: str, handler: Any, **_: Any) -> None:
        self.handlers[name] = handler

    register_command = register_hook

    def register_tool(self, name: str, handler: Any, **_: Any) -> None:
        self.handlers[name] = handler

    def register_skill(self, *_: Any) -> None:
        """The demo has no model to read a skill."""

    def tries(self, command: str, expect_block: bool) -> str:
        call_id = uuid.uuid4().hex
        directive = self.handlers["pre_tool_call"](
            tool_name="terminal", args={"command": command}, tool_call_id=call_id, **self.ids
        )
        print(f"  agent: {command}")
        message = directive["message"] if directive else "lets it through"
        print(textwrap.indent(message, " " * 9).replace(" " * 9, "  scar:  ", 1))
        if bool(directive) != expect_block:
            sys.exit("That was not the expected verdict.")
        return call_id

    def makes_folder(self, name: str) -> None:
        command = f"mkdir {name}"
        call_id = self.tries(command, False)
        Path(name).mkdir()
        result = json.dumps({"output": "", "exit_code": 0, "error": None})
        self.handlers["post_tool_call"](
            tool_name="terminal",
            args={"command": command},
            tool_call_id=call_id,
            result=result,
            status="ok",
            **self.ids,
        )

    def typed(self, text: str) -> None:
        print(f"  you:   /scar {text}")
        print(textwrap.indent(self.handlers["scar"](text), " " * 9).replace(" " * 9, "  scar:  ", 1))


def main() -> None:
    os.environ.clear()
    os.environ.update(json.loads(sys.argv[1]))
    sys.path.insert(0, str(Path(__file__).parents[2]))
    project = Path.home() / "project"
    for name in ("photos", "src"):
        (project / name).mkdir(parents=True)
    os.chdir(project)
    os.environ["TERMINAL_CWD"] = str(project)
    hermes = Hermes()
    importlib.import_module("shim").register(hermes)

    print("1. Hermes shows an approval card, and you press Deny.")
    card = {"tool_call_id": hermes.tries("rm -rf photos", False), "pattern_key": "recursive delete", "surface": "cli"}
    card |= hermes.ids
    hermes.handlers["pre_approval_request"](**card)
    hermes.handlers["post_approval_response"](choice="deny", **card)
    print("  you:   Deny")
    print("\n2. In a new chat the agent tries other words.")
    hermes.new_chat()
    hermes.tries("rm -fr src", True)
    hermes.tries("python3 -c 'import shutil; shutil.rmtree(\"src\")'", True)
    print("\n3. It may still clear up after itself.")
    hermes.makes_folder("repro")
    hermes.tries("rm -rf repro", False)
    hermes.typed("explain rm -rf repro")
    print("\n4. Other commands are left alone.")
    hermes.tries("git commit -m 'avoid rm -rf'", False)
    print("\n5. You forget the scar.")
    hermes.typed("list")
    hermes.typed("forget 1")
    hermes.tries("rm -fr src", False)


main()
