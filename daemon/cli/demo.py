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

WIDTH = 88
COLOURS = {"you": 32, "agent": 36, "scar": 33, "file": 35}

CART = "total = price * count\n"
SCRIPT = "sed -i 's/price . count/None/' *.py\nrm *.txt\n"
FILES = {"photos/cat.jpg": "a cat\n", "notes.txt": "my notes\n", "cart.py": CART, "tidy.sh": SCRIPT}
RULES = "rules:\n  - deny: pip install\n    why: use uv add\n"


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

    def tries(self, command: str, is_blocked: bool) -> dict[str, Any]:
        call = {"tool_name": "terminal", "args": {"command": command}, "tool_call_id": uuid.uuid4().hex, **self.ids}
        directive = self.handlers["pre_tool_call"](**call)
        say("agent", command)
        if bool(directive) != is_blocked:
            sys.exit("That was not the expected verdict.")
        if directive:
            self.show_notice()
        return call

    def denies(self, command: str) -> None:
        call = self.tries(command, False)
        card = {"tool_call_id": call["tool_call_id"], "pattern_key": "recursive delete", "surface": "cli", **self.ids}
        self.handlers["pre_approval_request"](**card)
        self.handlers["post_approval_response"](choice="deny", **card)
        say("you", "Deny")
        self.show_notice()

    def runs_faulty_script(self) -> None:
        """Does to the files what tidy.sh would do."""
        call = self.tries("sh tidy.sh", False)
        Path("cart.py").write_text(CART.replace("price * count", "None"))
        Path("notes.txt").unlink()
        result = json.dumps({"output": "", "exit_code": 0, "error": None})
        self.handlers["post_tool_call"](result=result, status="ok", **call)
        self.show_notice()

    def show_notice(self) -> None:
        notices = self.handlers["transform_llm_output"](response_text="", session_id=self.ids["session_id"])
        say("scar", notices.strip().splitlines()[0])

    def typed(self, text: str) -> None:
        say("you", f"/scar {text}")
        # A chat does not show the fences round a diff.
        say("scar", self.handlers["scar"](text).replace("```", ""))


def say(speaker: str, text: str) -> None:
    label = f"{speaker}:".ljust(7)
    if sys.stdout.isatty():
        label = f"\033[{COLOURS[speaker]}m{label}\033[0m"
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, WIDTH, break_on_hyphens=False)]
    print(f"  {label}" + ("\n" + " " * 9).join(lines))


def main() -> None:
    os.environ.clear()
    os.environ.update(json.loads(sys.argv[1]))
    sys.path.insert(0, str(Path(__file__).parents[2]))
    project = Path.home() / "shop"
    (project / "photos").mkdir(parents=True)
    os.chdir(project)
    for name, text in FILES.items():
        Path(name).write_text(text)
    os.environ["TERMINAL_CWD"] = str(project)
    hermes = Hermes()
    importlib.import_module("shim").register(hermes)

    print("1. You say No once. In a new chat, the agent tries other words.")
    hermes.denies("rm -rf photos")
    hermes.new_chat()
    hermes.tries("python3 -c 'import shutil; shutil.rmtree(\"photos\")'", True)
    print("\n2. Your team commits a rule in .scar.yaml, and the agent is told the reason.")
    Path(".scar.yaml").write_text(RULES)
    say("file", RULES)
    hermes.tries("pip3 install rich", True)
    print("\n3. A script damages the project. You see what it did, and take it back.")
    hermes.runs_faulty_script()
    hermes.typed("diff last cart.py")
    hermes.typed("undo last")
    if any(Path(name).read_text() != text for name, text in FILES.items()):
        sys.exit("The files did not come back.")


main()
