"""The main job, with the real Claude Code: every session is kept, once, at no cost in calls."""

import json

from mock_api import Error, Text, Tool, bash
from rig import Terminal, World, wait_for


def write(world, name):
    world.allow("Write")
    return Tool("Write", {"file_path": str(world.project / name), "content": "text\n"})


def turn(terminal, prompt, *script):
    terminal.world.api.script(*script)
    terminal.send(prompt)
    terminal.world.wait_saved(script[-1].text)


def wait_in_transcript(world, *texts):
    """The client writes rows a moment late, and what it never wrote cannot be recovered."""

    def written():
        paths = world.config.glob("projects/*/*.jsonl")
        rows = [row for path in paths for row in path.read_text(errors="replace").splitlines()]
        return any(all(text in row for text in (*texts, '"type":"user"')) for row in rows)

    wait_for(written, f"a row with {texts}")


def story(log):
    """The part of a log that has each turn once."""
    return log.split("## What We Worked On")[1].split("\n## ")[0]


def context_given(world):
    """wrapup's context in the latest request."""
    text = json.dumps(world.api.calls[-1]["messages"], ensure_ascii=False)
    return text[text.rindex("wrapup session token"):][:5000]


def test_three_turns_and_an_exit_leave_one_log():
    with World() as world:
        world.allow("Bash(git:*)")
        create = write(world, "limits.py")
        terminal = Terminal(world)
        turn(terminal, "Add a rate limit to the login", create, Text("Added a token bucket."))
        commit = bash("git add . && git commit -m 'Limit login attempts'")
        turn(terminal, "Commit that", commit, Text("It is committed."))
        turn(terminal, "Why a bucket?", Text("It allows short bursts."))
        assert len(world.checkpoints()) == 1 and not world.logs()
        terminal.exit()

        told = story(world.only_log())
        assert not world.checkpoints()
        for text in ("Added a token bucket.", "It is committed.", "It allows short bursts."):
            assert told.count(text) == 1, told
        sha = world.run("git", "rev-parse", "--short=7", "HEAD").stdout.strip()
        assert sha in told and "limits.py" in told and "/exit" not in told, told
        assert len(world.api.calls) == 5
        assert json.loads(world.wrapup("doctor", "--json"))["healthy"]


def test_a_session_killed_in_mid_turn_is_recovered_and_briefed():
    with World() as world:
        first, second = write(world, "a.py"), write(world, "b.py")
        terminal = Terminal(world)
        turn(terminal, "Split the parser into two files", first, Text("The first half is out."))
        world.api.script(second, Text("Slowly...\n", stall=600))
        terminal.send("Now move the lexer")
        terminal.wait("Slowly...")
        wait_in_transcript(world, "tool_result", "b.py")
        terminal.kill()
        assert not world.logs()

        terminal = Terminal(world)
        terminal.wait("recovered a crashed session")
        log = world.only_log()
        assert "Now move the lexer" in log and "b.py" in log and not world.checkpoints(), log
        turn(terminal, "Where were we?", Text("At the lexer."))
        assert "Now move the lexer" in context_given(world)


def test_a_session_killed_in_its_first_turn_is_recovered():
    with World() as world:
        world.api.script(Text("Thinking...\n", stall=600))
        terminal = Terminal(world)
        terminal.send("Plan the move to the new database")
        wait_in_transcript(world, "Plan the move")
        terminal.wait("Thinking...")
        terminal.kill()

        Terminal(world).wait("recovered a crashed session")
        assert "Plan the move to the new database" in world.only_log()


def test_a_resumed_session_still_has_one_log():
    with World() as world:
        world.api.script(write(world, "a.py"), Text("First part done."))
        session = world.run_print("Write the first part of the importer")["session_id"]
        assert "First part done." in world.only_log()

        terminal = Terminal(world, "--resume", session)
        turn(terminal, "Now the second part", Text("Second part done."))
        terminal.exit()

        told = story(world.only_log())
        assert (told.count("First part done."), told.count("Second part done.")) == (1, 1), told
        assert not world.checkpoints() and not world.api.saw("Record of earlier work")


def test_turns_ended_by_escape_or_an_api_error_are_saved_at_once():
    with World() as world:
        world.api.script(Text("Slowly...\n", stall=600), Error())
        terminal = Terminal(world)
        terminal.send("Rewrite everything in one go")
        terminal.wait("Slowly...")
        terminal.keys("Escape")
        terminal.wait("Interrupted")
        world.wait_saved("Rewrite everything in one go")
        terminal.send("Try a smaller step")
        world.wait_saved("Try a smaller step")
        turn(terminal, "Once more", Text("That worked."))
        terminal.exit()

        told = story(world.only_log())
        for prompt in ("Rewrite everything in one go", "Try a smaller step", "Once more"):
            assert told.count(prompt) == 1, told
        assert "interrupted" in told.lower(), told


def test_clear_closes_the_log_and_briefs_the_new_session():
    with World() as world:
        world.probe("SessionStart")
        create = write(world, "cache.py")
        terminal = Terminal(world)
        turn(terminal, "Put a cache in front of the search", create, Text("The cache is in."))
        terminal.send("/clear")
        world.wait_event("SessionStart", 2)
        turn(terminal, "Anything left?", Text("Only the docs."))
        assert "Put a cache in front of the search" in context_given(world)
        terminal.exit()

        before, after = (log.read_text() for log in world.logs())
        assert "The cache is in." in before and "Only the docs." not in before
        assert "Only the docs." in after and after.count("\n### ") == 1, after
        assert "/clear" not in story(before) + story(after) and not world.checkpoints()


def test_compact_gives_back_the_persons_own_words():
    with World() as world:
        world.probe("SessionStart")
        terminal = Terminal(world)
        turn(terminal, "Never touch the billing tables", Text("Understood."))
        world.api.script(Text("<summary>They talked.</summary>"))
        terminal.send("/compact")
        world.wait_event("SessionStart", 2)
        terminal.wait("Compacted")
        turn(terminal, "Carry on", Text("Carrying on."))
        assert "Never touch the billing tables" in context_given(world)
        terminal.exit()

        log = world.only_log()
        assert story(log).count("Never touch the billing tables") == 1, log
        assert "They talked." not in log, log


def test_two_sessions_side_by_side_never_mix():
    with World() as world:
        left, right = Terminal(world), Terminal(world)
        turn(left, "Tell me about apples", Text("Apples are crisp."))
        turn(right, "Tell me about pears", Text("Pears are soft."))
        turn(left, "More on apples", Text("Apples keep well."))
        left.exit()
        assert "pears" not in world.only_log().lower()
        Terminal(world).exit()
        assert len(world.logs()) == 1, "a live session was taken for a crashed one"
        turn(right, "More on pears", Text("Pears bruise."))
        right.exit()

        apples, pears = (log.read_text().lower() for log in world.logs())
        assert "apples are crisp" in apples and "apples keep well" in apples
        assert "pears are soft" in pears and "pears bruise" in pears and "apples" not in pears
        assert not world.checkpoints()


def test_wrapup_adds_no_model_call():
    def calls(install):
        with World(install=install) as world:
            for name in ("a.py", "b.py"):
                world.api.script(write(world, name), Text("Done."))
                world.run_print(f"Write the module {name} for me")
            assert len(world.logs()) == (2 if install else 0)
            return len(world.api.calls), len(world.api.side_calls)

    assert calls(install=True) == calls(install=False)
