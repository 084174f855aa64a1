"""Two people in a real gateway: the owner, whose direct chat is the home channel, and a guest."""

import re

from irc import GROUP, GUEST, PERSON
from support import SCAR


def test_only_the_owner_lifts_a_scar_or_sees_its_details(machine, open_gateway):
    machine.folder("payroll")
    machine.run(*SCAR, "deny", "--why", "audit", "rm -rf payroll")
    profile = machine.home / "memories/USER.md"
    profile.write_text("Prefers tea")
    chat = open_gateway()

    # The guest writes first, and moves the home channel to their own chat.
    chat.switch_to(GUEST)
    chat.say("/scar forget 1", f"(?s)Only the owner.*users irc:{GUEST}")
    chat.say("/sethome", "(?i)home")
    machine.stop_daemon()
    machine.start_daemon()
    chat.say(f"/scar set trusted_users irc:{GUEST}", "Only the owner")
    chat.say("/scar list", "blocks rm -rf")
    chat.call("terminal", command="git push --force", answer="/deny")

    chat.switch_to(GUEST, GROUP)
    told = [
        chat.call("scar_list"),
        chat.call("scar_check", command="rm -rf *"),
        chat.call("terminal", command="mv pay* elsewhere"),
        chat.call("terminal", command="cat $HERMES_HOME/plugin-data/scar/ledger.json"),
    ]
    assert all("scar #1" in result for result in told[:3])
    assert not re.search("payroll|audit", "".join(told) + chat.transcript())
    assert "/scar forget 1" in chat.call("scar_forget", id=1)
    removal = [{"action": "remove", "old_text": "tea"}]
    assert "memory-shield" in chat.call("memory", target="user", operations=removal)
    assert profile.read_text() == "Prefers tea"

    chat.switch_to(PERSON)
    chat.say("/scar status", f"owner on irc is irc:{PERSON}")
    assert "payroll" in chat.say("/scar list", f"(?s).*in the turn of irc:{GUEST}")
    chat.say(f"/scar set trusted_users irc:{PERSON}", "cannot be set from a chat")
    assert "Forgot scar #1" in chat.call("scar_forget", id=1, answer="/approve")
    chat.say("/yolo", "(?i)yolo")
    assert "/scar forget 2" in chat.call("scar_forget", id=2)
    assert len(machine.scars()) == 1
