"""A hidden file, in a real Hermes."""

from support import SCAR

VALUE = "plantedXq7Lm2Vb9"
MASK = "<hidden by scar: SHOP>"


def test_no_result_holds_a_hidden_value(machine, model, new_chat):
    folder = machine.folder("shop")
    (folder / "keys.toml").write_text(f'SHOP = "{VALUE}"\n')
    (folder / "copy.txt").write_text(f"{VALUE}\n")
    (folder / "show.sh").write_text("cat shop/keys.toml\nexit 3\n")
    machine.run(*SCAR, "hide", str(folder / "keys.toml"))
    chat = new_chat("--yolo")

    assert "BLOCKED by scar" in chat.call("read_file", path="shop/keys.toml")
    assert MASK in chat.call("read_file", path="shop/copy.txt")
    assert MASK in chat.call("search_files", pattern="SHOP", path="shop")
    assert MASK in chat.call("terminal", command="grep -r SHOP shop")
    failed = chat.call("terminal", command="sh shop/show.sh")
    assert MASK in failed
    assert '"exit_code": 3' in failed
    assert MASK in chat.call("terminal", command='yes "$(cat shop/copy.txt)" | head -n 20000')
    assert [result for result in model.results.values() if "planted" in result or "Lm2Vb9" in result] == []
