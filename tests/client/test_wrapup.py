"""/wrapup with the real Claude Code: a summary with no permission prompt, and nothing after it."""

import os
import time

from mock_api import Text, Tool, bash
from rig import Terminal, World

# Each of these would raise a permission prompt if the body travelled inside the command.
SUMMARY = (
    "## Summary\nCapped the retries. "
    + '{"a": "b"} back\\ slash ~[x] no\u00a0break. ' * 300
    + "\n## Next steps\n- Oil the shed door\n## Open Questions\nNone\n"
)


def start(world):
    world.allow("Bash(touch:*)")
    world.probe("Stop")
    world.api.script(bash("touch retry.py"), Text("Capped at three."))
    terminal = Terminal(world)
    terminal.send("Cap the retries of the uploader")
    world.wait_saved("Capped at three.")
    return terminal, world.wait_event("Stop")["payload"]["session_id"]


def wrap_up(world, session, show, flags=""):
    draft = f".wrapup/drafts/wrapup-{session}.md"
    world.api.script(
        bash(f"wrapup show {show}"),
        Tool("Write", {"file_path": str(world.home / draft), "content": SUMMARY}),
        bash(f"wrapup save --body ~/{draft}{flags}"),
        Text("Here is the report."),
    )


def assert_wrapped(world):
    results = world.api.tool_results()
    assert not any(result.get("is_error") for result in results), results
    assert "Capped at three." in str(results[-3]) and "Saved" in str(results[-1]), results
    log = world.only_log()
    assert "auto-saved" not in log and "- [ ] Oil the shed door" in log, log
    assert log.count("\n### ") == 1 and "Here is the report." not in log, log
    assert not world.checkpoints() and not list(world.home.glob(".wrapup/drafts/*"))


def test_wrapup_in_a_repository_stays_wrapped_after_a_goodbye():
    with World() as world:
        terminal, session = start(world)
        wrap_up(world, session, session)
        terminal.send("/wrapup")
        world.wait_event("Stop", 2)
        assert world.api.saw(f"wrapup show {session}")
        world.api.script(Text("Goodbye!"))
        terminal.send("thanks, bye")
        world.wait_event("Stop", 3)
        terminal.exit()
        assert_wrapped(world)


def test_saying_bye_in_a_vault_routes_tasks_and_recovers_orphans():
    with World() as world:
        world.write("onebrain.yml", "folders:\n  logs: 07-logs\n")
        note = world.write("01-projects/shed.md", "# Shed\n")
        world.wrapup("init")
        name = "07-logs/checkpoint/2026-01-05-k3x9qa-checkpoint-01.md"
        orphan = world.write(name, "## Key Decisions\n\n- Beans first\n")
        os.utime(orphan, (time.time() - 7200,) * 2)

        terminal, session = start(world)
        world.api.script(Tool("Skill", {"skill": "wrapup"}))
        wrap_up(world, session, session)
        terminal.send("bye")
        world.wait_event("Stop", 2)
        terminal.exit()

        report = str(world.api.tool_results()[-1])
        assert "Recovered 1 orphaned session" in report and "not yet recapped" in report, report
        assert "- [ ] Oil the shed door" in note.read_text()
        recovered, own = (p.read_text() for p in sorted(world.project.glob("07-logs/session/*/*/*")))
        assert "Beans first" in recovered and not orphan.exists()
        assert "auto-saved" not in own and own.count("\n### ") == 1, own


def test_wrapup_last_summarises_the_session_before():
    with World() as world:
        start(world)[0].exit()
        world.probe("SessionStart")
        terminal = Terminal(world)
        wrap_up(world, world.wait_event("SessionStart")["payload"]["session_id"], "--last", " --last")
        terminal.send("/wrapup last")
        world.wait_event("Stop", 2)
        terminal.exit()
        assert_wrapped(world)


def test_the_note_at_a_checkpoints_close_costs_one_turn_and_is_no_turn_itself():
    with World() as world:
        config = "[checkpoint]\nmessages = 1\nprose = true\n"
        world.write(world.env["WRAPUP_HOME"] + "/config.toml", config)
        note = bash("wrapup note 'Explained the cap.'")
        world.api.script(Text("It is three."), note, Text("Noted."))
        world.probe("Stop")
        terminal = Terminal(world)
        terminal.send("What is the cap on retries?")
        world.wait_event("Stop", 2)
        terminal.exit()
        log = world.only_log()
        assert len(world.api.calls) == 3 and "Explained the cap." in log, log
        assert "It is three." in log and "Noted." not in log and log.count("\n### ") == 1, log
