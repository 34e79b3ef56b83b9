"""The real Codex CLI and Gemini CLI, through the same three hooks."""

import json
import re

from mock_api import Text, bash
from other_clients import Codex, Gemini
from rig import World


def is_briefed_from_claude_and_kept(kind, name):
    with World() as world:
        world.allow("Bash")
        world.api.script(bash("echo 1 > schema.sql"), Text("The schema is drafted."))
        world.run_print("Draft the schema for the orders table")

        client = kind(world)
        client.api.script(client.shell("echo 2 > index.sql"), Text("The index is added."))
        client.ask("Add an index on the customer column")

        assert client.api.saw("Draft the schema for the orders table")
        assert len(client.api.calls) == 2
        _, log = (path.read_text() for path in world.logs())
        for text in (f"client: {name}", "Add an index on the customer", "index.sql", "is added."):
            assert text in log, log
        assert log.count("### ") == 1 and "Draft the schema" not in log, log
        assert not world.checkpoints()
        assert json.loads(world.wrapup("doctor", "--json"))["healthy"]


def is_recovered_after_a_kill(kind):
    with World(install=False) as world:
        client = kind(world)
        client.api.script(client.shell("echo 1 > half.sql"), Text("Never sent.", stall=600))
        client.ask_and_kill("Migrate the orders table to the new schema", calls=2)

        client.api.script(Text("Halfway through."))
        client.ask("Where were we?")

        log = world.logs()[0].read_text()
        assert "Migrate the orders table" in log and "half.sql" in log, log
        assert "Migrate the orders table" in json.dumps(client.api.calls[-1])


def test_codex_is_briefed_from_claude_and_kept():
    is_briefed_from_claude_and_kept(Codex, "codex")


def test_gemini_is_briefed_from_claude_and_kept():
    is_briefed_from_claude_and_kept(Gemini, "gemini")


def test_codex_is_recovered_after_a_kill():
    is_recovered_after_a_kill(Codex)


def test_gemini_is_recovered_after_a_kill():
    is_recovered_after_a_kill(Gemini)


def test_under_codex_a_write_needs_the_token_from_the_hook():
    with World(install=False) as world:
        codex = Codex(world)
        save = "echo '## Key Decisions\n\n- Keep the old ids' | wrapup save --body -"
        codex.api.script(codex.shell(f"echo 1 > a.sql; {save}"), Text("No token."))
        codex.ask("Note our decision about the ids")
        assert "--session" in json.dumps(codex.api.calls[-1]["input"][-1])
        assert "Keep the old ids\n" not in world.only_log()

        (token,) = set(re.findall(r"session token: ([0-9a-f]{16})", json.dumps(codex.api.calls)))
        codex.api.script(codex.shell(f"{save} --session {token}"), Text("Saved."))
        codex.ask("resume", "--last", "Use the token")
        assert "Keep the old ids" in world.only_log().split("## Key Decisions")[1]
