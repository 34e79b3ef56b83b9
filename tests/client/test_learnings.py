"""Reviewed learnings, from a real /export to the next session's request."""

import json
import re
import shlex

from mock_api import Text, Tool, bash
from rig import Terminal, World, wait_for

FAILURE = "connection refused on port 6379"
KEPT = "Start Redis before running the tests."
REJECTED = "Never trust a green build."
EVIDENCE = "--export ~/exports/s.txt --allowed-root ~/exports"


def open_shell(world):
    """A person's own terminal: a shell with the prompt that Terminal waits for."""
    shell = world.write(world.home / "shell", "#!/bin/bash\nPS1='❯ ' exec bash --norc\n")
    shell.chmod(0o755)
    client, world.client = world.client, shell
    try:
        return Terminal(world)
    finally:
        world.client = client


def lesson(lesson_id, text, line):
    return {"id": lesson_id, "scope": "tests", "lesson": text, "failure": FAILURE,
            "evidence": [line]}


def export_session(world, terminal):
    """Runs /export, and returns the number of the line that shows the failure."""
    export = world.home / "exports/s.txt"
    export.parent.mkdir()
    terminal.send("/export ~/exports/s.txt")
    lines = wait_for(lambda: export.exists() and export.read_bytes(), "the export").split(b"\n")
    cited = [number for number, line in enumerate(lines, 1) if FAILURE.encode() in line]
    assert cited, export.read_text()
    return cited[0]


def test_a_reviewed_lesson_reaches_a_fresh_session():
    with World() as world:
        world.wrapup("learn", "init")
        world.write("test.sh", f"echo {FAILURE}; exit 1\n")
        world.allow("Bash(sh test.sh)", "Read(~/exports/**)")
        world.api.script(bash("sh test.sh"), Text("The tests need a server."))
        session = world.run_print("Run the tests.")["session_id"]
        # As the manual advises: the default display leaves what commands printed out of an export.
        terminal = Terminal(world, "--resume", session, "--settings", '{"tui":"default"}')
        terminal.wait("The tests need a server.")
        line = export_session(world, terminal)

        # The skill's own grants cover the rest: a permission prompt would stall this turn.
        index = f".claude/lesson-index-{session}.json"
        draft = f".wrapup/drafts/learnings-{session}.json"
        lessons = [lesson("start-redis", KEPT, line), lesson("distrust", REJECTED, line)]
        world.api.script(
            bash(f"wrapup learn inspect {EVIDENCE} --out {index}"),
            bash("wrapup learn list"),
            Tool("Read", {"file_path": str(world.home / "exports/s.txt")}),
            Tool("Write", {"file_path": str(world.home / draft),
                           "content": json.dumps({"add": lessons})}),
            bash(f"wrapup learn propose {EVIDENCE} --index {index} --body ~/{draft}"),
            Text("Proposed two lessons."),
        )
        terminal.send("/learnings ~/exports/s.txt ~/exports")
        terminal.wait("Proposed two lessons.")
        assert world.api.saw(f"--out {index}")
        results = world.api.tool_results()[1:]
        assert not any(result.get("is_error") for result in results), results
        assert re.search(rf"^\s*{line}\D.*{FAILURE}", results[2]["content"], re.MULTILINE)
        (review,) = re.findall(r"wrapup .* review .*", results[-1]["content"])
        terminal.exit()

        shell = open_shell(world)
        shell.send(review)
        shell.wait("Add start-redis?")
        assert re.search(rf"> +{line} │.*{FAILURE}", shell.screen())
        shell.keys("y", "Enter")
        shell.wait("Add distrust?")
        shell.keys("n", "Enter")
        apply = wait_for(lambda: re.search(r"wrapup .* apply .*", shell.screen()), "a command")
        assert (world.project / "Learnings.md").read_text() == "# Learnings\n"
        shell.send(apply[0].strip())
        shell.wait("Learnings.md SHA-256")

        world.api.calls.clear()
        world.api.script(Text("Hello."))
        assert world.run_print("Hello.")["session_id"] != session
        assert world.api.saw(f"## start-redis\nScope: tests\nLesson: {KEPT}")
        assert not world.api.saw(REJECTED)


def test_a_model_can_neither_start_the_skill_nor_review():
    with World() as world:
        world.allow("Bash", "Skill")
        review = f"wrapup learn review {EVIDENCE} --proposal p.json"
        world.api.script(
            Tool("Skill", {"skill": "learnings"}),
            bash(f"script -qec {shlex.quote(review)} /dev/null"),
            Text("Both were refused."),
        )
        world.run_print("Try both.")
        skill, reviewed = world.api.tool_results()
        assert skill["is_error"] and "disable-model-invocation" in skill["content"], skill
        assert reviewed["is_error"] and "a client's tool call" in reviewed["content"], reviewed


def test_list_and_the_client_agree_on_what_is_an_import():
    with World() as world:
        world.write("Learnings.md", f"# Learnings\n\n{KEPT}\n")
        for memory in [
            b"@Learnings.md\n",
            b"\xef\xbb\xbf@Learnings.md\r\n",
            b"caf\xe9\n\n- See @./Learnings.md too\n",
            b"`@Learnings.md`\n\n```\n@Learnings.md\n```\n\n<!-- @Learnings.md -->\n",
            b"Be brief (see @Learnings.md).\n",
            b"(@Learnings.md) or @Learnings.md.bak\n",
            "# Rules\n\n@Learnings.md\n".encode("utf-16"),
        ]:
            (world.project / "CLAUDE.md").write_bytes(memory)
            world.api.calls.clear()
            world.api.script(Text("Hello."))
            world.run_print("Hello.")
            listed = json.loads(world.wrapup("learn", "list", "--json"))
            assert listed["imported"] == world.api.saw(KEPT), memory
