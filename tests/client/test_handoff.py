"""/handoff, then /clear, through the real client."""

import json

from mock_api import Text, Tool, bash
from rig import Terminal, World

STEP = "expire the tide cache at midnight"


def request_after(world, terminal, prompt, reply):
    world.api.script(Text(reply))
    terminal.send(prompt)
    terminal.wait(reply)
    return json.dumps(world.api.calls[-1])


def test_clear_reloads_the_entry_in_that_client_alone():
    with World() as world:
        world.probe("SessionStart")
        ours = Terminal(world)
        session = world.wait_event("SessionStart")["payload"]["session_id"]
        other = Terminal(world)
        world.wait_event("SessionStart", 2)
        draft = f".wrapup/drafts/handoff-{session}.md"
        body = f'## Decisions\n- keep {{"ttl": 1}}\n\n## Next\n- {STEP}\n'
        world.api.script(
            bash("wrapup checkpoint list"),
            Tool("Write", {"file_path": str(world.home / draft), "content": body}),
            bash(f"wrapup checkpoint save tide-cache --body ~/{draft}"),
            Text("Handed off."),
        )
        ours.send("/handoff tide-cache")
        ours.wait("Handed off.")  # A permission prompt would have stopped it.
        assert world.api.saw("the next /clear"), world.api.tool_results()
        assert not (world.home / draft).exists()

        other.send("/clear")
        world.wait_event("SessionStart", 3)
        request = request_after(world, other, "Anything new?", "Nothing here.")
        assert STEP in request and "The context was cleared" not in request  # Only its gist.

        ours.send("/clear")
        ours.wait("reloaded")
        request = request_after(world, ours, "Carry on.", "Carrying on.")
        assert STEP in request
        assert "ttl" in request and draft not in request  # From the entry, not the old context.


def test_the_client_loads_the_auto_memory_line_even_under_a_long_path():
    with World() as world:
        for folder in ("short", "é-long/" + "tides_" * 40):
            world.project = world.home / folder
            world.write("README.md", "# Tides\n")
            world.run("git", "init", "-q")
            world.wrapup("checkpoint", "save", "tide-cache")
            world.api.script(Text("Hello."))
            world.run_print("Hi.")
            assert "[Tide Cache](tide-cache.md)" in json.dumps(world.api.calls[-1]), folder
