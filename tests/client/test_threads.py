"""Threads and notes with the real Claude Code, through the installed skills and their grants."""

import json
import re
from datetime import UTC, datetime, timedelta

from mock_api import Text, Tool, bash
from rig import Terminal, World, wait_for
from test_capture import context_given, turn, wait_in_transcript, write

DRAFTS = ".wrapup/drafts"


def begin_day(world, day):
    """The clock of wrapup's programs, in a thread whose third day is today."""
    world.env["WRAPUP_NOW"] = (datetime.now(UTC) + timedelta(days=day - 3)).isoformat()


def draft(world, name, text):
    return Tool("Write", {"file_path": str(world.home / DRAFTS / name), "content": text})


def skill(terminal, command, *script):
    """Runs a skill to its end. A permission prompt would stall it."""
    terminal.world.api.script(*script)
    terminal.send(command)
    terminal.wait(script[-1].text)


def pause(terminal, day, slug=""):
    body = (
        f"## Where I Stopped\nIn label.py on day {day}.\n## Resume With\nPrint ticket {day}.\n"
        f"## Key Decisions\n- Decision of day {day}\n## Action Items\n- [ ] Task of day {day}\n"
        f"## Open Questions\n- Question of day {day}?\n"
    )
    skill(
        terminal, f"/pause {slug}",
        draft(terminal.world, "pause.md", body),
        bash(f"wrapup pause {slug} --body ~/{DRAFTS}/pause.md"),
        Text(f"Paused on day {day}."),
    )


def snapshots(world):
    return sorted(world.home.glob("**/pause/*-pause-*.md"))


def test_a_thread_of_three_days_and_four_sessions_ends_in_one_log():
    with World() as world:
        label, width, names = (write(world, name) for name in ("label.py", "width.py", "names.py"))

        begin_day(world, 1)
        terminal = Terminal(world)
        turn(terminal, "Print a label for each repair", label, Text("The barcode prints."))
        pause(terminal, 1, "label-printer")
        terminal.exit()
        assert len(snapshots(world)) == 1

        begin_day(world, 2)
        terminal = Terminal(world)
        skill(terminal, "/unpause", bash("wrapup resume"), Text("We stopped at the barcode."))
        assert "Print ticket 1." in context_given(world)
        assert "Decision of day 1" in json.dumps(world.api.tool_results())
        world.api.script(width, Text("Measuring...\n", stall=600))
        terminal.send("Narrow the label to the roll")
        terminal.wait("Measuring...")
        wait_in_transcript(world, "tool_result", "width.py")
        terminal.kill()

        terminal = Terminal(world)
        terminal.wait("recovered a crashed session")
        turn(terminal, "Carry on with the width", Text("It is 58 mm now."))
        assert "Finish the request “Narrow the label to the roll”" in context_given(world)
        pause(terminal, 2)
        turn(terminal, "Also wrap the long names", names, Text("Names wrap at 24."))
        terminal.exit()
        texts = [path.read_text() for path in snapshots(world)]
        triggers = [re.search("trigger: (.*)", text)[1] for text in texts]
        assert triggers == ["manual", "auto-finalize", "manual", "auto-finalize"], texts

        begin_day(world, 3)
        terminal = Terminal(world)
        summary = "The labels are done.\n## Action Items\nNone\n## Open Questions\nNone\n"
        skill(terminal, "/wrapup", bash("wrapup threads"), Text("Shall I close the thread?"))
        assert "label-printer (active)  4 snapshots since" in json.dumps(world.api.tool_results())
        skill(
            terminal, "Yes, close it",
            draft(world, "wrapup.md", summary),
            bash(f"wrapup save --thread --body ~/{DRAFTS}/wrapup.md"),
            Text("All wrapped up."),
        )
        terminal.exit()
        wait_for(lambda: not world.checkpoints(), "the last fold")

        logs = [path.read_text() for path in world.logs()]
        (log,) = [log for log in logs if "synthesized_from_pause: true" in log]
        assert len(logs) == 4 and "pause_slug: label-printer" in log, log
        assert "auto-saved" not in log and "synthesized_from_checkpoints" not in log, log
        for text in texts:
            for line in text.split("\n---\n", 1)[1].splitlines():
                assert line in log, (line, log)
        assert log.index("day 1.") < log.index("Narrow the label") < log.index("day 2."), log
        assert not list(world.wrapup_home.glob("**/pause/*"))


def test_the_note_skill_records_without_a_prompt():
    with World() as world:
        terminal = Terminal(world)
        note = bash("wrapup note --kind remember 'Staging resets on Mondays'")
        skill(terminal, "/note staging resets on Mondays", note, Text("I have noted it."))
        terminal.exit()
        assert "- Staging resets on Mondays <!-- wrapup remember " in world.only_log()
