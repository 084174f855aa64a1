"""What to stop while the daemon does not answer: rm, and whatever the daemon last wrote to key-words.txt."""

import os
import re
from typing import NamedTuple

from .arguments import text_run_by
from .transport import Json

DOWN = "the scar daemon is not answering."
FOR_MODEL = " Stop and tell the person, who can run `scar start`, or find out why with `scar doctor`."
FOR_PERSON = "\nIn a terminal, type: scar start"
RM_WORD = re.compile(r"(?<![\w.-])rm(?![\w./-])", re.I | re.ASCII)
QUOTING = re.compile(r"\\\n|[\\'\"]")
WORD = re.compile(r"\w+", re.ASCII)
CRON_TOOLS = ("cronjob", "cronjob_manage")
MAX_FILE = 4_000_000
MAX_TEXT = 1_000_000
TOO_LARGE = "this call is over 1 MB, which is too large to check. Split it into shorter calls."


class Refusal(NamedTuple):
    #: For the model.
    message: str
    #: For the person.
    notice: str


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""  # Opening a pipe would hang.
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(MAX_FILE)
    except OSError:
        return ""


def _text_of(tool: str, args: Json, home: str) -> str:
    if tool not in CRON_TOOLS:
        return text_run_by(tool, args)
    names = (str(args.get(key) or "").strip() for key in ("script", "monitor", "monitor_script"))
    return "\n".join(_read(os.path.join(home, "scripts", os.path.expanduser(name))) for name in names)


def _objection_to(text: str, lines: list[list[str]]) -> str:
    """The text is read as it stands, and again without the quotes and backslashes that can split a word."""
    if len(text) > MAX_TEXT:
        return TOO_LARGE
    spellings = f"{text}\n{QUOTING.sub('', text)}"
    if RM_WORD.search(spellings):
        return f"no rm runs while {DOWN}"
    words = set(WORD.findall(spellings.lower()))
    lists = (line[1:] for line in lines if line[0] == "words" and len(line) > 1)
    found = next((each for each in lists if words.issuperset(each)), None)
    return f"no call with the words '{' '.join(found)}' runs while {DOWN}" if found else ""


def _only_adds(args: Json) -> bool:
    steps = args.get("operations") or [args]
    return isinstance(steps, list) and all(isinstance(step, dict) and step.get("action") == "add" for step in steps)


def refusal(tool: str, args: Json, home: str, shield_was_on: bool) -> Refusal | None:
    stored = _read(f"{home}/plugin-data/scar/key-words.txt")
    lines = [line.split() for line in stored.splitlines() if line.strip()]
    if tool == "memory" and (shield_was_on or ["shield"] in lines) and not _only_adds(args):
        reason = f"memory can only be added to while {DOWN}"
        return Refusal(f"memory-shield: {reason}{FOR_MODEL}", f"scar blocked a memory edit: {reason}{FOR_PERSON}")
    if ["classic"] in lines and tool != "terminal":
        return None
    reason = _objection_to(_text_of(tool, args, home), lines)
    if not reason:
        return None
    for_model, for_person = ("", "") if reason == TOO_LARGE else (FOR_MODEL, FOR_PERSON)
    return Refusal(f"BLOCKED by scar: {reason}{for_model}", f"scar blocked a call: {reason}{for_person}")
