import shutil
import warnings
from pathlib import Path

import pytest
from irc import Gateway
from model import Model
from support import HERMES, PYTHON, SCAR, Chat, Machine

OFFLINE = {
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "model_catalog": {"enabled": False},
    "telemetry": {"shared_metrics": {"enabled": False, "send": False, "offer_version": 2}},
    "auxiliary": {"title_generation": {"enabled": False}},
    "updates": {"check": False},
}
# Nothing but a test's own turns may reach the scripted model.
SCRIPTED = {
    "approvals": {"mode": "manual", "timeout": 600},
    "compression": {"enabled": False},
    "curator": {"enabled": False},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
    "tools": {"tool_search": {"enabled": "off"}},
}


def report_outside_connections(machine):
    if (log := Path(machine.env["FENCE_LOG"])).exists():
        warnings.warn(f"Hermes was kept from reaching {sorted(set(log.read_text().split()))}", stacklevel=1)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A machine on which the shim was installed as a person would. Tests get copies of the result."""
    machine = Machine(tmp_path_factory.mktemp("install"))
    machine.configure(**OFFLINE)
    defaults = "from hermes_cli.config import DEFAULT_CONFIG as c; print(c['_config_version'])"
    machine.configure(_config_version=int(machine.run(PYTHON, "-c", defaults)), **SCRIPTED)
    try:
        machine.run(*SCAR, "setup", "--host", "hermes")
    finally:
        machine.run(*SCAR, "stop")
    yield machine
    report_outside_connections(machine)


@pytest.fixture(scope="session")
def chat_flags(installed):
    classic = ["--cli"] if "--cli" in installed.run(HERMES, "chat", "--help") else []
    return [*classic, "-t", "terminal,file,memory,skills,code_execution,delegation,scar"]


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture
def machine(installed, model, tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("m"))
    shutil.copytree(installed.home / "plugins", machine.home / "plugins")
    shutil.copy(installed.home / "config.yaml", machine.home)
    machine.configure(
        model={"default": "scripted", "provider": "custom", "base_url": model.url, "context_length": 64000}
    )
    try:
        machine.start_daemon()
        yield machine
    finally:
        machine.stop_daemon()
    report_outside_connections(machine)


@pytest.fixture
def scarred(machine):
    machine.run(*SCAR, "deny", "rm -rf foo")


@pytest.fixture
def new_chat(machine, model, chat_flags):
    """Opens a chat, after closing the one before it."""
    chats = []

    def open_chat(*flags):
        if chats:
            chats.pop().close()
        chats.append(Chat(machine, model, [*chat_flags, *flags]))
        return chats[0]

    yield open_chat
    for chat in chats:
        print(chat.transcript())  # pytest shows it when the test fails
        chat.close()


@pytest.fixture
def new_tui(machine, model):
    package = Path(machine.run(PYTHON, "-c", "import hermes_cli; print(hermes_cli.__path__[0])").strip())
    if not (package / "tui_dist/entry.js").exists():
        pytest.skip("this Hermes comes with no built TUI")
    machine.env |= {"HERMES_NODE": SCAR[0], "HERMES_SKIP_NODE_BOOTSTRAP": "1"}
    opened = []

    def open_tui():
        opened.append(Chat(machine, model, ["--tui", "-t", "terminal,scar"], rows=60))
        return opened[0]

    yield open_tui
    for tui in opened:
        print(tui.transcript())
        tui.close()


@pytest.fixture
def open_gateway(machine, model):
    gateways = []

    def start():
        gateways.append(Gateway(machine, model))
        return gateways[0]

    yield start
    for gateway in gateways:
        print(gateway.transcript())
        gateway.close()
