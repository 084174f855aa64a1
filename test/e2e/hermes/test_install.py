"""Whether Hermes takes the shim."""

import json
import re
import shutil

import pytest
from support import HERMES, REPO


def status_in_hermes(machine):
    plugins = json.loads(machine.run(HERMES, "plugins", "list", "--json"))
    return [plugin["status"] for plugin in plugins if plugin["name"] == "scar"]


def test_hermes_accepts_the_shim_that_setup_installs(installed):
    assert status_in_hermes(installed) == ["enabled"]
    if re.search(r"\bvalidate\b", installed.run(HERMES, "plugins", "--help")):
        installed.run(HERMES, "plugins", "validate", str(installed.home / "plugins/scar"))


def test_hermes_can_install_the_shim_itself(machine):
    if machine.hermes_has("pm"):
        pytest.skip("this Hermes downloads a Python to install any plugin")
    shutil.rmtree(machine.home / "plugins")
    machine.configure(plugins={})
    # An install clones, so uncommitted changes to the shim need a repository of their own.
    shutil.copytree(REPO / "shim", machine.project / "shim", ignore=shutil.ignore_patterns("__pycache__"))
    machine.run("git", "init")
    machine.run("git", "add", "shim")
    machine.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "shim")
    machine.run(HERMES, "plugins", "install", f"file://{machine.project}#shim", "--enable")
    assert status_in_hermes(machine) == ["enabled"]
