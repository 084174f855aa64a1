"""A scratch machine with a real Hermes and a real daemon, and a terminal in which to chat."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pexpect
import pyte
import yaml

HERE = Path(__file__).resolve().parent
REPO = HERE.parents[2]
VENV = Path(os.environ["HERMES_VENV"]).absolute()
HERMES, PYTHON = str(VENV / "bin/hermes"), str(VENV / "bin/python")
SCAR = [shutil.which("node"), str(REPO / "dist/daemon/cli/main.js")]
PATIENCE = int(os.environ.get("HERMES_PATIENCE", "240"))
ROWS, COLUMNS = 24, 100


class Machine:
    def __init__(self, root):
        self.root = root
        self.home = root / "hermes"
        self.project = root / "project"
        self.daemon = None
        self.env = {
            "PATH": f"{root}/bin:{os.defpath}",
            "HOME": str(root / "user"),
            "HERMES_HOME": str(self.home),
            "SCAR_SOCKET": str(root / "run/s.sock"),
            "SCAR_CONFIG": str(root / "scar.json"),
            "TMPDIR": str(root / "tmp"),
            "TZ": "IST-5:30",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(HERE / "fence"),
            "FENCE_LOG": str(root / "outside.log"),
        }
        for folder in ("bin", "user", "tmp", "project", "hermes/locales", "hermes/memories"):
            (root / folder).mkdir(parents=True)
        # With no service manager that answers, scar leaves the real one alone.
        for manager in ("systemctl", "launchctl"):
            self.stub(manager, status=1)
        shutil.copy(HERE / "labels.yaml", self.home / "locales/en.yaml")
        # Hermes runs commands in a login shell, whose system profile may set PATH afresh.
        (root / "user/.profile").write_text(f"PATH={root}/bin:$PATH\n")
        self.keep_offline(self.home)

    def keep_offline(self, home):
        """The update check and two model lists have no switch, but a fresh cache stops each of them."""
        (home / "cache").mkdir(exist_ok=True)
        caches = {
            ".update_check": {"ts": time.time(), "behind": 0, "rev": None, "ver": os.environ["HERMES_VERSION"]},
            "models_dev_cache.json": {"none": {"models": {}}},
            "cache/openrouter_model_metadata.json": {"none": {}},
        }
        for name, content in caches.items():
            (home / name).write_text(json.dumps(content))

    def run(self, *command, check=True, errors=False):
        """Returns the standard output, or the standard error."""
        options = {"env": self.env, "cwd": self.project, "stdin": subprocess.DEVNULL, "timeout": PATIENCE}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stderr if errors else done.stdout

    def configure(self, **sections):
        path = self.home / "config.yaml"
        path.write_text(yaml.safe_dump((yaml.safe_load(path.read_text()) if path.exists() else {}) | sections))

    def settings(self, **values):
        Path(self.env["SCAR_CONFIG"]).write_text(json.dumps(values))

    def stub(self, name, status=0):
        """A program that only writes its arguments to the file that is returned."""
        program, log = self.root / "bin" / name, self.root / f"{name}.log"
        program.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexit {status}\n')
        program.chmod(0o755)
        return log

    def hermes_has(self, module):
        return self.run(PYTHON, "-c", f"import importlib.util as u; print(u.find_spec({module!r}))").strip() != "None"

    def start_daemon(self):
        self.daemon = subprocess.Popen([*SCAR, "serve"], env=self.env, cwd=self.project)
        deadline = time.monotonic() + PATIENCE
        while not os.path.exists(self.env["SCAR_SOCKET"]):
            assert self.daemon.poll() is None and time.monotonic() < deadline, "the daemon did not start"
            time.sleep(0.05)

    def stop_daemon(self):
        if self.daemon:
            self.daemon.terminate()
            self.daemon.wait(PATIENCE)
        # `scar setup` puts a daemon of its own in that one's place.
        if os.path.exists(self.env["SCAR_SOCKET"]):
            self.run(*SCAR, "stop")

    def folder(self, name):
        """Something for an rm to aim at."""
        (self.project / name).mkdir()
        return self.project / name

    def cache(self):
        """A folder that proves to be a cache."""
        (self.project / "package.json").write_text("{}")
        return self.folder("node_modules")

    def ledger(self):
        path = self.home / "plugin-data/scar/ledger.json"
        return json.loads(path.read_text()) if path.exists() else {"scars": []}

    def scars(self):
        return self.ledger()["scars"]

    def decisions(self):
        return [row["choice"] for row in json.loads(self.run(*SCAR, "approvals", "recent", "--json"))["rows"]]


class Chat:
    """`hermes chat` in a pseudo-terminal, read through a terminal emulator: what a person would see."""

    def __init__(self, machine, model, flags, rows=ROWS):
        self.model = model
        self.screen = pyte.HistoryScreen(COLUMNS, rows, history=10_000)
        self.stream = pyte.Stream(self.screen)
        self.child = pexpect.spawn(
            HERMES, ["chat", *flags], env=machine.env, cwd=machine.project, encoding="utf-8", dimensions=(rows, COLUMNS)
        )
        self.screen.write_process_input = self.child.send

    def visible(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def transcript(self):
        gone = ("".join(row[x].data for x in range(COLUMNS)).rstrip() for row in self.screen.history.top)
        return "\n".join([*gone, self.visible()])

    def wait(self, what, condition):
        deadline, ended = time.monotonic() + PATIENCE, False
        while not (found := condition()):
            assert not ended and time.monotonic() < deadline, f"gave up waiting for {what}:\n{self.transcript()}"
            try:
                while True:
                    # pyte drops the rest of a line after an emoji's variation selector.
                    self.stream.feed(self.child.read_nonblocking(65536, timeout=0.05).replace("\ufe0f", ""))
            except pexpect.TIMEOUT:
                pass
            except pexpect.EOF:
                ended = True
        return found

    def wait_for_prompt(self):
        self.wait("the prompt", lambda: re.search(r"^❯( [^\n]*)?\n─", self.visible(), re.M))

    def type(self, line):
        self.wait_for_prompt()
        self.child.send(line)
        # An Enter that arrives together with the text counts as part of a paste.
        self.wait("the typed line", lambda: re.search(rf"^❯ {re.escape(line)}$", self.visible(), re.M))
        self.child.send("\r")

    def slash(self, line, expected):
        """Types a command, and returns the first line after it that holds the expected words."""
        self.type(line)
        pattern = re.compile(rf"{re.escape(line)}\n(?:.*\n)*?(.*{re.escape(expected)}.*)")
        return self.wait(expected, lambda: pattern.search(self.transcript()))[1]

    def start(self, tool, **arguments):
        self.call_id = self.model.queue(tool, arguments)
        self.type("go on")

    def has_card(self):
        return re.search(r"│.* \d\. Deny .*╰─+╯", self.visible(), re.S)

    def card(self):
        """The open card's text, in one line."""
        self.wait("a card", lambda: self.has_card() or self.call_id in self.model.results)
        assert self.has_card(), f"no card was shown; the result was {self.model.results[self.call_id]}"
        return " ".join(" ".join(re.findall(r"^│(.*)│$", self.visible(), re.M)).split())

    def press(self, label):
        self.child.send(re.search(rf"(\d)\. {label}", self.card())[1])
        self.wait("the card to close", lambda: not self.has_card())

    def result(self):
        """What the model was told. A card that nobody expected fails the test."""
        self.wait("the turn to end", lambda: self.has_card() or f"Finished {self.call_id}" in self.transcript())
        assert not self.has_card(), f"a card was shown:\n{self.visible()}"
        return self.model.results[self.call_id]

    def shown(self):
        """The transcript without spaces and line breaks, which fall in the middle of words."""
        return "".join(self.transcript().split())

    def call(self, tool, press=None, **arguments):
        self.start(tool, **arguments)
        if press:
            self.press(press)
        return self.result()

    def close(self):
        # The TUI has processes of its own, in the group that pexpect made for it.
        os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        self.child.close()
