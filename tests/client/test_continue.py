"""`wrapup continue`, with the real clients in a terminal."""

import json
import re

from mock_api import Text, bash
from other_clients import Codex, Gemini
from rig import Terminal, World, wait_for

PLAN = "Split the table by month. " + "Every row keeps its id, 行も. " * 1500 + "Shall I start?"


def earlier_session(world: World) -> tuple[str, str]:
    """Two turns in Claude Code, of more than any client takes at a start. Gives the id and token."""
    world.allow("Bash")
    world.api.script(bash("echo 1 > schema.sql"), Text("The schema is drafted."), Text(PLAN))
    session = world.run_print("Draft the schema for the orders table")["session_id"]
    world.run_print("Plan the migration, and never drop a column", resume=session)
    return session, re.findall(r"session_token: \W?(\w+)", world.only_log())[0]


def was_given_the_old_session(world: World, request, token: str) -> None:
    sent = json.dumps(request, ensure_ascii=False)
    for text in ("Draft the schema", "schema.sql", "never drop a column", "Split the table by month",
                 "Shall I start?", f"wrapup show {token}"):
        assert text in sent, text
    assert sent.count("Every row keeps its id") > 100
    world.wait_saved("Started.")
    new_log = world.wrapup("show")
    assert f"continues session `{token}`" in new_log and "Every row" not in new_log


def test_the_picker_resumes_a_crashed_session_from_any_folder():
    with World() as world:
        world.api.script(Text("The name is Quokka."))
        crashed = Terminal(world)
        crashed.send("Pick a name for the service")
        world.wait_saved("Quokka")
        refused = world.run("wrapup", "continue", "main", check=False)
        assert refused.returncode == 1 and "still open in claude" in refused.stderr
        (transcript,) = world.config.glob("projects/*/*.jsonl")
        wait_for(lambda: '"type":"assistant"' in transcript.read_text(), "the reply to be written")
        crashed.kill()

        picker = Terminal(world, "-C", "/", "continue", "--all", program="wrapup", ready="not closed")
        picker.keys("-l", "projmain")
        picker.wait("projmain")
        picker.keys("Enter")
        picker.wait("The name is Quokka.")
        world.api.script(Text("Registered."))
        picker.send("Register that")
        world.wait_saved("Registered.")
        picker.exit()
        assert "Quokka" in world.only_log()


def test_a_deleted_transcript_becomes_a_new_session():
    with World() as world:
        session, token = earlier_session(world)
        world.transcript(session).unlink()
        terminal = Terminal(world, "continue", token[:6], program="wrapup")
        terminal.wait("this session continues")
        world.api.script(Text("Started."))
        terminal.send("Yes, start")
        terminal.wait("Started.")
        was_given_the_old_session(world, world.api.calls[-1], token)
        assert not list(world.config.glob(f"projects/*/{session}*.jsonl"))


def test_claude_code_to_codex_among_other_windows():
    with World() as world:
        _, token = earlier_session(world)
        codex = Codex(world)
        codex.api.script(Text("Another matter."), Text("A third matter."), Text("Started."))
        # This window starts the daemon, and is the first to call the hook.
        older = codex.terminal()
        terminal = Terminal(world, "continue", token, "--in", "codex", program="wrapup",
                            ready="Ask Codex")
        older.send("Something else")
        older.wait("Another matter.")
        newer = Terminal(world, program="codex", ready="mock default")
        newer.send("Yet another thing")
        newer.wait("A third matter.")
        assert not codex.api.saw("End of the record")
        terminal.send("Yes, start")
        terminal.wait("Started.")
        was_given_the_old_session(world, codex.api.calls[-1], token)


def test_claude_code_to_gemini():
    with World() as world:
        _, token = earlier_session(world)
        gemini = Gemini(world)
        world.env["GEMINI_MODEL"] = "gemini-2.5-flash"
        gemini.api.script(Text("Started."))
        terminal = Terminal(world, "continue", token, "--in", "gemini", program="wrapup",
                            ready="this session continues")
        terminal.wait("Type your message")
        terminal.send("Yes, start")
        wait_for(lambda: gemini.api.calls, "the request")
        was_given_the_old_session(world, gemini.api.calls[-1], token)


def test_codex_and_gemini_resume_their_own():
    for kind in (Codex, Gemini):
        with World(install=False) as world:
            client = kind(world)
            client.api.script(client.shell("echo 1 > a.sql"), Text("The index is added."))
            client.ask("Add an index on the customer column")
            if kind is Codex:
                client.terminal()
            Terminal(world, "continue", "customer", program="wrapup", ready="The index is added.")
