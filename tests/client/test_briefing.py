"""The hand-off, through the real clients: what the next session's model and its user are told."""

import json

from mock_api import Text, bash
from other_clients import Codex
from rig import Terminal, World


def turn(terminal, prompt, *script):
    terminal.world.api.script(*script)
    terminal.send(prompt)
    terminal.world.wait_saved(script[-1].text)


def briefing(api):
    """wrapup's context in the latest request."""
    text = json.dumps(api.calls[-1], ensure_ascii=False)
    return text[text.rindex("wrapup session token"):].split("offer /wrapup")[0][:3500]


def work_in_progress(world):
    world.allow("Bash")
    terminal = Terminal(world)
    turn(terminal, "Move the orders table to Postgres, and keep the old ids",
         bash("echo 1 > orders.sql"), Text("The table is moved. Shall I add the foreign keys?"))
    return terminal


def test_a_second_terminal_is_told_of_the_first_and_of_a_commit_by_hand():
    with World() as world:
        first = work_in_progress(world)

        second = Terminal(world)
        second.wait("wrapup: picking up")
        turn(second, "What is the other window doing?", Text("It moves the orders."))
        told = briefing(world.api)
        for text in ("still open", "keep the old ids", "foreign keys?", "now: orders.sql"):
            assert text in told, told
        assert not world.logs()
        second.exit()
        first.exit()

        world.run("sh", "-c", "git add . && git commit -qm 'Move the orders by hand'")
        turn(Terminal(world), "Where were we?", Text("At the keys."))
        told = briefing(world.api)
        assert "1 commit since then" in told and "Move the orders by hand" in told, told
        assert "clean now" in told and "still open" not in told, told


def test_codex_is_briefed_while_claude_is_still_open():
    with World() as world:
        claude = work_in_progress(world)

        codex = Codex(world)
        codex.api.script(Text("Adding the keys."))
        codex.ask("Carry on")

        told = briefing(codex.api)
        for text in ("still open in another `claude`", "keep the old ids", "orders.sql"):
            assert text in told, told
        turn(claude, "Not yet", Text("Leaving the keys."))
        claude.exit()
        (log,) = (path.read_text() for path in world.logs() if "Not yet" in path.read_text())
        assert "keep the old ids" in log and not world.checkpoints(), log
