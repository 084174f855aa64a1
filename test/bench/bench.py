"""Times both hooks of a call through the shim. Usage: npm run bench [-- FILE] [--calls N] [--reach classic] [--journal]

Commands are only ever passed as text. Each figure is a ratio between measurements of the same run.
"""

import argparse
import contextlib
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chats
import journal

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "test" / "support"))
from plugin_host import PluginHost  # noqa: E402

NODE = shutil.which("node")
SCAR = [NODE, str(ROOT / "dist/daemon/cli/main.js")]
FULL_LEDGER = 200
PROCESS_RUNS = 40
LONG_CALLS = 8
DELETIONS = 9
FILE = os.urandom(10_000)
SCRIPT = 'cd "$HOME/app" && grep -rn "to do" src/*.py | sort > notes.txt; if [ -f a ]; then cp a b; fi\n'


def own_commands():
    lines = [line for path in sorted(ROOT.glob("test/cases/*.jsonl")) for line in path.read_text().splitlines()]
    return [case["command"] for case in map(json.loads, lines) if "command" in case]


def fill_ledger(home):
    """A scar in every family, behind enough others that each call is compared with a full ledger."""
    listing = "import('./dist/daemon/engine/shapes/families.js').then((m) => console.log(JSON.stringify(m.FAMILIES)))"
    families = json.loads(subprocess.check_output([NODE, "-e", listing], cwd=ROOT))
    real = [[family["id"]] for family in families if family["id"] != "rm"]
    token_sets = [[f"filler-{n}", "rm"] for n in range(FULL_LEDGER - len(real) - 1)] + real
    row = {"decision": "deny", "recorded_at": "2026-01-01T00:00:00+00:00", "tool": "terminal", "arg_keys": ["command"]}
    scars = [{"id": n, **row, "danger_tokens": each, "preview": "x"} for n, each in enumerate(token_sets, 1)]
    path = home / "plugin-data" / "scar" / "ledger.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"scar_ledger_version": 3, "scars": scars}))


def timed(work, *args, **kwargs):
    """The milliseconds that the work took, and its result."""
    start = time.perf_counter()
    result = work(*args, **kwargs)
    return (time.perf_counter() - start) * 1000, result


def run(*command, text=None):
    return subprocess.run(
        command, input=text, text=True, capture_output=True, check=True, cwd=os.environ["HOME"]
    ).stdout


def claude_event(name, command):
    event = {"hook_event_name": name, "tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps(event | {"cwd": os.environ["HOME"], "session_id": "bench", "tool_use_id": "call"})


def other_hook(command):
    program = str(ROOT / "node_modules" / ".bin" / "cc-safety-net")
    return run(NODE, program, "hook", "--claude-code", text=claude_event("PreToolUse", command))


def install_hook(user):
    """Claude Code's hook, as setup writes it. Setup itself would need Claude Code, and would restart the daemon."""
    script = """
        const { CLAUDE_PLUGIN } = await import('./dist/daemon/hosts/claude/plugin.js');
        const { installerFor } = await import('./dist/daemon/hosts/hooked/installer.js');
        const { install } = installerFor({ ...CLAUDE_PLUGIN, commands: undefined });
        for (const step of install({ home: process.env.HERMES_HOME, isHomeNamed: true })) step.run();
    """
    subprocess.run([NODE, "--input-type=module", "-e", script], cwd=ROOT, check=True)
    return next(user.glob("**/scar-hook.sh"))


def journal_folder():
    script = "import('./dist/daemon/common/locations.js').then((m) => console.log(m.locations.journal))"
    return Path(subprocess.check_output([NODE, "-e", script], cwd=ROOT, text=True).strip())


def count_messages(transport):
    """The counter goes up with each message that the shim sends."""
    sent, send = Counter(), transport.Daemon.call

    def counted(daemon, method, *args, **kwargs):
        sent[method] += 1
        return send(daemon, method, *args, **kwargs)

    transport.Daemon.call = counted
    return sent


class Bench:
    def __init__(self, daemon, root):
        self.daemon, self.root = daemon, root
        self.host = PluginHost()
        self.sent = count_messages(self.host.shim.transport)
        self.launcher = install_hook(root.parent)
        self.effects_ms = 0
        self.store = journal_folder()

    def installed_hook(self, command, event="PreToolUse"):
        return run("sh", self.launcher, text=claude_event(event, command))

    def megabytes(self):
        return int(run("ps", "-o", "rss=", "-p", str(self.daemon.pid))) * 1024 / 1e6

    def call(self, call, chat="bench"):
        """The milliseconds spent in the hooks, and the directive."""
        event = {"tool_name": "terminal", "args": {"command": call["command"]}, "tool_call_id": uuid.uuid4().hex}
        event |= {"session_id": chat, "task_id": chat, "turn_id": chat}
        before, directive = timed(self.host.hooks["pre_tool_call"], **event)
        if directive:
            return before, directive
        self.effects_ms, _ = timed(chats.repeat_effects, call, self.root)
        result = json.dumps({"output": "", "exit_code": call.get("status", 0), "error": None})
        after, _ = timed(self.host.hooks["post_tool_call"], result=result, status="ok", **event)
        return before + after, None

    def long_call(self, characters):
        spent, directive = self.call({"command": (SCRIPT * (characters // len(SCRIPT))).ljust(characters)})
        is_late = directive is not None and "checked in time" in directive["message"]
        assert directive is None or is_late, f"a long command was refused: {directive}"
        if is_late:
            print(f"  a call of {characters} characters was stopped as late, after {spent:.0f} ms")
        return spent

    def ordinary_calls(self, recorded, count):
        hooks, others, before, after, memory = [], [], [], [], []
        by_messages = {1: [], 2: []}
        for number, (chat, call) in enumerate(itertools.islice(chats.play(recorded, self.root), count), 1):
            self.sent.clear()
            hooks.append(self.call(call, chat)[0])
            by_messages[1 + self.sent["post_tool_call"]].append(hooks[-1])
            if number % max(count // PROCESS_RUNS, 1) == 0:
                others.append(timed(other_hook, call["command"])[0])
                before.append(timed(self.installed_hook, call["command"])[0])
                after.append(timed(self.installed_hook, call["command"], "PostToolUse")[0])
            if number % max(count // 5, 1) == 0:
                memory.append(f"{self.megabytes():.0f} at {number}")
        median, other = statistics.median(hooks), statistics.median(others)
        slow = statistics.quantiles(hooks, n=100)[98]
        print(f"both hooks        median {median:.3f} ms, 99th percentile {slow:.2f} ms = {slow / median:.1f} times")
        print(f"cc-safety-net     median {other:.1f} ms: scar is {other / median:.0f} times faster")
        for messages, times in by_messages.items():
            if times:
                share, median = len(times) / count, statistics.median(times)
                print(
                    f"{messages}-message calls   {share:.0%}, median {median:.3f} ms: {other / median:.0f} times faster"
                )
        first, second = statistics.median(before), statistics.median(after)
        print(f"installed hook    median {first:.1f} ms, {other / first:.1f} times faster than cc-safety-net")
        print(f"and the one after median {second:.1f} ms: the two are {other / (first + second):.1f} times faster")
        print(f"resident MB       {'; '.join(memory)}")

    def long_calls(self):
        pairs = [(self.long_call(20_000), self.long_call(200_000)) for _ in range(9)]
        short, long = map(statistics.median, zip(*pairs, strict=True))
        print(f"200,000 : 20,000  {long:.0f} ms : {short:.0f} ms = {long / short:.1f} times")
        meanwhile, peak = [], 0
        with ThreadPoolExecutor(LONG_CALLS) as pool:
            running = [pool.submit(self.long_call, 200_000) for _ in range(LONG_CALLS)]
            while not all(each.done() for each in running):
                meanwhile.append(self.call({"command": "git status"})[0])
                peak = max(peak, self.megabytes())
        last = max(each.result() for each in running)
        print(f"{LONG_CALLS} long at once    the last took {last:.0f} ms; resident MB at most {peak:.0f}")
        print(f"a short meanwhile median {statistics.median(meanwhile):.1f} ms, at most {max(meanwhile):.1f} ms")

    def deletion(self, files):
        """The milliseconds in the hooks, and those that removing the files takes."""
        folder = self.root / "testbed" / "data"
        folder.mkdir(parents=True)
        for number in range(files):
            (folder / str(number)).write_bytes(FILE)
        spent, directive = self.call({"command": "rm -r data", "gone": [str(folder)]}, uuid.uuid4().hex)
        assert directive is None, directive
        return spent, self.effects_ms

    def deletions(self):
        shutil.rmtree(self.root)
        for files in (1, 500, 5000):
            rounds = [(*self.deletion(files), self.megabytes()) for _ in range(DELETIONS)]
            hooks, removing, memory = zip(*rounds, strict=True)
            spent, bare = statistics.median(hooks), statistics.median(removing)
            assert json.loads(run(*SCAR, "undo", "--json"))["copies"][0]["files"] == files, "no copy"
            print(
                f"deleting {files:<8} {spent:.0f} ms in the hooks = {spent / bare:.1f} times the deletion itself",
                end="",
            )
            print(f"; resident MB {memory[0]:.0f} at first, {memory[-1]:.0f} after {DELETIONS}")

    def measure(self, recorded, count, reach):
        print(f"idle              {self.megabytes():.0f} MB resident")
        self.host.commands["scar"]("deny rm -rf /srv/photos")
        assert "scar #" in self.call({"command": "rm -rf /srv/out"})[1]["message"], "the daemon gives no real verdicts"
        assert "deny" in other_hook("git reset --hard"), "cc-safety-net gives no real verdicts"
        assert "scar #" in self.installed_hook("rm -rf /srv/out"), "the installed hook gives no real verdicts"
        self.ordinary_calls(recorded, count)
        if reach == "deep":
            self.deletions()
        self.long_calls()


@contextlib.contextmanager
def bench_in(user, variables):
    """A daemon of its own, with an empty journal."""
    shutil.rmtree(journal_folder(), ignore_errors=True)
    daemon = subprocess.Popen([*SCAR, "serve", "--log-file", user / "scar.log"], env=os.environ | variables)
    try:
        while not (user / "scar.sock").exists() and daemon.poll() is None:
            time.sleep(0.05)
        yield Bench(daemon, user / "chat")
    finally:
        daemon.terminate()
        daemon.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="recorded chats, or one command a line; default: own cases")
    parser.add_argument("--calls", type=int, default=50_000)
    parser.add_argument("--reach", choices=["classic", "deep"], default="deep")
    parser.add_argument("--journal", action="store_true", help="time only the journal")
    options = parser.parse_args()
    recorded = chats.load(options.file) if options.file else chats.from_commands(own_commands())
    with tempfile.TemporaryDirectory(prefix="scar-") as scratch:
        user, path = Path(scratch).resolve(), os.environ["PATH"]
        root = user / "chat"
        (user / "config.json").write_text(json.dumps({"reach": options.reach}))
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(user), HERMES_HOME=f"{user}/.hermes", TERMINAL_CWD=f"{root}/testbed")
        os.environ.update(SCAR_SOCKET=f"{user}/scar.sock", SCAR_CONFIG=f"{user}/config.json", HERMES_INTERACTIVE="1")
        fill_ledger(user / ".hermes")
        if not options.journal:
            print(f"{options.calls} calls from {len(recorded)} chats, {FULL_LEDGER} scars")
            with bench_in(user, {}) as bench:
                bench.measure(recorded, options.calls, options.reach)
        if options.reach == "deep":
            journal.measure(user, lambda variables: bench_in(user, variables))


main()
