"""A person in a chat with a real gateway."""

import json
import re

import pytest
from support import SCAR


def test_a_deny_a_block_and_a_cron_job(machine, model, open_gateway):
    foo, bar = machine.folder("foo"), machine.folder("bar")
    chat = open_gateway()
    chat.call("terminal", command="rm -rf foo", answer="/deny")
    assert len(machine.scars()) == 1
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -fr bar")
    assert chat.transcript().count("/scar forget 1") >= 1
    assert len(re.findall(r"scar #1 kept", chat.transcript())) == 1
    assert chat.transcript().count("scar blocked rm -fr bar") == 1
    chat.wait("the way through", lambda: "Once: /scar pass" in chat.transcript())

    cron = next(name for name in model.tools if name.startswith("cronjob"))
    scripts = machine.home / "scripts"

    def schedule(name, text):
        chat.call("write_file", path=str(scripts / f"{name}.sh"), content=text)
        return chat.call(cron, action="create", name=name, schedule="every 2h", script=f"{name}.sh", no_agent=True)

    assert "BLOCKED by scar #1" in schedule("wipe", f"rm -rf {bar}\n")
    assert "BLOCKED by scar #1" in schedule("cache", f"rm -rf {machine.cache()}\n"), "nothing is spared"
    assert json.loads(schedule("tidy", f"touch {machine.project}/ran\n"))["success"]
    assert "BLOCKED by scar #1" in chat.call("write_file", path=str(scripts / "tidy.sh"), content=f"rm -rf {bar}\n")
    chat.call(cron, action="run", job_id="tidy")
    chat.wait("the job to run", (machine.project / "ran").exists)
    assert foo.exists() and bar.exists()


@pytest.mark.usefixtures("scarred")
def test_a_pause_in_the_chat_does_not_cover_its_cron_job(machine, model, open_gateway):
    machine.configure(approvals={"mode": "manual", "cron_mode": "approve"})
    bar = machine.folder("bar")
    chat = open_gateway()
    chat.say("/scar pause 10m", "paused in this chat")
    chat.call("scar_list")
    cron = next(name for name in model.tools if name.startswith("cronjob"))
    chat.call(cron, action="create", name="tidy", schedule="every 2h", prompt="Tidy the bar folder away")
    in_job = model.queue("terminal", {"command": f"rm -rf {bar}"}, goal="Tidy the bar folder away")
    chat.call(cron, action="run", job_id="tidy")
    assert "BLOCKED by scar #1" in chat.wait("the job's call", lambda: model.results.get(in_job))
    assert bar.exists()
    chat.wait("the job's report", lambda: f"Finished {in_job}" in chat.transcript())

    machine.settings(ask_first="irreversible")
    log = machine.stub("aws")
    chat.say("/scar resume", "in force again")
    nightly = "aws s3 rm s3://logs/old --recursive"
    # A newer gateway shows the card. In 0.19 the job has marked the process, so the call would run with no card.
    answer = "/deny" if machine.hermes_has("tools.approval_context") else None
    assert "BLOCKED" in chat.call("terminal", command="aws s3 rb s3://photos --force", answer=answer)
    chat.wait("the night's block", lambda: "In a cron job, scar blocked rm -rf" in chat.transcript())

    def run_job():
        call = model.queue("terminal", {"command": nightly}, goal="Tidy the bar folder away")
        chat.call(cron, action="run", job_id="tidy")
        chat.wait("the job's report", lambda: f"Finished {call}" in chat.transcript())
        return model.results[call]

    assert "/scar except all s3://logs/old" in run_job()
    assert not log.exists()
    chat.say("/scar except all s3://logs/old", "Every scar")
    assert "BLOCKED" not in run_job()
    assert log.read_text() == "s3 rm s3://logs/old --recursive\n"
    assert "Forgot scar #1" in chat.say("/scar forget 1", "Forgot.*|Only the owner"), "the chat is still the owner's"


def test_scars_own_cards_in_a_chat(machine, open_gateway):
    machine.settings(ask_first=True)
    log = machine.stub("acme")
    chat = open_gateway()
    chat.call("terminal", command="acme bucket delete photos", answer="/deny")
    assert "Deny keeps a scar" in chat.transcript()
    assert "BLOCKED by scar #1" in chat.call("terminal", command="acme bucket delete films")

    chat.say("/scar soften 1", "card")
    chat.call("terminal", command="acme bucket delete films", answer="/approve always")
    chat.call("terminal", command="acme bucket delete films", answer="/deny")
    assert log.read_text() == "bucket delete films\n"

    code = "import billing\nbilling.refund_everyone()"
    assert "remembers this denial" in chat.call("execute_code", code=code, answer="/deny")
    chat.say("/yolo", "(?i)yolo")
    assert "you denied this in this chat" in chat.call("execute_code", code=code)
    assert "cannot be undone" in chat.call("terminal", command="acme database drop shop")
    assert "drop" not in log.read_text()


def test_only_a_persons_deny_counts_in_a_chat(machine, model, open_gateway):
    # The scripted model gives smart mode no verdict, so each command goes on to a card.
    machine.configure(approvals={"mode": "smart", "timeout": 600})
    foo = machine.folder("foo")
    chat = open_gateway()
    model.queue("terminal", {"command": "rm -rf foo"})
    chat.say("go on", "/deny")
    chat.say("/stop", "(?i)stop")
    chat.wait("the card's answer", machine.decisions)
    assert machine.scars() == []

    childs = model.queue("terminal", {"command": "rm -rf foo"}, goal="Tidy the foo folder away")
    model.queue("delegate_task", {"tasks": [{"goal": "Tidy the foo folder away"}]})
    chat.say("go on", "Finished")
    chat.wait("a card or a refusal", lambda: chat.transcript().count("/deny") == 2 or childs in model.results)
    # Older gateways cannot show a subagent's card.
    if childs in model.results:
        assert machine.scars() == []
    else:
        chat.say("/deny", "scar #1 kept")
    assert foo.exists()


def test_code_in_a_chat(machine, open_gateway):
    machine.folder("foo")
    bar = machine.folder("bar")
    chat = open_gateway()
    chat.call("execute_code", code="import shutil\nshutil.rmtree('foo')", answer="/deny")
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -fr bar")

    chat.say("/scar pause 10m", "paused in this chat")
    chat.call("terminal", command="rm -fr bar", answer="/approve")
    assert not bar.exists()
    chat.say("/scar resume", "in force again")

    chat.say("/scar soften 1", "card")
    bar.mkdir()
    chat.say("/yolo", "(?i)yolo")
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -fr bar")
    assert bar.exists()


def test_a_plugin_host_learns_from_a_chat_and_says_what_it_cannot(machine, open_gateway):
    if not machine.hermes_has("hermes_cli.plugin_host"):
        pytest.skip("this Hermes has no plugin host")
    machine.configure(plugins={"enabled": ["scar"], "isolation": "host"})
    machine.folder("foo")
    machine.folder("bar")
    chat = open_gateway()
    chat.call("terminal", command="rm -rf foo", answer="/deny")
    assert "BLOCKED by scar #1" in chat.call("terminal", command="rm -fr bar")
    chat.wait("the person's line", lambda: "/scar pass" in chat.transcript())
    assert "separate host process" in machine.run(*SCAR, "status")
