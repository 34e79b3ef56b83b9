"""Every skill's steps in the real interactive clients, with their sandboxes and default approvals.

A dialog would stop a script, so one that runs to its end has met none.
"""

import json
import re

from mock_api import Text, Tool, bash
from other_clients import Codex, Gemini
from rig import ORDINARY_FOLDER, Terminal, World

SUMMARY = "## What We Worked On\nIndexed the orders.\n## Action Items\n- [ ] Vacuum the table\n"


def run_the_skills(world, api, terminal, shell, write, confined, use_skill=None):
    drafts = world.home / ".wrapup/drafts"

    def turn(*steps):
        reply = f"Finished-{len(api.calls)}."
        api.script(*steps, Text(reply))
        terminal.send(f"Do step-{len(api.calls)}")
        terminal.wait(reply)

    turn(shell("wrapup threads"))
    (token,) = set(re.findall(r"session token: ([0-9a-f]{16})", json.dumps(api.calls)))
    session = "" if shell is bash else f" --session {token}"
    name = next(world.config.glob("projects/*/*.jsonl")).stem if shell is bash else token

    def saving(command, file, text):
        return write(drafts / file, text), shell(f"{command} --body ~/.wrapup/drafts/{file}")

    turn(
        *([use_skill("wrapup")] if use_skill else []),
        shell(f"wrapup show {name}"),
        shell(f"wrapup note{session} --kind remember 'Indent with tabs'"),
        *saving(f"wrapup pause orders{session}", "pause.md", "## Resume With\nThe invoices.\n"),
        shell(f"wrapup resume{session}"),
        *saving(f"wrapup checkpoint save order-index{session}", "handoff.md", "## Next\n- Tune\n"),
        shell("wrapup checkpoint list"),
        shell(f"wrapup show {name}"),
        *saving(f"wrapup save --keep-thread{session}", "wrapup.md", SUMMARY),
        shell("wrapup tasks done vacuum"),
        shell("wrapup search orders"),
        shell("wrapup recover --list"),
        shell("wrapup recover --orphans"),
    )
    seen = json.dumps(api.calls[-1] | {"tools": None})
    for report in ("Noted under", "Paused the thread orders", "Thread orders (", "order_index",
                   "with its summary", "Done: Vacuum", "No orphaned session"):
        assert report in seen, f"{report}\n{terminal.screen()}"
    failures = re.findall(r".{99}(?:Read-only file|FAILED|error: ).{99}", seen)
    assert not failures, failures
    assert ("Handed to wrapup's next hook" in seen) == confined, terminal.screen()
    log = world.only_log()
    assert "Indent with tabs" in log and "[x] Vacuum the table" in log, log
    assert not list(drafts.iterdir())
    findings = json.loads(world.wrapup("doctor", "--json"))["findings"]
    assert [f["status"] for f in findings if f["check"] == "sandbox"] == ["ok"] * confined


def in_claude(confined):
    with World(under=ORDINARY_FOLDER) as world:
        switches = {"enabled": confined, "failIfUnavailable": True}
        world.configure(sandbox=world.settings()["sandbox"] | switches)
        terminal = Terminal(world)
        run_the_skills(
            world, world.api, terminal, bash,
            lambda path, text: Tool("Write", {"file_path": str(path), "content": text}),
            confined, lambda name: Tool("Skill", {"skill": name}))
        assert world.api.saw("the next /clear")

        export = world.write("export.txt", "> Start redis first\n\n● Started.\n")
        files = f"--export {export} --allowed-root {world.project}"
        lesson = {"id": "redis", "scope": "tests", "lesson": "Start it", "failure": "Refused"}
        draft = world.home / ".wrapup/drafts/learnings.json"
        body = json.dumps({"add": [lesson | {"evidence": [1]}], "remove": []})
        world.api.script(
            bash(f"wrapup learn inspect {files} --out .claude/index.json"),
            bash("wrapup learn list"),
            Tool("Write", {"file_path": str(draft), "content": body}),
            bash(f"wrapup learn propose {files} --index .claude/index.json --body {draft}"),
            Text("Proposed one."),
        )
        terminal.send("/learnings export.txt here")
        terminal.wait("Proposed one.")
        assert "learn review" in json.dumps(world.api.tool_results()[-1]), terminal.screen()


def test_claude_with_its_sandbox():
    in_claude(confined=True)


def test_claude_without_its_sandbox():
    in_claude(confined=False)


def test_codex_with_its_default_sandbox():
    def write(path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        return Codex.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    with World(install=False, under=ORDINARY_FOLDER) as world:
        codex = Codex(world)
        config = world.home / ".codex/config.toml"
        config.write_text(config.read_text().replace('sandbox_mode = "danger-full-access"', ""))
        run_the_skills(world, codex.api, codex.terminal(), codex.shell, write, confined=True)


def test_gemini_without_a_sandbox():
    with World(install=False, under=ORDINARY_FOLDER) as world:
        gemini = Gemini(world)
        gemini.api.script(Text("Ready now."))
        terminal = Terminal(world, "-m", "gemini-2.5-flash", "-i", "Hello", program="gemini",
                            ready="Ready now.")
        run_the_skills(
            world, gemini.api, terminal, gemini.shell,
            lambda path, text: Tool("write_file", {"file_path": str(path), "content": text}),
            False, lambda name: Tool("activate_skill", {"name": name}))


def test_gemini_finds_the_skills_in_a_moved_home():
    with World(install=False) as world:
        world.env["GEMINI_CLI_HOME"] = str(world.home / "moved")
        gemini = Gemini(world)
        gemini.api.script(Text("Hello."))
        gemini.ask("Hello")
        assert gemini.api.saw("moved/.agents/skills/wrapup/SKILL.md")
