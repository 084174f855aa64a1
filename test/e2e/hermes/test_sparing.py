"""What a scar for rm -rf spares, by the turns, cards and backends that Hermes really reports."""

import pytest

pytestmark = pytest.mark.usefixtures("scarred")


def test_scratch_is_spared_until_the_person_speaks(machine, model, new_chat):
    chat = new_chat("--yolo")
    made = model.queue("terminal", {"command": "mkdir out kept && echo a > out/log && ls out"})
    model.queue("write_file", {"path": "notes/plan.txt", "content": "a"})
    chat.call("terminal", command="rm -rf out notes")
    assert "log" in model.results[made]
    assert [path.name for path in machine.project.iterdir()] == ["kept"]
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -rf kept")


def test_what_the_person_makes_during_a_card_is_not_scratch(machine, model, new_chat):
    build = machine.root / "bin/build"
    build.write_text("#!/bin/sh\nmkdir out\n")
    build.chmod(0o755)
    chat = new_chat()
    model.queue("terminal", {"command": "build && chmod 777 out"})
    theirs = model.queue("terminal", {"command": "rm -rf photos"})
    chat.start("terminal", command="rm -rf out")
    assert "chmod" in chat.card()
    photos = machine.folder("photos")
    chat.child.send("1")
    assert "BLOCKED by scar #1" in chat.wait("the block", lambda: model.results.get(theirs))
    chat.press("Allow once")
    chat.result()
    assert photos.exists()
    assert not (machine.project / "out").exists()


def delegate(model):
    """A subagent removes its parent's scratch and leaves its own, which the parent removes when Hermes reports back."""
    model.queue("terminal", {"command": "mkdir parents"})
    model.queue("terminal", {"command": "rm -rf parents && mkdir childs"}, goal="Reproduce the fault")
    return model.queue("terminal", {"command": "ls -d childs && rm -rf childs"}, goal="[ASYNC DELEGATION")


def test_a_subagent_counts_as_its_parent(machine, model, new_chat):
    cleaned = delegate(model)
    chat = new_chat("--yolo")
    chat.start("delegate_task", tasks=[{"goal": "Reproduce the fault"}])
    assert '"exit_code": 0' in chat.wait("the clean-up", lambda: model.results.get(cleaned))
    assert list(machine.project.iterdir()) == []


def test_a_subagent_counts_as_its_parent_in_a_gateway(machine, model, open_gateway):
    machine.configure(approvals={"mode": "off"})
    cleaned = delegate(model)
    chat = open_gateway()
    chat.call("delegate_task", tasks=[{"goal": "Reproduce the fault"}])
    assert '"exit_code": 0' in chat.wait("the clean-up", lambda: model.results.get(cleaned))
    assert list(machine.project.iterdir()) == []


def test_nothing_is_spared_on_a_remote_backend(machine, new_chat):
    cache = machine.cache()
    new_chat("--yolo").call("terminal", command=f"rm -rf {cache}")
    assert not cache.exists()

    machine.cache()
    for program in ("ssh", "scp"):
        machine.stub(program, status=255)
    machine.configure(terminal={"backend": "ssh", "cwd": str(machine.project)})
    machine.env |= {"TERMINAL_SSH_HOST": "127.0.0.1", "TERMINAL_SSH_USER": "nobody"}
    assert "BLOCKED by scar #1" in new_chat("--yolo").call("terminal", command=f"rm -rf {cache}")
