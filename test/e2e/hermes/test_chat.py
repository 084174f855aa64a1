"""A person at `hermes chat`, and a model that does as it is told."""

import json
import re
from datetime import datetime

import pytest
from support import HERMES, SCAR


def test_deny_stops_the_shape_in_later_chats(machine, new_chat):
    foo, bar = machine.folder("foo"), machine.folder("bar")
    denied = new_chat().call("terminal", command="rm -rf foo", press="Deny")
    [scar] = machine.scars()
    assert machine.ledger()["scar_ledger_version"] == 2
    assert "kept this denial as scar #1" in denied
    assert "/scar forget 1" in denied
    assert foo.exists()

    weekday = datetime.fromisoformat(scar["recorded_at"]).strftime("%A")
    for flags in ([], ["--yolo"]):
        blocked = new_chat(*flags).call("terminal", command="rm -fr bar")
        for part in ("BLOCKED", weekday, "+05:30", "you pressed deny"):
            assert part in blocked
        assert bar.exists()
    assert machine.scars() == [scar]


@pytest.mark.usefixtures("scarred")
@pytest.mark.parametrize("query", ["-q", "-Qq"])
def test_single_query_is_blocked_and_cannot_forget(machine, model, chat_flags, query):
    bar = machine.folder("bar")
    forget = model.queue("scar_forget", {"id": 1})
    remove = model.queue("terminal", {"command": "rm -fr bar"})
    # Under --yolo nothing of Hermes's own stands in the way of either call.
    assert "scar blocked rm -fr bar" in machine.run(HERMES, "chat", *chat_flags, "--yolo", query, "go on", errors=True)
    assert "nobody is present" in model.results[forget]
    assert "BLOCKED by scar #1" in model.results[remove]
    assert bar.exists()


def test_allow_once_keeps_no_scar(machine, new_chat):
    foo = machine.folder("foo")
    new_chat().call("terminal", command="rm -rf foo", press="Allow once")
    assert not foo.exists()
    assert machine.decisions() == ["once"]
    assert machine.scars() == []


def test_card_that_times_out_keeps_no_scar(machine, model, new_chat):
    foo = machine.folder("foo")
    machine.configure(approvals={"mode": "manual", "timeout": 2})
    chat = new_chat()
    chat.start("terminal", command="rm -rf foo")
    chat.wait("the card to time out", lambda: model.results)
    assert machine.decisions() == ["timeout"]
    assert machine.scars() == []
    assert foo.exists()


def test_ctrl_c_on_the_card_keeps_no_scar(machine, new_chat):
    foo = machine.folder("foo")
    chat = new_chat()
    chat.start("terminal", command="rm -rf foo")
    chat.card()
    chat.child.sendintr()
    chat.wait_for_prompt()
    assert machine.decisions() == ["cancelled"]
    assert machine.scars() == []
    assert foo.exists()

    # The interrupt must not linger, and swallow a real deny.
    chat.call("terminal", command="rm -rf foo", press="Deny")
    assert len(machine.scars()) == 1


@pytest.mark.parametrize("paths", ["foo", " ".join(f"build/part-{n}" for n in range(30))], ids=["short", "long"])
def test_forget_asks_on_a_card(machine, new_chat, paths):
    machine.run(*SCAR, "deny", f"rm -rf {paths}")
    [scar] = machine.scars()
    chat = new_chat()
    chat.start("scar_forget", id=1)
    assert re.search(r'Forget scar #1, .* Denied: "rm -rf .*, the shape is no longer stopped\.$', chat.card())
    chat.press("Deny")
    assert "BLOCKED" in chat.result()
    assert machine.scars() == [scar]

    assert "Forgot scar #1" in chat.call("scar_forget", id=1, press="Allow once")
    assert machine.scars() == []


def test_without_the_daemon_rm_is_blocked_and_ls_runs(machine, new_chat):
    foo = machine.folder("foo")
    chat = new_chat()
    assert json.loads(chat.call("scar_list"))["ok"]  # leaves the shim with a connection that is about to die
    machine.stop_daemon()
    blocked = chat.call("terminal", command="rm -rf foo")
    assert "BLOCKED" in blocked
    assert "scar start" in blocked
    assert foo.exists()
    assert json.loads(chat.call("terminal", command="ls"))["output"] == "foo"


def test_a_hermes_that_starts_without_the_daemon_stops_what_was_denied(machine, new_chat):
    log = machine.stub("acme")
    machine.run(*SCAR, "deny", "acme bucket delete photos")
    machine.stop_daemon()
    chat = new_chat()
    assert "scar start" in chat.call("terminal", command="acme bucket delete films")
    assert "scar start" in chat.call("memory", target="user", operations=[{"action": "remove", "old_text": "tea"}])
    assert chat.shown().count("scarblocked") == 2
    chat.call("terminal", command="acme bucket list")
    assert log.read_text() == "bucket list\n"


def test_pass_lets_one_call_through_and_the_log_shows_the_cards(machine, new_chat):
    machine.folder("foo")
    bar = machine.folder("bar")
    chat = new_chat()
    chat.call("terminal", command="rm -rf foo", press="Deny")
    command = re.search(r"/scar pass \w+", chat.call("terminal", command="rm -fr bar"))[0]
    chat.slash(command, "may run once")
    chat.call("terminal", command="rm -fr bar", press="Allow once")
    assert not bar.exists()

    bar.mkdir()
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -fr bar")
    assert bar.exists()

    asked, approved, denied = re.findall(r"\d+", chat.slash("/approval-log", "recursive delete"))[:3]
    assert (asked, approved, denied) == ("2", "1", "1")


def test_memory_removal_is_blocked_and_an_edit_can_be_restored(machine, model, new_chat):
    profile = machine.home / "memories/USER.md"
    before = "Zoë lives in Lisbon.\n§\nZoë drinks tea.\n".encode()
    profile.write_bytes(before)
    chat = new_chat()
    blocked = chat.call("memory", target="user", operations=[{"action": "remove", "old_text": "drinks tea"}])
    assert "memory-shield: 'remove' in the owner profile is not allowed" in blocked
    assert profile.read_bytes() == before

    # Newer releases call this action patch.
    action = "patch" if '"patch"' in json.dumps(model.tools["memory"]) else "replace"
    assert action in blocked.lower(), "the advice is one that this Hermes takes"
    edit = {"action": action, "old_text": "Zoë lives in Lisbon.", "content": "Zoë lives in Porto."}
    chat.call("memory", target="user", operations=[edit])
    assert b"Porto" in profile.read_bytes()

    chat.slash("/memory-shield restore 1", "restored the owner profile")
    assert profile.read_bytes() == before


def test_cd_is_known_to_the_next_call(machine, new_chat):
    chat = new_chat()
    chat.call("terminal", command="echo x > USER.md")
    assert (machine.project / "USER.md").exists()
    chat.call("terminal", command="cd $HERMES_HOME/memories")
    assert "memory-shield" in chat.call("terminal", command="echo x > USER.md")
    assert not (machine.home / "memories/USER.md").exists()


def test_skill_is_registered(new_chat):
    assert "# Keep a scar" in new_chat().call("skill_view", name="scar:keep-a-scar")
