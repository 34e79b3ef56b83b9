"""Builds and installs what is measured. This is the only part that uses the network."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("WRAPUP_BENCH_CACHE", Path.home() / ".cache/wrapup-bench"))
PEERS = {
    "ecc-universal": "2.0.0",
    "@vshulcz/deja-vu-linux-amd64": "0.21.1",
}
PACKAGES = CACHE / "node_modules"
ECC = PACKAGES / "ecc-universal"
DEJA = PACKAGES / "@vshulcz/deja-vu-linux-amd64/bin/deja"
PROGRAMS = ["wrapup", "wrapup-stop", "wrapup-session-start", "wrapup-session-end"]
INSTALLED = CACHE / "bin"
TIMER, FLOOR = INSTALLED / "timer", INSTALLED / "floor"


class Failure(Exception):
    """A program is missing or did not do its work, so its time would mean nothing."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


def system(name: str) -> Path:
    found = shutil.which(name)
    if found is None:
        raise Failure(f"{name} is not on PATH: install it")
    return Path(found)


@dataclass(frozen=True)
class Bench:
    """What every row is given."""

    binaries: Path
    scratch: Path
    peers: bool
    # Real transcripts, laid out as in the client's `projects` folder.
    corpus: Path | None


def build_wrapup() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=REPOSITORY, check=True)
    return REPOSITORY / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


def install(program: Path) -> None:
    """A copy, as `cargo install` makes one, starts a tenth sooner than the linker's own file."""
    INSTALLED.mkdir(parents=True, exist_ok=True)
    shutil.copy(program, INSTALLED)


def install_wrapup(built: Path) -> None:
    for program in (built / name for name in PROGRAMS):
        require(program.is_file(), f"{program} is missing: name a folder with wrapup's programs")
        install(program)


def build_tools() -> None:
    """The floor is linked as the hooks are, so that static linking cannot flatter them."""
    hook = INSTALLED / "wrapup-stop"
    is_static = b"/ld-" not in hook.read_bytes()[:4096]
    linking = f"-Ctarget-feature={'+' if is_static else '-'}crt-static"
    for tool in (TIMER, FLOOR):
        source = REPOSITORY / "benches" / f"{tool.name}.rs"
        flags = ["--edition=2024", "-O", "-Cstrip=symbols", linking]
        subprocess.run(["rustc", *flags, source, "-o", CACHE / tool.name], check=True)
        install(CACHE / tool.name)


def install_peers() -> None:
    def is_installed(name: str) -> bool:
        manifest = PACKAGES / name / "package.json"
        return manifest.is_file() and json.loads(manifest.read_text())["version"] == PEERS[name]

    if not all(map(is_installed, PEERS)):
        flags = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund"]
        wanted = [f"{name}@{version}" for name, version in PEERS.items()]
        subprocess.run([system("npm"), "install", "--prefix", CACHE, *flags, *wanted], check=True)
    require(DEJA.is_file(), f"npm did not deliver {DEJA}: use --no-peers")
    DEJA.chmod(0o755)
