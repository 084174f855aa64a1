"""Times a whole pre_tool_call through the shim. Usage: npm run bench [-- COMMAND_FILE] [--calls N] [--reach classic]

Commands are only ever passed as text. Each figure is a ratio between measurements of the same run.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "test" / "support"))
from plugin_host import PluginHost  # noqa: E402

NODE = shutil.which("node")
FULL_LEDGER = 200
OTHER_HOOK_RUNS = 40
SCRIPT = 'cd "$HOME/app" && grep -rn "to do" src/*.py | sort > notes.txt; if [ -f a ]; then cp a b; fi\n'


def own_commands():
    lines = [line for path in sorted(ROOT.glob("test/cases/*.jsonl")) for line in path.read_text().splitlines()]
    return [case["command"] for case in map(json.loads, lines) if "command" in case]


def fill_ledger(home):
    """A scar in every family, behind enough others that each call is compared with a full ledger."""
    listing = "import('./dist/daemon/engine/shapes/families.js').then((m) => console.log(JSON.stringify(m.FAMILIES)))"
    families = json.loads(subprocess.check_output([NODE, "-e", listing], cwd=ROOT))
    real = [["force", "recursive", "rm"], *([family["id"]] for family in families if family["id"] != "rm")]
    token_sets = [[f"filler-{n}", "rm"] for n in range(FULL_LEDGER - len(real))] + real
    row = {"decision": "deny", "recorded_at": "2026-01-01T00:00:00+00:00", "tool": "terminal", "arg_keys": ["command"]}
    scars = [{"id": n, **row, "danger_tokens": each, "preview": "x"} for n, each in enumerate(token_sets, 1)]
    path = home / "plugin-data" / "scar" / "ledger.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"scar_ledger_version": 3, "scars": scars}))


def timed(work, *args):
    start = time.perf_counter()
    work(*args)
    return (time.perf_counter() - start) * 1000


def megabytes(process):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)])) * 1024 / 1e6


def other_hook(command):
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    program = [NODE, str(ROOT / "node_modules" / ".bin" / "cc-safety-net"), "hook", "--claude-code"]
    text = json.dumps(event | {"cwd": os.environ["TERMINAL_CWD"]})
    return subprocess.run(
        program, input=text, text=True, capture_output=True, check=True, cwd=os.environ["HOME"]
    ).stdout


def measure(daemon, commands, calls):
    host = PluginHost()

    def hook(command):
        return host.hooks["pre_tool_call"](tool_name="terminal", args={"command": command}, session_id="bench")

    def ping():
        host.shim.transport.Daemon(os.environ["HERMES_HOME"]).ping()

    idle = megabytes(daemon)
    assert "scar #" in hook("rm -rf out")["message"] and hook("ls") is None, "the daemon gives no real verdicts"
    assert "deny" in other_hook("git reset --hard"), "cc-safety-net gives no real verdicts"
    hooks, pings, others, memory = [], [], [], {}
    for number, command in enumerate(itertools.islice(itertools.cycle(commands), calls), 1):
        hooks.append(timed(hook, command))
        if number % 10 == 0:
            pings.append(timed(ping))
        if number % max(calls // OTHER_HOOK_RUNS, 1) == 0:
            others.append(timed(other_hook, command))
        if number % max(calls // 10, 1) == 0:
            memory[number] = megabytes(daemon)

    def long_call(characters):
        command = (SCRIPT * (characters // len(SCRIPT))).ljust(characters)
        assert hook(command) is None, "a long command was refused"
        return timed(hook, command)

    short, long = map(
        statistics.median, zip(*((long_call(20_000), long_call(200_000)) for _ in range(15)), strict=True)
    )
    median, ping_median, other = map(statistics.median, (hooks, pings, others))
    print(f"{calls} calls over {len(commands)} commands, {FULL_LEDGER} scars")
    print(f"pre_tool_call     median {median:.3f} ms, 99th percentile {statistics.quantiles(hooks, n=100)[98]:.3f} ms")
    print(f"cc-safety-net     median {other:.1f} ms: scar is {other / median:.0f} times faster")
    print(f"ping              median {ping_median:.3f} ms: a call costs {median / ping_median:.1f} pings")
    print(f"200,000 : 20,000  {long:.1f} ms : {short:.1f} ms = {long / short:.1f} times")
    print(f"resident MB       idle {idle:.0f}; " + "; ".join(f"{mb:.0f} at {n}" for n, mb in memory.items()))
    print(f"                  {megabytes(daemon):.0f} after the long commands")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="one command a line; default: the project's cases")
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--reach", choices=["classic", "deep"], default="deep")
    options = parser.parse_args()
    commands = options.file.read_text().splitlines() if options.file else own_commands()
    with tempfile.TemporaryDirectory(prefix="scar-") as scratch:
        user, path = Path(scratch), os.environ["PATH"]
        (user / "project").mkdir()
        (user / "config.json").write_text(json.dumps({"reach": options.reach}))
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, HERMES_HOME=f"{user}/.hermes", TERMINAL_CWD=f"{user}/project")
        os.environ.update(SCAR_SOCKET=f"{user}/scar.sock", SCAR_CONFIG=f"{user}/config.json", HERMES_INTERACTIVE="1")
        fill_ledger(user / ".hermes")
        daemon = subprocess.Popen([NODE, ROOT / "dist/daemon/cli/main.js", "serve", "--log-file", user / "scar.log"])
        try:
            while not (user / "scar.sock").exists() and daemon.poll() is None:
                time.sleep(0.05)
            measure(daemon, commands, options.calls)
        finally:
            daemon.terminate()
            daemon.wait()


main()
