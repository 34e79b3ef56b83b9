"""/recall through the real client."""

from mock_api import Text, bash
from rig import Terminal, World


def test_the_model_finds_an_earlier_session_without_asking_permission():
    with World() as world:
        first = Terminal(world)
        world.api.script(Text("The counters live in Redis."))
        first.send("Where should the login counters live?")
        world.wait_saved("in Redis")
        first.exit()

        second = Terminal(world)
        world.api.script(bash("wrapup search --budget 4000 --limit 6 counter"), Text("Found it."))
        second.send("/recall counters")
        second.wait("Found it.")  # A permission prompt would have stopped it.
        assert "live in Redis" in str(world.api.tool_results())
        assert world.api.saw("Stop after three commands")
