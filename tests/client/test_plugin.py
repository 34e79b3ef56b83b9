"""The repository as a marketplace, and its plugin, with the real Claude Code."""

import json

from mock_api import Text, bash
from rig import REPOSITORY, Terminal, World


def add_plugin(world):
    world.run(world.client, "plugin", "marketplace", "add", REPOSITORY)
    world.run(world.client, "plugin", "install", "wrapup@wrapup")


def work(world, prompt):
    world.allow("Bash")
    world.api.script(bash("echo text >> notes.md"), Text("Noted."))
    world.run_print(prompt)


def test_the_marketplace_and_the_plugin_are_valid():
    with World(install=False) as world:
        for folder in (REPOSITORY, REPOSITORY / "install"):
            said = world.run(world.client, "plugin", "validate", folder).stdout
            assert said.split()[-2:] == ["Validation", "passed"] and "✘" not in said, said


def test_the_plugin_alone_keeps_sessions_and_offers_the_skills():
    with World(install=False) as world:
        add_plugin(world)
        work(world, "Write down the release steps")
        assert "Write down the release steps" in world.only_log()
        details = world.run(world.client, "plugin", "details", "wrapup").stdout
        for skill in REPOSITORY.glob("install/skills/*/SKILL.md"):
            assert skill.parent.name in details, details
        assert json.loads(world.wrapup("doctor", "--json"))["healthy"]


def test_with_the_plugin_and_the_settings_nothing_is_doubled():
    with World() as world:
        add_plugin(world)
        work(world, "Write down the release steps")
        assert world.only_log().count("### ") == 1 and not world.checkpoints()
        work(world, "Add the rollback steps too")
        request = json.dumps(world.api.calls[-1])
        assert request.count("Record of earlier work") == 1
        assert "registered more than once" in world.wrapup("doctor")


def test_without_the_programs_the_client_names_them_and_fails_no_turn():
    with World(binaries=None) as world:
        add_plugin(world)
        world.api.script(Text("First answer."))
        terminal = Terminal(world)
        terminal.wait("wrapup-session-start")
        terminal.send("Hello there")
        terminal.wait("First answer.")
        terminal.exit()
        assert len(world.api.calls) == 1
