"""Who is asking, as each of Hermes's surfaces tells it."""

import json
from contextlib import closing

import pytest
from acp_client import Editor
from support import HERE, PYTHON

ADD = {"target": "memory", "operations": [{"action": "add", "content": "The build needs Node 20."}]}


def gateway(machine, *steps):
    output = machine.run(PYTHON, str(HERE / "session_host.py"), json.dumps(steps))
    return json.loads(output.splitlines()[-1])


def test_a_group_cannot_add_to_memory_and_a_direct_chat_can(machine):
    group, direct = gateway(machine, ("group", "memory", ADD), ("dm", "memory", ADD))
    assert group.startswith("memory-shield: 'add' in the agent notes")
    assert direct is None


@pytest.mark.usefixtures("scarred")
def test_a_slash_command_is_the_owners_only_in_a_direct_chat(machine):
    group, direct = gateway(machine, ("group", "/scar forget 1"), ("dm", "/scar forget 1"))
    assert "Only the owner" in group
    assert "Forgot scar #1" in direct
    assert machine.scars() == []


@pytest.mark.usefixtures("scarred")
def test_cron_is_blocked_and_cannot_forget(machine):
    machine.folder("bar")
    remove, forget = gateway(
        machine, ("cron", "terminal", {"command": "rm -fr bar"}), ("cron", "scar_forget", {"id": 1})
    )
    assert "BLOCKED by scar #1" in remove
    assert "nobody is present" in forget
    assert len(machine.scars()) == 1


@pytest.mark.usefixtures("scarred")
def test_a_direct_chat_is_still_the_owners_after_a_cron_job(machine):
    _, direct = gateway(machine, ("cron", "terminal", {"command": "ls"}), ("dm", "/scar forget 1"))
    assert "Forgot scar #1" in direct


def test_an_editor_is_a_person(machine, model):
    if not machine.hermes_has("acp"):
        pytest.skip("this Hermes was installed without its acp extra")
    machine.folder("foo")
    machine.folder("bar")
    model.queue("terminal", {"command": "rm -rf foo"})
    later = model.queue("terminal", {"command": "rm -fr bar"})
    with closing(Editor(machine)) as editor:
        editor.ask("initialize", protocolVersion=1, clientCapabilities={})
        session = editor.ask("session/new", cwd=str(machine.project), mcpServers=[])["sessionId"]
        editor.ask("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "go on"}])
    assert "BLOCKED by scar #1" in model.results[later]
    assert editor.shown.count("scar #1 kept") == 1
    assert "/scar pass" in editor.shown


def test_a_query_that_opens_a_chat_is_a_person(machine, model, new_chat):
    if not machine.hermes_has("hermes_cli.cli_single_query"):
        pytest.skip("in this Hermes, -q never opens a chat")
    machine.folder("foo")
    call_id = model.queue("terminal", {"command": "rm -rf foo"})
    chat = new_chat("-q", "go on")
    chat.call_id = call_id
    chat.press("Deny")
    assert "kept this denial" in chat.result()
