"""What a Deny teaches and spares, and what the person sees of it, at `hermes chat`."""

import json
import re

import pytest
from support import HERMES, SCAR


def shown(chat):
    """The screen without its line breaks, which fall in the middle of words."""
    return chat.transcript().replace("\n", "").replace(" ", "")


def test_a_deny_guards_its_place_spares_scratch_and_tells_the_person(machine, new_chat):
    photos = machine.folder("photos")
    (photos / "a.jpg").write_text("a")
    chat = new_chat()
    chat.call("terminal", command="rm -rf photos", press="Deny")
    assert shown(chat).count("scar#1kept") == 1
    assert "BLOCKED" in chat.call("terminal", command="mv photos gone")
    assert len(re.findall(r"mvphotosgone.{0,200}?/scarpass", shown(chat))) == 1
    assert photos.exists()

    # Both calls are in one turn: once the person speaks again, what the agent made is theirs.
    chat.model.queue("terminal", {"command": "mkdir out && echo a > out/log"})
    cleaned = chat.call("terminal", command="rm -rf out", press="Allow once")
    assert json.loads(cleaned)["exit_code"] == 0
    assert not (machine.project / "out").exists()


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
    assert "scar#1kept" in shown(chat)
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


@pytest.mark.usefixtures("scarred", "shielded")
def test_oneshot_is_the_owner_with_nobody_present(machine, model):
    added = model.queue("memory", {"target": "user", "operations": [{"action": "add", "content": "Has a dog."}]})
    forget = model.queue("scar_forget", {"id": 1})
    machine.run(HERMES, "-t", "memory,scar", "-z", "go on")
    assert json.loads(model.results[added])["success"]
    assert "nobody is present" in model.results[forget]


def test_the_tui_shows_the_line(machine, model, new_tui):
    machine.folder("foo")
    machine.folder("bar")
    model.queue("terminal", {"command": "rm -rf foo"})
    model.queue("terminal", {"command": "rm -fr bar"})
    tui = new_tui()
    tui.wait("the prompt", lambda: re.search(r"\bready\b", tui.visible()))
    tui.child.send("go on")
    tui.wait("the typed line", lambda: "go on" in tui.visible())
    tui.child.send("\r")
    tui.wait("a card", lambda: "Deny" in tui.visible())
    tui.child.send("\x1b")  # The TUI reports Esc as a Deny.
    tui.wait("both lines", lambda: "scar#1kept" in shown(tui) and "/scarpass" in shown(tui))
    assert "rm -rf foo" in machine.run(*SCAR, "list")
