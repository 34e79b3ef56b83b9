"""The rig itself: what the other tests take for granted."""

from mock_api import Text, bash
from rig import World


def test_the_only_client_in_reach_is_the_one_under_test():
    with World(install=False) as world:
        world.allow("Bash")
        world.api.script(bash("type -ap claude; wrapup --version"), Text("Done."))
        world.run_print("Look around.")
        *clients, version = world.api.tool_results()[0]["content"].splitlines()
        assert set(clients) == {str(world.client)}, clients
        assert version.startswith("wrapup ")
