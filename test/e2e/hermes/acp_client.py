"""`hermes acp`, and an editor whose person denies every request for permission."""

import json
import subprocess
import threading

from support import HERMES, PATIENCE


class Editor:
    def __init__(self, machine):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([HERMES, "acp"], env=machine.env, cwd=machine.project, **pipes)
        self.watchdog = threading.Timer(PATIENCE, self.process.kill)
        self.watchdog.start()
        self.shown = ""
        self.requests = 0

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def ask(self, method, **params):
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        for message in map(json.loads, self.process.stdout):
            if "method" not in message:
                return message["result"]
            self.take(message)
        raise AssertionError(f"Hermes ended before it answered {method}")

    def take(self, message):
        params = message["params"]
        if message["method"] == "session/request_permission":
            deny = next(option for option in params["options"] if option["kind"] == "reject_once")
            self.send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": deny["optionId"]}})
        elif params.get("update", {}).get("sessionUpdate") == "agent_message_chunk":
            self.shown += params["update"]["content"]["text"]

    def close(self):
        self.watchdog.cancel()
        self.process.kill()
        self.process.wait()
