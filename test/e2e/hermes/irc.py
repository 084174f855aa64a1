"""`hermes gateway run`, and an IRC server on loopback through which people talk to it."""

import re
import socket
import subprocess
import threading
import time

from support import HERMES, PATIENCE

BOT, PERSON, GUEST, GROUP = "hermes", "zoe", "max", "#team"


class Gateway:
    def __init__(self, machine, model):
        self.model = model
        self.heard = []
        self.log = machine.root / "gateway.log"
        self.server = socket.create_server(("127.0.0.1", 0))
        self.link = None
        self.speaker, self.place = PERSON, BOT
        irc = {
            "IRC_SERVER": "127.0.0.1",
            "IRC_PORT": str(self.server.getsockname()[1]),
            "IRC_USE_TLS": "false",
            "IRC_NICKNAME": BOT,
            "IRC_CHANNEL": GROUP,
            "IRC_HOME_CHANNEL": PERSON,
            "IRC_ALLOWED_USERS": f"{PERSON},{GUEST}",
        }
        machine.configure(
            platform_toolsets={
                "irc": ["terminal", "file", "code_execution", "cronjob", "delegation", "memory", "scar"]
            },
            terminal={"cwd": str(machine.project)},
        )
        with self.log.open("w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            command = [HERMES, "gateway", "run", "-q"]
            self.process = subprocess.Popen(command, env=machine.env | irc, cwd=machine.project, **streams)
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        link, _ = self.server.accept()
        for line in link.makefile(encoding="utf-8"):
            if line.startswith("USER "):
                link.sendall(f":server 001 {BOT} :Welcome\r\n".encode())
            elif line.startswith("JOIN "):
                self.link = link
            elif line.startswith("PRIVMSG "):
                self.heard.append(line.partition(" :")[2].strip())

    def transcript(self):
        return "\n".join(self.heard)

    def wait(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            in_time = self.process.poll() is None and time.monotonic() < deadline
            assert in_time, f"gave up waiting for {what}:\n{self.transcript()}\n{self.log.read_text()}"
            time.sleep(0.05)
        return found

    def switch_to(self, speaker, place=BOT):
        """The next lines are this person's, in their direct chat or in the group."""
        self.speaker, self.place = speaker, place

    def say(self, text, expected):
        """Returns the first match of the expected pattern in what the bot says next."""
        self.wait("the gateway to join", lambda: self.link)
        start = len(self.heard)
        line = text if self.place == BOT else f"{BOT}: {text}"
        self.link.sendall(f":{self.speaker}!{self.speaker}@localhost PRIVMSG {self.place} :{line}\r\n".encode())
        found = self.wait(expected, lambda: re.search(expected, "\n".join(self.heard[start:])))
        # A message that arrives while the turn is still being closed would interrupt it.
        time.sleep(1)
        return found[0]

    def call(self, tool, answer=None, **arguments):
        """Returns what the model was told. `answer` is what the person types on the card."""
        call_id = self.model.queue(tool, arguments)
        finished = f"Finished {call_id}"
        if answer:
            self.say("go on", "/deny")
        self.say(answer or "go on", finished)
        return self.model.results[call_id]

    def close(self):
        self.process.kill()
        self.process.wait()
        self.server.close()
