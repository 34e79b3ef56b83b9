"""The ways in which a turn begins, in each client's terminal."""

import json
import re
import time

from mock_api import Text, bash
from other_clients import Codex, Gemini
from rig import Terminal, World, wait_for


def headings(log):
    return re.findall(r"^### \d\d:\d\d (.*)", log, re.MULTILINE)


def play(world, client, terminal, prompt, *turns):
    client.api.script(*turns)
    terminal.send(prompt)
    world.wait_saved(turns[-1].text.splitlines()[0])
    time.sleep(1)  # The terminal drops keys while the turn's hooks finish.


def final_log(world):
    wait_for(lambda: world.logs() and not world.checkpoints(), "the log")
    return world.only_log()


def test_a_paste_and_a_goal_have_turns_without_the_clients_wrappers():
    with World() as world:
        world.allow("Bash(touch:*)")
        terminal = Terminal(world)
        terminal.paste("".join(f"trace line {number} of the crash\n" for number in range(60)))
        play(world, world, terminal, "Why does it crash?", Text("A null."))
        play(world, world, terminal, "/goal no crash", bash("touch fix.txt"), Text("Mended."))
        terminal.exit()

        log = final_log(world)
        first, second = headings(log)
        assert first == "Why does it crash?" and "no crash" in second, log
        assert "trace line 59" in log and "pasted_content" not in log, log


def test_an_editor_built_on_the_sdk_is_briefed_and_its_conversation_is_kept():
    with World() as world:
        world.allow("Bash(touch:*)")
        world.api.script(bash("touch queue.txt"), Text("Drafted."))
        world.run_print("Draft the queue")
        world.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-ts"

        session = ""
        for prompt in ("Which broker?", "Why that one?", "Then we take it"):
            world.api.script(Text("Here is my view."))
            session = world.run_print(prompt, resume=session)["session_id"]

        assert "Draft the queue" in json.dumps(world.api.calls[2])
        assert len(headings(world.logs()[1].read_text())) == 3


def test_codex_keeps_one_log_across_a_script_and_an_edited_prompt():
    with World(install=False) as world:
        codex = Codex(world)
        terminal = codex.terminal()
        commit = codex.script("touch a.sql; git add .; git commit -m 'Add a table'")
        play(world, codex, terminal, "Add the table", commit, Text("Added.\n\n::git-push{a=1}"))
        play(world, codex, terminal, "Use tabs", Text("Tabs it is."))
        for key in ("Escape", "Escape", "Enter"):
            terminal.keys(key)
            time.sleep(1.5)
        play(world, codex, terminal, " never", Text("Spaces then."))
        terminal.exit()

        log = final_log(world)
        assert headings(log) == ["Add the table", "Use tabs", "Use tabs never"], log
        assert "Add a table" in log and "ewound" in log and "::git" not in log, log


def test_geminis_compress_adds_no_turn():
    with World(install=False) as world:
        gemini = Gemini(world)
        terminal = gemini.terminal()
        prompts = [f"Question number {number}" for number in range(5)]
        for number, prompt in enumerate(prompts):
            if number == 4:
                terminal.send("/compress")
                terminal.wait("compressed from")
            play(world, gemini, terminal, prompt, Text(f"Answer number {number}."))
        terminal.exit()

        log = final_log(world)
        assert headings(log) == prompts and "Got it" not in log, log
