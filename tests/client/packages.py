"""Installs each package outside the checkout, and has it keep a real client's session, twice:
once fresh, and once after an upgrade with no second `wrapup install`.

Opt-in, since it builds the committed tree four times: python3 tests/client/packages.py [ROUTE...]
It needs maturin, uv and pipx on PATH. Builds use the dev profile and share target/packages.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mock_api import Text, bash
from rig import REPOSITORY, World, isolate
from run import passes

TARGET = REPOSITORY / "target/packages"
DIST = TARGET / "dist"


def run(*argv: str | Path, cwd: Path = REPOSITORY) -> None:
    """Runs a build tool with your own toolchain and registry cache."""
    subprocess.run(argv, cwd=cwd, env=os.environ | {"CARGO_TARGET_DIR": str(TARGET)}, check=True)


def build() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    run("cargo", "package", "--quiet", "--locked", "--no-verify")
    run("maturin", "build", "--quiet", "--out", DIST)
    run(".ci/archive", TARGET / "debug", "host", DIST)
    with tempfile.TemporaryDirectory() as scratch:
        outside = Path(scratch)
        install = ("cargo", "install", "--quiet", "--locked", "--debug", "--root")
        run(*install, DIST / "git", "--git", REPOSITORY.as_uri(), cwd=outside)
        crate = max(TARGET.glob("package/*.crate"), key=os.path.getmtime)
        run("tar", "xf", crate, "--strip-components=1", cwd=outside)
        run(*install, DIST / "crate", "--path", outside, cwd=outside)


def by_cargo(source: str, world: World) -> Path:
    """`cargo install` needs the registry, so it ran before the network was taken away."""
    return Path(shutil.copytree(DIST / source, world.home / ".cargo", dirs_exist_ok=True), "bin")


def by_archive(world: World) -> Path:
    """As a package manager would: a folder for each version, and links to the current one."""
    shutil.rmtree(world.home / "Cellar", ignore_errors=True)
    (world.home / "Cellar").mkdir()
    version = Path(tempfile.mkdtemp(dir=world.home / "Cellar"))
    world.run("tar", "xf", next(DIST.glob("*.tar.gz")), "--strip-components=1", "-C", version)
    for program in version.glob("wrapup*"):
        (world.bin / program.name).unlink(missing_ok=True)
        world.link(program)
    return world.bin


def by_wheel(tool: str, args: str, world: World) -> Path:
    program = shutil.which(tool) or sys.exit(f"{tool} is not on PATH")
    world.run(program, *args.split(), "--python", sys.executable, next(DIST.glob("*.whl")))
    return world.home / ".local/bin"


ROUTES: dict[str, Callable[[World], Path]] = {
    "git": partial(by_cargo, "git"),
    "crate": partial(by_cargo, "crate"),
    "archive": by_archive,
    "uv": partial(by_wheel, "uv", "tool install --offline --reinstall"),
    "pipx": partial(by_wheel, "pipx", "install --force"),
}


def keeps_sessions(route: Callable[[World], Path]) -> None:
    with World(binaries=None) as world:
        folder = route(world)
        world.env["PATH"] = f"{folder}:{world.env['PATH']}"
        world.wrapup("install")
        for groups in world.settings()["hooks"].values():
            (program,) = map(Path, shlex.split(groups[0]["hooks"][0]["command"]))
            assert program.parent == folder, program
            assert program.read_bytes().startswith(b"\x7fELF"), f"{program} is not native"
        world.allow("Bash")
        for number, prompt in enumerate(["Write the first note down", "Write a second note down"]):
            if number:
                route(world)
            world.api.script(bash("echo text >> notes.md"), Text("Written."))
            world.run_print(prompt)
            assert prompt in world.logs()[number].read_text()
        world.wrapup("doctor")


def main(names: list[str]) -> int:
    if not os.environ.get("RIG_ISOLATED"):
        build()
    isolate()
    results = [passes(name, partial(keeps_sessions, ROUTES[name])) for name in names or ROUTES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
