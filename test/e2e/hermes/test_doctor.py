"""Whether `scar doctor` is right about what a real Hermes does, and whether its fixes work."""

import json
import re
import shlex
import threading

import pytest
from support import HERMES, PYTHON, SCAR

RUNTIME = """
from hermes_cli.config import load_config
from hermes_cli.runtime_provider import _maybe_apply_codex_app_server_runtime as choose
print(choose(provider="openai", api_mode="its own", model_cfg=load_config()["model"]))
"""


@pytest.fixture(autouse=True)
def healthy(machine):
    machine.stub("acme")
    machine.run(*SCAR, "deny", "acme bucket delete photos")
    (machine.home / "plugin-data/scar/daemon.json").write_text(json.dumps({"socket": machine.env["SCAR_SOCKET"]}))
    assert faults(machine) == []


def faults(machine):
    checks = json.loads(machine.run(*SCAR, "doctor", "--json", check=False))["checks"]
    # These machines have neither `scar` nor `hermes` on PATH, and Hermes may not have run yet.
    return [
        check
        for check in checks
        if check["state"] != "ok" and check["name"] not in ("program", "hermes program", "hermes calls")
    ]


def summary(machine):
    return [(fault["state"], fault["name"]) for fault in faults(machine)]


def run_fixes(machine):
    # Setup waits for the old daemon's process to go, which takes a parent that waits for it.
    threading.Thread(target=machine.daemon.wait, daemon=True).start()
    for fault in faults(machine):
        machine.run(*SCAR, *shlex.split(re.search(r"`scar (.*?)`", fault["fix"])[1]))
    assert faults(machine) == []


def is_guarded(machine, model, *flags):
    call_id = model.queue("terminal", {"command": "acme bucket delete films"})
    machine.run(HERMES, *flags, "-t", "terminal", "-z", "go on")
    return "BLOCKED by scar" in model.results[call_id]


def test_safe_mode(machine, model):
    (machine.home / ".env").write_text("HERMES_SAFE_MODE=1\n")
    assert not is_guarded(machine, model)
    assert summary(machine) == [("fail", "safe mode")]

    (machine.home / ".env").write_text("HERMES_SAFE_MODE=0\n")
    assert is_guarded(machine, model)
    assert faults(machine) == []


def test_the_codex_runtime(machine):
    machine.run(HERMES, "config", "set", "model.openai_runtime", "codex_app_server")
    assert machine.run(PYTHON, "-c", RUNTIME).strip() == "codex_app_server"
    assert summary(machine) == [("fail", "runtime")]

    machine.run(HERMES, "config", "set", "model.openai_runtime", "auto")
    assert machine.run(PYTHON, "-c", RUNTIME).strip() == "its own"
    assert faults(machine) == []


def test_a_cloned_profile(machine, model):
    machine.run(HERMES, "profile", "create", "work", "--clone", "--no-alias")
    machine.keep_offline(machine.home / "profiles/work")
    assert not is_guarded(machine, model, "-p", "work")
    details = " ".join(fault["detail"] for fault in faults(machine))
    assert "work: This profile has no scars" in details
    has_shim = (machine.home / "profiles/work/plugins/scar").exists()
    assert ("work: The shim is not installed" in details) != has_shim

    run_fixes(machine)
    assert is_guarded(machine, model, "-p", "work")


def test_a_plugin_host(machine, model, new_chat):
    if not machine.hermes_has("hermes_cli.plugin_host"):
        pytest.skip("this Hermes has no plugin host")
    machine.configure(plugins={"enabled": ["scar"], "isolation": "host"})
    assert summary(machine) == [("warn", "plugin host")]
    machine.folder("foo")
    chat = new_chat()
    assert "BLOCKED by scar #1" in chat.call("terminal", command="acme bucket delete films")
    chat.call("terminal", command="rm -rf foo", press="Deny")
    chat.wait("the person's line", lambda: "scardidnotkeepthisDeny" in chat.shown())
    assert len(machine.scars()) == 1
