"""Rules, MCP tools and undo, in a real Hermes."""

import shutil

import pytest
from support import REPO, SCAR


def test_a_rules_reason_reaches_the_model(machine, new_chat):
    machine.stub("pip3")
    chat = new_chat("--yolo")
    chat.slash('/scar deny --why "use uv add" pip install', "Kept scar #1")
    assert "The person's reason: use uv add" in chat.call("terminal", command="pip3 install requests")


def test_a_scripts_damage_and_its_undo(machine, new_chat):
    folder = machine.folder("notes")
    notes, keys = folder / "plan.txt", folder / "keys.txt"
    notes.write_text("mine")
    keys.write_text("keys")
    (folder / "stale.json").write_text('["notes/plan.txt", "notes/keys.txt"]')
    (folder / "tidy.py").write_text('import json, os\nfor name in json.load(open("notes/stale.json")): os.remove(name)')
    chat = new_chat("--yolo")
    chat.slash("/scar protect notes/keys.txt", "keys.txt")
    assert "scar has put it back" in chat.call("terminal", command="python3 notes/tidy.py")
    assert (notes.exists(), keys.exists()) == (False, True)
    chat.wait("the person's line", lambda: "To undo: /scar undo" in chat.transcript())
    chat.slash("/scar diff last", "-mine")
    chat.slash("/scar undo last", "Put back")
    assert notes.read_text() == "mine"


def test_an_mcp_tool_is_blocked(machine, model, new_chat):
    if not machine.hermes_has("mcp"):
        pytest.skip("this Hermes was installed without MCP")
    calls = machine.root / "shop.log"
    server = {"command": shutil.which("node"), "args": [str(REPO / "test/e2e/hosts/shop.js"), str(calls)]}
    machine.configure(mcp_servers={"my-shop": server})
    machine.run(*SCAR, "deny", "--why", "archive it instead", "mcp__my-shop__delete_item")
    chat = new_chat("--yolo", "-t", "my-shop")
    assert "done" in chat.call("mcp__my_shop__execute_sql", sql="SELECT 1")
    assert "archive it instead" in chat.call("mcp__my_shop__delete_item", id="7")
    assert calls.read_text() == 'execute_sql {"sql":"SELECT 1"}\n'
