"""Every skill's steps in the real interactive clients, with their sandboxes and default approvals.

A dialog would stop a script, so one that runs to its end has met none.
"""

import json
import re
from pathlib import Path

from mock_api import Text, Tool, bash
from other_clients import Codex, Gemini
from rig import ORDINARY_FOLDER, Terminal, World

SUMMARY = "## What We Worked On\nIndexed the orders.\n## Action Items\n- [ ] Vacuum the table\n"


def lose_a_session(world):
    world.api.script(bash("echo 1 > limits.py"), Text("Added a token bucket."))
    flags = "--settings", '{"disableAllHooks": true}', "--allowedTools", "Bash"
    return world.run_print("Add a rate limit to the login", *flags)["session_id"]


def run_the_skills(world, api, terminal, shell, write, confined, use_skill=None):
    def turn(*steps, prompt=""):
        reply = f"Finished-{len(api.calls)}."
        api.script(*steps, Text(reply))
        terminal.send(prompt or f"Do step-{len(api.calls)}")
        terminal.wait(reply)

    turn(shell("wrapup threads"))
    (token,) = set(re.findall(r"session token: ([0-9a-f]{16})", json.dumps(api.calls)))
    session = "" if shell is bash else f" --session {token}"
    name = next(world.config.glob("projects/*/*.jsonl")).stem if shell is bash else token
    temporary = re.search(r"project's temporary directory is: ([\w/.-]+)", json.dumps(api.calls))
    drafts = Path(temporary[1] if temporary else world.home, ".wrapup/drafts")
    typed = drafts if temporary else "~/.wrapup/drafts"

    def saving(command, file, text):
        return write(drafts / file, text), shell(f"{command} --body {typed}/{file}")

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
    # Gemini's own wrapper fails to write bgpids.tmp after every command.
    failures = re.findall(r".{99}(?:(?<!bgpids.tmp: )Read-only file|FAILED|error: ).{99}", seen)
    assert not failures, failures
    assert ("Handed to wrapup's next hook" in seen) == confined, terminal.screen()
    log = world.only_log()
    assert "Indent with tabs" in log and "[x] Vacuum the table" in log, log
    assert "drafts" not in log, log

    lost = lose_a_session(world)
    turn(shell("wrapup recover --list"), shell("wrapup recover --latest --print"))
    seen = json.dumps(api.calls[-1] | {"tools": None})
    assert re.findall(r"\d\d:\d\d  (\w{8}) +orphan", seen) == [lost[:8]], terminal.screen()
    assert "Added a token bucket." in seen, terminal.screen()
    turn(*saving(f"wrapup recover --uuid {lost} --auto", "recover.md", "## Key Decisions\n- Burst"))
    assert re.search(r"Saved \S+-session-", json.dumps(api.calls[-1])), terminal.screen()
    (log,) = (text for path in world.logs() if "- Burst" in (text := path.read_text()))
    assert "Added a token bucket." in log and "UNVERIFIED" not in log, log

    assert not list(drafts.iterdir())

    export = world.write("export.txt", "> Start redis first\n\n● Started.\n")
    files = f"--export {export} --allowed-root {world.project}"
    lesson = {"id": "redis", "scope": "tests", "lesson": "Start it", "failure": "Refused"}
    body = json.dumps({"add": [lesson | {"evidence": [1]}], "remove": []})
    turn(
        shell(f"wrapup learn inspect {files} --out .claude/index.json"),
        shell("wrapup learn list"),
        *saving(f"wrapup learn propose {files} --index .claude/index.json{session}", "l.json", body),
        prompt="/learnings export.txt here" if shell is bash else "",
    )
    assert "learn review" in json.dumps(api.calls[-1]), terminal.screen()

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


def in_gemini(confined):
    with World(install=False, under=ORDINARY_FOLDER) as world:
        gemini = Gemini(world)
        file = world.home / ".gemini/settings.json"
        settings = json.loads(file.read_text())
        settings["security"]["toolSandboxing"] = confined
        file.write_text(json.dumps(settings))
        # The user's yes: a skill that only they may invoke is granted nothing.
        world.write(world.home / ".gemini/policies/user.toml", """[[rule]]
            toolName = "run_shell_command"
            commandPrefix = "wrapup learn"
            decision = "allow"
            priority = 1
        """)
        gemini.api.script(Text("Ready now."))
        terminal = Terminal(world, "-m", "gemini-2.5-flash", "-i", "Hello", program="gemini",
                            ready="Ready now.")
        run_the_skills(
            world, gemini.api, terminal, gemini.shell,
            lambda path, text: Tool("write_file", {"file_path": str(path), "content": text}),
            confined, lambda name: Tool("activate_skill", {"name": name}))


def test_gemini_with_its_tool_sandbox():
    in_gemini(confined=True)


def test_gemini_without_a_sandbox():
    in_gemini(confined=False)


def test_gemini_that_is_confined_whole_says_that_nothing_is_kept():
    """bwrap stands in for macOS, where `--sandbox` leaves the hooks on but unable to write."""
    with World(install=False, under=ORDINARY_FOLDER) as world:
        Gemini(world)
        folder = str(world.wrapup_home)
        Terminal(world, "--dev-bind", "/", "/", "--ro-bind", folder, folder, "--setenv", "SANDBOX",
                 "sandbox-exec", "gemini", program="bwrap", ready="this session is not kept")


def test_gemini_finds_the_skills_in_a_moved_home():
    with World(install=False) as world:
        world.env["GEMINI_CLI_HOME"] = str(world.home / "moved")
        gemini = Gemini(world)
        gemini.api.script(Text("Hello."))
        gemini.ask("Hello")
        assert gemini.api.saw("moved/.agents/skills/wrapup/SKILL.md")
