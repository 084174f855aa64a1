"""What to stop while the daemon does not answer: rm, and whatever the daemon last wrote to key-words.txt."""

import os
import re
from typing import Any, NamedTuple

from .arguments import TEXT_KEYS, text_run_by
from .transport import Json

DOWN = "the scar daemon is not answering."
FOR_MODEL = " Stop and tell the person, who can run `scar start`, or find out why with `scar doctor`."
FOR_PERSON = "\nIn a terminal, type: scar start"
RM_WORD = re.compile(r"(?<![\w.-])rm(?![\w./-])", re.I | re.ASCII)
QUOTING = re.compile(r"\\\n|[\\'\"]")
WORD = re.compile(r"\w+", re.ASCII)
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
NOT_IN_PATH = re.compile(r"[^\w./-]+", re.ASCII)
PART = re.compile(r"[\w.?-]+", re.ASCII)
CRON_TOOLS = ("cronjob", "cronjob_manage")
ACTING_TOOLS = (*TEXT_KEYS, *CRON_TOOLS, "write_file", "patch", "skill_manage")
TOOL_LETTERS = 50
MAX_FILE = 4_000_000
MAX_TEXT = 1_000_000
TOO_LARGE = "this call is over 1 MB, which is too large to check. Split it into shorter calls."

WHAT_IS_OFF = (
    f"Undo and ask first are off while {DOWN} "
    f"Only rm and what you have banned or protected are blocked, and no output is masked.{FOR_PERSON}"
)
ALL_IS_BLOCKED = f"Ask first is on, so scar blocks every call that could change something while {DOWN}{FOR_PERSON}"
LATE = "it could not be checked in time, and ask first is on."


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
    if tool.startswith("mcp_"):
        return str(args.get("command") or "")
    if tool not in CRON_TOOLS:
        return text_run_by(tool, args)
    names = (str(args.get(key) or "").strip() for key in ("script", "monitor", "monitor_script"))
    return "\n".join(_read(os.path.join(home, "scripts", os.path.expanduser(name))) for name in names)


def _lines_in(home: str) -> list[list[str]]:
    """The lines of key-words.txt, as words. daemon/engine/shapes/key-words.ts describes them."""
    return [line.split() for line in _read(f"{home}/plugin-data/scar/key-words.txt").splitlines() if line.strip()]


def _lists(lines: list[list[str]], kind: str) -> list[list[str]]:
    return [line[1:] for line in lines if line[0] == kind and len(line) > 1]


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _texts_in(item)]
    return [value] if isinstance(value, str) else []


def _lines_for(args: Json, home: str, cwd: str) -> list[list[str]]:
    """`in FOLDER LINE` holds for a call that starts in that folder, or names it."""
    lines = _lines_in(home)
    limited = [line for line in _lists(lines, "in") if len(line) > 1]
    if not limited:
        return lines
    texts = [cwd and os.path.realpath(cwd), *_texts_in(args), ""]
    paths = NOT_IN_PATH.sub("?", "\n".join(texts)).lower()
    entered = {folder for folder in {line[0] for line in limited} if f"{folder}/" in paths or f"{folder}?" in paths}
    return lines + [line[1:] for line in limited if line[0] in entered]


def _letters(tool: str) -> str:
    """Hosts punctuate an MCP tool's name differently, so only its letters and digits are compared."""
    return re.sub(r"[^a-z0-9]", "", tool.lower())[:TOOL_LETTERS]


def _objection_to_tool(tool: str, lines: list[list[str]]) -> str:
    banned = (_letters(words[0]) for words in _lists(lines, "words") if words[0].startswith("mcp_"))
    return f"no banned tool runs while {DOWN}" if _letters(tool) in banned else ""


def _has_name_part(parts: set[str], listed: str, wanted: str) -> bool:
    """`listed` has the same parts between slashes. A `*` at an end of `wanted` stands for any text."""
    return wanted in parts or ("*" in wanted and f"/{wanted}/".replace("/*", "").replace("*/", "") in listed)


def _objection_to_names(args: Json, lines: list[list[str]]) -> str:
    names = _lists(lines, "name")
    text = "\n".join(_texts_in(args)) if names else ""
    if len(text) > MAX_TEXT:
        return TOO_LARGE
    spellings = f"{text}\n{QUOTING.sub('', text)}"
    parts = set(PART.findall(NOT_ASCII.sub("?", spellings.replace("?", " ")).lower()))
    listed = f"/{'/'.join(parts)}/"
    found = next((each for each in names if all(_has_name_part(parts, listed, part) for part in each)), None)
    return f"no call that names {' '.join(found)} runs while {DOWN}" if found else ""


def _objection_to_text(text: str, lines: list[list[str]]) -> str:
    """The text is read as it stands, and again without the quotes and backslashes that can split a word."""
    if len(text) > MAX_TEXT:
        return TOO_LARGE
    spellings = f"{text}\n{QUOTING.sub('', text)}"
    if RM_WORD.search(spellings):
        return f"no rm runs while {DOWN}"
    words = set(WORD.findall(spellings.lower()))
    found = next((each for each in _lists(lines, "words") if words.issuperset(each)), None)
    return f"no call with the words '{' '.join(found)}' runs while {DOWN}" if found else ""


def _only_adds(args: Json) -> bool:
    steps = args.get("operations") or [args]
    return isinstance(steps, list) and all(isinstance(step, dict) and step.get("action") == "add" for step in steps)


def what_is_off(home: str, is_late: bool) -> str:
    """A line for the person. Classic reach has neither undo nor ask first."""
    lines = _lines_in(home)
    if ["classic"] in lines:
        return ""
    return ALL_IS_BLOCKED if is_late and ["ask-first"] in lines else WHAT_IS_OFF


def refusal(tool: str, args: Json, home: str, cwd: str, shield_was_on: bool, is_late: bool) -> Refusal | None:
    """`is_late` says that the daemon is there, but has not answered in time."""
    lines = _lines_for(args, home, cwd)
    if tool == "memory" and (shield_was_on or ["shield"] in lines) and not _only_adds(args):
        reason = f"memory can only be added to while {DOWN}"
        return Refusal(f"memory-shield: {reason}{FOR_MODEL}", f"scar blocked a memory edit: {reason}{FOR_PERSON}")
    if ["classic"] in lines and tool != "terminal":
        return None
    reason = _objection_to_text(_text_of(tool, args, home), lines)
    reason = reason or _objection_to_tool(tool, lines) or _objection_to_names(args, lines)
    if not reason and is_late and ["ask-first"] in lines and (tool in ACTING_TOOLS or tool.startswith("mcp_")):
        return Refusal(
            f"BLOCKED by scar: this call did not run, because {LATE} Try it once more, and then tell the person.",
            f"scar blocked a call: {LATE}\nOnce: /scar pass last\nIf it goes on, type in a terminal: scar start",
        )
    if not reason:
        return None
    for_model, for_person = ("", "") if reason == TOO_LARGE else (FOR_MODEL, FOR_PERSON)
    return Refusal(f"BLOCKED by scar: {reason}{for_model}", f"scar blocked a call: {reason}{for_person}")
