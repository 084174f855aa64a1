"""Times both hooks of a call that runs an unread program and changes one file, beside a shadow repository."""

import json
import os
import shutil
import statistics
import subprocess
import time
import uuid

SIZES = (500, 5000, 50_000)
FILES_A_FOLDER = 20
ROUNDS = 40
#: Longer than a tick of the disk's clock, as any real call is.
PAUSE = 0.03
IDENTITY = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "gc.auto=0"]


def git(*words, cwd):
    subprocess.run(["git", *IDENTITY, *words], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def file_in(project, number):
    folder = number // FILES_A_FOLDER
    return project / "src" / str(folder // 50) / str(folder) / f"{number}.txt"


def make_project(project, files):
    """A repository of files of 2 KB, no two alike, and a shadow repository beside it."""
    for number in range(files):
        file_in(project, number).parent.mkdir(parents=True, exist_ok=True)
        file_in(project, number).write_text(os.urandom(1000).hex())
    git("init", "-q", cwd=project)
    git("add", "-A", cwd=project)
    git("commit", "-qm", "first", cwd=project)
    shutil.copytree(project / ".git", f"{project}.shadow", copy_function=os.link)


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def snapshot(project):
    for words in (["add", "-A"], ["write-tree"]):
        git(f"--git-dir={project}.shadow", "--work-tree=.", *words, cwd=project)


class Chat:
    def __init__(self, bench, project):
        self.hooks, self.project, self.id = bench.host.hooks, project, uuid.uuid4().hex
        os.environ["TERMINAL_CWD"] = str(project)

    def call(self, command, changed=None):
        """The milliseconds in the hook before, and in the hook after."""
        event = {"tool_name": "terminal", "args": {"command": command}, "tool_call_id": uuid.uuid4().hex}
        event |= {"session_id": self.id, "task_id": self.id, "turn_id": self.id}
        before = milliseconds(lambda: self.hooks["pre_tool_call"](**event))
        if changed is not None:
            file_in(self.project, changed).write_text(os.urandom(1000).hex())
        time.sleep(PAUSE)
        result = json.dumps({"output": "", "exit_code": 0, "error": None})
        return before, milliseconds(lambda: self.hooks["post_tool_call"](result=result, status="ok", **event))


def kept_files(store):
    return sum(len(names) for _, _, names in os.walk(store / "contents"))


def measure_project(bench, project, files):
    """Returns the median of both hooks."""
    chat, start, kept = Chat(bench, project), time.perf_counter(), kept_files(bench.store)
    first, _ = chat.call("./tool")
    peak = bench.megabytes()
    while kept_files(bench.store) < kept + files:
        time.sleep(files / 100_000)
        peak = max(peak, bench.megabytes())
    seconds = time.perf_counter() - start
    hooks, reads, shadow = [], [], []
    for number in range(ROUNDS):
        hooks.append(sum(chat.call("./tool", changed=number)))
        reads.append(sum(chat.call("git status")))
        shadow.append(milliseconds(lambda: snapshot(project)))
    steps = bench.host.commands["scar"]("undo")
    assert file_in(project, ROUNDS - 1).name in steps, f"the journal has missed the change: {steps}"
    own, other = statistics.median(hooks), statistics.median(shadow)
    print(f"{files:>6} files      {own:.1f} ms; shadow repository {other:.0f} ms = {other / own:.1f} times", end="")
    print(f"; a call that reads {statistics.median(reads):.1f} ms")
    print(f"  first look      the call waited {first:.0f} ms, and all was kept after {seconds:.1f} s", end="")
    print(f"; resident MB at most {max(peak, bench.megabytes()):.0f}")
    return own


def measure(user, bench_with):
    """`bench_with` starts a daemon with some more variables."""
    projects = {files: user / f"project-{files}" for files in SIZES}
    for files, project in projects.items():
        make_project(project, files)
    for title, variables in (("with a watcher", {}), ("with no watcher", {"SCAR_NO_WATCHER": "1"})):
        print(f"the journal, {title}")
        with bench_with(variables) as bench:
            medians = [measure_project(bench, project, files) for files, project in projects.items()]
        print(f"  {SIZES[-1]} : {SIZES[0]}     {medians[-1] / medians[0]:.1f} times")
