"""The floors and the peers. Each peer is None under --no-peers.

Hooks exit 0 even when they do nothing, so each run's effect is checked.
"""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from programs import DEJA, ECC, FLOOR, require, system
from timing import Command, Contender, Run
from world import Chat, World

SLOW_RACE = 11
OFFLINE = {"DEJA_OFFLINE": "1", "DEJA_EMBED_OFF": "1"}


def durable_write(world: World) -> Contender:
    target = world.home / "floor/payload"
    target.parent.mkdir()

    def once() -> Run:
        payload = Chat(world).payload("Stop")
        run = world.command(FLOOR, target, stdin=payload).time()
        require(target.read_text() == payload, "the floor did not write its payload")
        return run

    return Contender("one durable write", once)


def ecc_hook(chat: Chat, event: str, name: str) -> Command:
    groups = json.loads((ECC / "hooks/hooks.json").read_text())["hooks"][event]
    (command,) = (group["hooks"][0]["command"] for group in groups if group["id"] == name)
    env = {"CLAUDE_PLUGIN_ROOT": str(ECC), "CLAUDE_SESSION_ID": chat.session.id}
    return chat.world.command(system("sh"), "-c", command, stdin=chat.payload(event), **env)


def ecc_stop(world: World, after_a_turn: Callable[[], Chat]) -> Contender | None:
    def once() -> Run:
        chat = after_a_turn()
        summaries = world.home / ".claude/session-data"
        for old in summaries.glob("*-session.tmp"):
            old.write_text(old.read_text().replace("Total user messages", "Earlier"))
        run = ecc_hook(chat, "Stop", "stop:session-end").time()
        count = f"Total user messages: {chat.session.turns}\n"
        is_counted = any(count in path.read_text() for path in summaries.glob("*-session.tmp"))
        require(is_counted, "ECC's Stop did not count the turns")
        # Or wrapup's next Stop would have two new turns.
        chat.hook("Stop").run()
        return run

    return Contender("ECC Stop", once, SLOW_RACE) if world.bench.peers else None


def ecc_end(world: World) -> Contender | None:
    def once() -> Run:
        chat = Chat(world)
        ecc_hook(chat, "SessionStart", "session:start").run()
        leases = list(world.home.glob(f"**/.observer-sessions/{chat.session.id}.json"))
        run = ecc_hook(chat, "SessionEnd", "session:end:marker").time()
        require(leases and not leases[0].exists(), "ECC's SessionEnd did not drop its lease")
        return run

    return Contender("ECC SessionEnd", once, SLOW_RACE) if world.bench.peers else None


def deja_start(previous: Chat) -> Contender | None:
    world = previous.world
    if not world.bench.peers:
        return None
    world.command(DEJA, "index", stdin="", **OFFLINE).run()

    def once() -> Run:
        payload = Chat(world).payload("SessionStart")
        run = world.command(DEJA, "hook-context", stdin=payload, **OFFLINE).time()
        require(f"task {previous.session.turns}" in run.output, "deja-vu recalled nothing")
        return run

    return Contender("deja-vu, cached", once, 4 * SLOW_RACE)


def deja_index(world: World) -> Contender | None:
    def once() -> Run:
        index = world.home / ".cache/deja"
        shutil.rmtree(index, ignore_errors=True)
        run = world.command(DEJA, "index", stdin="", **OFFLINE).time()
        require(index.is_dir(), "deja-vu made no index")
        return run

    return Contender("`deja index`", once, 3) if world.bench.peers else None


def cat(world: World, paths: list[Path], times: int) -> Contender:
    command = world.command(system("cat"), *paths)
    return Contender("`cat`", lambda: command.time(keep_output=False), times)


def lister(name: str, command: Command, least_lines: int, times: int) -> Contender:
    """A program whose work is to print a line for each thing that it finds."""

    def once() -> Run:
        run = command.time()
        lines = run.output.count("\n")
        require(lines >= least_lines, f"{name} found {lines} of {least_lines}")
        return run

    return Contender(name, once, times)
