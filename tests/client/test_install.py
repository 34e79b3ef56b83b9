"""What `wrapup install` writes, as the real clients read it."""

import shutil

from mock_api import Text, Tool, bash
from other_clients import Codex, Gemini
from rig import BINARIES, PROGRAMS, Terminal, World


def test_the_model_may_wrap_up_unasked_but_may_not_run_all_of_wrapup():
    with World() as world:
        draft = "~/.wrapup/drafts/wrapup-test.md"
        body = "## Key Decisions\n\n- Keep the old ids\n"
        world.api.script(
            Tool("Skill", {"skill": "wrapup"}),
            Tool("Write", {"file_path": draft.replace("~", str(world.home)), "content": body}),
            bash(f"wrapup save --body {draft}"),
            bash("wrapup tasks"),
            bash("wrapup notes accept 1"),
            bash("wrapup uninstall"),
            Text("Saved."),
        )
        denials = world.run_print("Let us wrap up")["permission_denials"]

        denied = [denial["tool_input"]["command"] for denial in denials]
        assert denied == ["wrapup notes accept 1", "wrapup uninstall"], denied
        assert "Keep the old ids" in world.only_log()
        assert not world.api.saw("Written by wrapup install"), "the seal costs tokens"


def test_programs_in_a_folder_with_a_space_run_and_raise_no_dialog():
    with World(binaries=None) as world:
        folder = world.home / "Dev's tools"
        folder.mkdir()
        for program in PROGRAMS:
            shutil.copy(BINARIES / program, folder)
        world.run(folder / "wrapup", "install")
        assert {"StopFailure", "Interrupt"} < set(world.settings()["hooks"])

        world.api.script(Text("Hello to you."))
        terminal = Terminal(world)
        terminal.send("Hello there")
        world.wait_saved("Hello to you.")
        terminal.exit()
        assert "Hello there" in world.only_log()


def test_on_a_terminal_install_offers_the_backfill_and_the_next_session_is_briefed():
    with World(install=False) as world:
        world.allow("Bash")
        world.api.script(bash("echo 1 > schema.sql"), Text("The schema is drafted."))
        world.run_print("Draft the schema for the orders table")
        terminal = Terminal(world, "install", program="wrapup", ready="[Y/n]")
        terminal.keys("Enter")
        terminal.wait("work as usual")

        world.api.script(Text("Hello."))
        world.run_print("Hello")
        assert "Draft the schema for the orders table" in str(world.api.calls[-1])


def test_uninstall_works_after_the_client_has_rewritten_its_settings():
    with World() as world:
        plugins = world.write(
            world.home / "shelf/.claude-plugin/marketplace.json",
            '{"name": "shelf", "owner": {"name": "Dev"}, "plugins": []}',
        )
        world.run(world.client, "plugin", "marketplace", "add", plugins.parents[1])
        world.wrapup("uninstall")

        settings = world.settings()
        assert set(settings) == {"permissions", "extraKnownMarketplaces"}, settings
        assert settings["permissions"] == {"defaultMode": "default", "allow": []}


def test_codex_and_gemini_offer_the_skills_to_their_models():
    for kind in (Codex, Gemini):
        with World(install=False) as world:
            client = kind(world)
            client.api.script(Text("Hello."))
            client.ask("Hello")
            assert client.api.saw("/wrapup/SKILL.md"), kind
