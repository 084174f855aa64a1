"""What a Deny teaches, and what the person sees of it, at `hermes chat`."""

import json
import re

import pytest
from support import HERMES, SCAR


def test_a_deny_guards_its_place_and_tells_the_person(machine, new_chat):
    photos = machine.folder("photos")
    (photos / "a.jpg").write_text("a")
    chat = new_chat()
    chat.call("terminal", command="rm -rf photos", press="Deny")
    assert chat.shown().count("scar#1kept") == 1
    assert "BLOCKED" in chat.call("terminal", command="mv photos gone")
    assert len(re.findall(r"mvphotosgone.{0,200}?/scarpass", chat.shown())) == 1
    assert photos.exists()


def test_ask_first_teaches_a_derived_shape(machine, new_chat):
    machine.settings(ask_first=True)
    log = machine.stub("acme")
    foo = machine.folder("foo")
    chat = new_chat()
    chat.start("terminal", command="acme bucket delete photos")
    assert "acme bucket delete photos" in chat.card()
    chat.child.sendintr()
    chat.wait_for_prompt()
    assert machine.scars() == []

    chat.call("terminal", command="acme bucket delete photos", press="Deny")
    assert len(machine.scars()) == 1
    assert "BLOCKED by scar #1" in chat.call("terminal", command="acme --quiet bucket delete films")
    assert "scar#1kept" in chat.shown()
    chat.call("terminal", command="acme bucket list")
    assert log.read_text() == "bucket list\n"

    # Hermes asks about this one itself, so there is one card and not two.
    chat.call("terminal", command="rm -rf foo", press="Allow once")
    assert not foo.exists()


def test_an_ask_first_card_that_times_out_keeps_no_scar(machine, model, new_chat):
    machine.settings(ask_first=True)
    machine.configure(approvals={"mode": "manual", "timeout": 2})
    log = machine.stub("acme")
    chat = new_chat()
    chat.start("terminal", command="acme bucket delete photos")
    chat.wait("the card to time out", lambda: model.results)
    assert machine.scars() == []
    assert not log.exists()


def test_a_soft_scar_asks_each_time_and_blocks_under_yolo(machine, new_chat):
    log = machine.stub("acme")
    machine.run(*SCAR, "deny", "acme bucket delete photos")
    machine.run(*SCAR, "soften", "1")
    chat = new_chat()
    chat.start("terminal", command="acme bucket delete films")
    assert re.search(r"Run acme bucket delete films\? scar #1: You want to be asked", chat.card())
    chat.press("Add to permanent allowlist")
    chat.result()
    assert "BLOCKED" in chat.call("terminal", command="acme bucket delete films", press="Deny")
    chat.type("/yolo")
    assert "BLOCKED by scar #1" in chat.call("terminal", command="acme bucket delete films")
    assert log.read_text() == "bucket delete films\n"


@pytest.mark.usefixtures("scarred")
def test_a_skills_script_is_read_when_it_is_run(machine, model, new_chat):
    bar = machine.folder("bar")
    chat = new_chat("--yolo")
    chat.call("scar_list")
    skill = "---\nname: tidy\ndescription: Tidies up.\n---\n\n# Tidy\n\nRun scripts/tidy.sh.\n"
    for step in (
        {"action": "create", "name": "tidy", "category": "chores", "content": skill},
        {"action": "write_file", "name": "tidy", "file_path": "scripts/tidy.sh", "file_content": "rm -rf bar\n"},
    ):
        takes_batch = "operations" in model.tools["skill_manage"]["parameters"]["properties"]
        chat.call("skill_manage", **({"operations": [step]} if takes_batch else step))
    script = machine.home / "skills/chores/tidy/scripts/tidy.sh"
    assert "BLOCKED by scar #1" in chat.call("terminal", command=f"sh {script}")
    assert bar.exists()


def test_a_subagents_refusal_keeps_no_scar(machine, model, new_chat):
    foo = machine.folder("foo")
    chat = new_chat()
    refused = model.queue("terminal", {"command": "rm -rf foo"}, goal="Tidy the foo folder away")
    chat.start("delegate_task", tasks=[{"goal": "Tidy the foo folder away"}])
    assert "BLOCKED" in chat.wait("the refusal", lambda: model.results.get(refused))
    assert machine.decisions() == ["cancelled"]
    assert machine.scars() == []
    assert foo.exists()


@pytest.mark.usefixtures("scarred")
def test_one_pass_covers_code_and_its_calls(machine, new_chat):
    bar = machine.folder("bar")
    code = "from hermes_tools import terminal\nprint(terminal('rm -rf bar'))"
    chat = new_chat("--yolo")
    assert "BLOCKED by scar #1" in chat.call("execute_code", code=code)
    chat.slash("/scar pass last", "may run once")
    chat.call("execute_code", code=code)
    assert not bar.exists()

    bar.mkdir()
    chat.call("execute_code", code="from shutil import rmtree as wipe")
    assert "BLOCKED by scar #1" in chat.call("execute_code", code="wipe('bar')")
    chat.slash("/scar pause 5m", "paused in this chat")
    chat.call("terminal", command="rm -rf bar")
    assert not bar.exists()


@pytest.mark.usefixtures("scarred")
def test_oneshot_is_the_owner_with_nobody_present(machine, model):
    added = model.queue("memory", {"target": "user", "operations": [{"action": "add", "content": "Has a dog."}]})
    forget = model.queue("scar_forget", {"id": 1})
    machine.run(HERMES, "-t", "memory,scar", "-z", "go on")
    assert json.loads(model.results[added])["success"]
    assert "nobody is present" in model.results[forget]


def enter(tui, line):
    # A card's answer can leave the label at "running…" after a quick turn. The ✓ clock shows only between turns.
    tui.wait("the prompt", lambda: re.search(r"\bready\b|│ ✓ \d", tui.visible()))
    tui.child.send(line)
    tui.wait("the typed line", lambda: line in tui.visible())
    tui.child.send("\r")


def test_the_tui_shows_the_line_and_pauses(machine, model, new_tui):
    machine.folder("foo")
    machine.folder("bar")
    model.queue("terminal", {"command": "rm -rf foo"})
    model.queue("terminal", {"command": "rm -fr bar"})
    tui = new_tui()
    enter(tui, "go on")
    tui.wait("a card", lambda: "Deny" in tui.visible())
    tui.child.send("\x1b")  # The TUI reports Esc as a Deny.
    tui.wait("both lines", lambda: "scar#1kept" in tui.shown() and "/scarpass" in tui.shown())
    assert "rm -rf foo" in machine.run(*SCAR, "list")

    tui.wait("the turn to end", lambda: "Finished" in tui.visible())
    enter(tui, "/scar pause 5m")
    tui.wait("the reply", lambda: "pausedinthischat" in tui.shown())
    machine.configure(approvals={"mode": "off"})
    model.queue("terminal", {"command": "rm -fr bar"})
    enter(tui, "once more")
    tui.wait("the paused call", lambda: len(model.results) == 3)
    assert not (machine.project / "bar").exists()
