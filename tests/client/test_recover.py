"""Sessions that ran with the hooks off, recovered from the real client's own transcripts."""

import json

from mock_api import Text, Tool, bash
from rig import Terminal, World, wait_for

BANNER = "[RECOVERED -- UNVERIFIED]"


def script_a_change(world):
    world.allow("Bash(touch:*)")
    world.api.script(bash("touch limits.py"), Text("Added a token bucket."))


def sweep(world):
    return json.loads(world.run("wrapup", "sweep", "--idle-min", "0", "--json").stdout)


def test_the_sweep_waits_for_a_client_that_runs_without_hooks():
    with World() as world:
        world.configure(disableAllHooks=True)
        script_a_change(world)
        terminal = Terminal(world)
        terminal.send("Add a rate limit to the login")

        def replied():
            paths = world.config.glob("projects/*/*.jsonl")
            return any("Added a token bucket." in path.read_text() for path in paths)

        wait_for(replied, "the reply in the transcript")
        assert sweep(world)["skipped"]["active"] == 1
        terminal.kill()
        wait_for(lambda: sweep(world)["recovered"], "the sweep to recover it")
        assert BANNER in world.only_log()
        assert "Added a token bucket." in world.only_log()


def test_the_recover_skill_saves_reviewed_prose_without_a_permission_prompt():
    with World() as world:
        world.configure(disableAllHooks=True)
        script_a_change(world)
        lost = world.run_print("Add a rate limit to the login")["session_id"]
        world.configure(disableAllHooks=False)

        draft = world.home / ".wrapup/drafts/recover-x.md"
        body = '## Key Decisions\n- A bucket, set as {"burst": 5}\n'
        world.api.script(
            bash("wrapup recover --latest --print"),
            Tool("Write", {"file_path": str(draft), "content": body}),
            bash(f"wrapup recover --uuid {lost} --auto --body ~/.wrapup/drafts/{draft.name}"),
            Text("Saved."),
        )
        assert world.run_print("/recover latest")["permission_denials"] == []

        results = world.api.tool_results()
        assert not any(result.get("is_error") for result in results)
        assert "Added a token bucket." in json.dumps(results[-3])
        log = world.only_log()
        assert '{"burst": 5}' in log and "touch limits.py" in log and BANNER not in log
        assert not draft.exists()
