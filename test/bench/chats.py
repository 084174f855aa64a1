"""The calls that the benchmark makes, and what each one does on disk. No command is ever run."""

import gzip
import itertools
import json
import re
import shutil
from pathlib import Path

CALLS_A_CHAT = 40


def load(file):
    """Recorded chats (.jsonl.gz), or chats cut from a file of one command a line."""
    if file.name.endswith(".jsonl.gz"):
        return gzip.decompress(file.read_bytes()).decode().splitlines()
    return from_commands(file.read_text().splitlines())


def from_commands(commands):
    calls = [{"command": command, "status": 0} for command in commands]
    starts = range(0, len(calls), CALLS_A_CHAT)
    return [json.dumps({"project": [], "calls": calls[at : at + CALLS_A_CHAT]}) for at in starts]


def repeat_effects(call, root):
    def inside(name):
        path = Path(name).resolve()
        assert path.is_relative_to(root), name
        return path

    for name in sorted(call.get("gone", []), reverse=True):
        if inside(name).is_dir():
            shutil.rmtree(inside(name))
        else:
            inside(name).unlink(missing_ok=True)
    for name, text in call.get("wrote", {}).items():
        folder = inside(name) if name.endswith("/") else inside(name).parent
        folder.mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            inside(name).write_text(text)


def play(chats, root):
    """Yields (chat id, call) without end. The chats' /testbed and /tmp are folders under the root."""
    for number, line in enumerate(itertools.cycle(chats)):
        chat = json.loads(re.sub(r"(?:(?<![\w.])|(?<=\\n))/(testbed|tmp)\b", rf"{root}/\1", line))
        shutil.rmtree(root, ignore_errors=True)
        for folder in ("testbed", "tmp"):
            (root / folder).mkdir(parents=True)
        repeat_effects({"wrote": dict.fromkeys(chat["project"], "")}, root)
        for call in chat["calls"]:
            yield f"chat-{number}", call
