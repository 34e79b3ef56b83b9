"""Codex CLI and Gemini CLI inside a World, each with a scripted API and wrapup installed."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from mock_api import MockApi, Tool
from mock_others import codex_api, gemini_api
from rig import Terminal, World, client_program, wait_for


class Headless:
    """A client that takes one prompt on its command line."""

    def __init__(self, world: World, name: str, api: MockApi, *argv: str) -> None:
        self.world, self.api = world, api
        self.argv: list[str | Path] = [world.link(client_program(name)), *argv]
        world.cleanup.callback(api.close)
        world.wrapup("install", "--client", name)

    def ask(self, *args: str) -> subprocess.CompletedProcess[str]:
        return self.world.run(*self.argv, *args)

    def ask_and_kill(self, prompt: str, calls: int) -> None:
        """Kills the client and its launcher once the API has had that many more requests."""
        wanted, quiet = len(self.api.calls) + calls, subprocess.DEVNULL
        with subprocess.Popen(
            [*self.argv, prompt], cwd=self.world.project, env=self.world.env,
            stdin=quiet, stdout=quiet, stderr=quiet, process_group=0,
        ) as client:
            try:
                wait_for(lambda: len(self.api.calls) >= wanted, f"request {wanted}")
            finally:
                os.killpg(client.pid, signal.SIGKILL)


class Codex(Headless):
    def __init__(self, world: World) -> None:
        api = codex_api()
        world.write(world.home / ".codex/config.toml", f"""
            model = "mock"
            model_provider = "mock"
            check_for_update_on_startup = false
            sandbox_mode = "danger-full-access"
            analytics.enabled = false
            features.code_mode = true
            [model_providers.mock]
            name = "mock"
            base_url = "{api.url}/v1"
            wire_api = "responses"
        """)
        # Codex's flag for automation; a person trusts the hooks in /hooks.
        super().__init__(world, "codex", api, "exec", "--dangerously-bypass-hook-trust")

    def terminal(self) -> Terminal:
        """The first interactive Codex of a world, in which the folder and the hooks are trusted."""
        self.world.cleanup.callback(self._stop_daemon)
        with (self.world.home / ".codex/config.toml").open("r+") as config:
            if str(self.world.project) not in config.read():
                config.write(f'\n[projects."{self.world.project}"]\ntrust_level = "trusted"\n')
        terminal = Terminal(self.world, program="codex", ready="Trust all and continue")

        def is_chosen() -> bool:  # A key that comes just after the menu is drawn can be lost.
            terminal.keys("2")
            return "› 2." in terminal.screen()

        wait_for(is_chosen, "the hooks to be trusted")
        terminal.keys("Enter")
        terminal.wait("for shortcuts")
        terminal.wait("mock default")  # The rest is drawn before the session has its id.
        return terminal

    def _stop_daemon(self) -> None:
        """Codex runs its daemon and that one's updater from a copy in this world's home."""
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (process / "exe").readlink().is_relative_to(self.world.home):
                    os.kill(int(process.name), signal.SIGKILL)

    @staticmethod
    def shell(command: str) -> Tool:
        return Tool("exec_command", {"cmd": command, "login": False})

    @staticmethod
    def script(command: str) -> Tool:
        """The same command, called from a script."""
        arguments = json.dumps({"cmd": command, "login": False})
        return Tool("exec", {"input": f"text(await tools.exec_command({arguments}));"})


class Gemini(Headless):
    def __init__(self, world: World) -> None:
        api = gemini_api()
        world.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": api.url}
        home = Path(world.env.get("GEMINI_CLI_HOME", world.home))
        world.write(home / ".gemini/settings.json", json.dumps({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }))
        world.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
        super().__init__(world, "gemini", api, "--yolo", "-m", "gemini-2.5-flash", "-p")

    @staticmethod
    def shell(command: str) -> Tool:
        return Tool("run_shell_command", {"command": command})

    def terminal(self) -> Terminal:
        flags = "--yolo", "-m", "gemini-2.5-flash"
        return Terminal(self.world, *flags, program="gemini", ready="Type your message")
