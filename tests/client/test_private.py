"""Keeping a session out, in each real client."""

import time

from mock_api import Text
from other_clients import Codex, Gemini
from rig import Terminal, World, wait_for


def holders(world, word):
    files = (path for path in world.wrapup_home.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def goes_private(world, api, terminal, command):
    api.script(Text("Drafted."), Text("Dropped."), Text("Posted."))
    terminal.send("Draft the HUSH letter")
    world.wait_saved("HUSH")
    terminal.send(command)
    terminal.wait("this session is private")
    terminal.send("Post the HUSH parcel")
    terminal.wait("Posted.")
    world.wrapup("sweep", "--all", "--idle-min", "0")
    assert not holders(world, "HUSH")


def test_private_in_claude_code():
    with World() as world:
        goes_private(world, world.api, Terminal(world), "/private")


def test_private_in_codex():
    with World(install=False) as world:
        codex = Codex(world)
        goes_private(world, codex.api, codex.terminal(), "$private please")


def test_private_in_gemini():
    with World(install=False) as world:
        api = Gemini(world).api
        terminal = Terminal(world, "-m", "gemini-2.5-flash", program="gemini", ready="Type your")

        def takes_keys():  # It shows its prompt some time before it reads the keyboard.
            terminal.keys("-l", "z")
            return "> z" in terminal.screen()

        wait_for(takes_keys, "Gemini to take keys")
        terminal.keys("C-u")
        goes_private(world, api, terminal, "/private")


def test_private_by_the_variable_goes_by_the_window_and_not_by_codexs_daemon():
    with World(install=False) as world:
        codex = Codex(world)
        codex.api.script(Text("Drafted."), Text("Indexed."), Text("Posted."))
        # The first window starts the daemon, which keeps its environment.
        world.env["WRAPUP_DISABLE"] = "1"
        first = codex.terminal()
        del world.env["WRAPUP_DISABLE"]
        first.send("Draft the HUSH letter")
        first.wait("Drafted.")
        first.wait("is not kept")

        time.sleep(10)  # Windows that open together cannot be told apart.
        plain = Terminal(world, program="codex", ready="for shortcuts")
        plain.send("Add an index")
        world.wait_saved("Indexed.")

        third = Terminal(world, "WRAPUP_DISABLE=1", "codex", program="env", ready="for shortcuts")
        third.send("Post the HUSH parcel")
        third.wait("Posted.")
        third.wait("is not kept")
        wait_for(lambda: len(list(world.wrapup_home.glob("kept-out/sessions/*"))) == 2, "markers")
        world.wrapup("sweep", "--all", "--idle-min", "0")
        assert not holders(world, "HUSH")
