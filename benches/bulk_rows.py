"""The commands that go through a whole history: the sweep and search."""

import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import rivals
from history import COMMON_WORD, RARE_ONE_IN, RARE_WORD
from hook_rows import LOGS, world_with_logs
from programs import Bench, require, system
from table import Row, faster, memory, size, within
from timing import Contender, Run, race
from world import World

# Ten times the work may take this many times as long, and still count as linear.
LINEAR = 12
SWEEP_TIMES = 7
UUID = re.compile(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")


def past_sessions(bench: Bench, corpus: Path, copies: int) -> World:
    """A home with real transcripts that wrapup has never seen, each copy under ids of its own."""
    world, yesterday = World(bench), time.time() - 86_400
    for copy in range(copies):

        def renamed(text: bytes, copy: int = copy) -> bytes:
            return UUID.sub(lambda old: b"%08x" % (int(old[0], 16) ^ copy), text)

        for source in corpus.rglob("*.jsonl"):
            name = source.relative_to(corpus)
            if not UUID.search(bytes(name)):
                name = name.with_stem(str(uuid.uuid5(uuid.NAMESPACE_URL, str(name))))
            path = world.transcripts / renamed(bytes(name)).decode()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(renamed(source.read_bytes()))
            os.utime(path, (yesterday, yesterday))
    return world


def transcripts(world: World) -> list[Path]:
    return list(world.transcripts.rglob("*.jsonl"))


def first_sweep(world: World) -> Contender:
    def once() -> Run:
        world.wipe()
        run = world.wrapup("sweep", "--all", "--json").time()
        recovered, logs = len(json.loads(run.output)["recovered"]), len(world.logs())
        require(0 < recovered == logs, f"the sweep reports {recovered} logs, and wrote {logs}")
        return run

    total = sum(path.stat().st_size for path in transcripts(world))
    return Contender(f"Sweep of {size(total)}, {len(transcripts(world)):,} files", once, SWEEP_TIMES)


def sweep(bench: Bench) -> Iterator[Row]:
    if bench.corpus is None:
        return
    world, tenfold = (past_sessions(bench, bench.corpus, copies) for copies in (1, 10))
    ours, large = first_sweep(world), first_sweep(tenfold)
    cat, deja = rivals.cat(world, transcripts(world), SWEEP_TIMES), rivals.deja_index(world)
    race(ours, large, cat, deja)
    few, many = len(world.logs()), len(tenfold.logs())
    require(many >= 9 * few, f"ten copies of what gave {few} logs gave only {many}")
    yield Row(ours, [faster(ours, deja, 25), within(ours, cat, 20)])
    yield Row(large, [memory(large, 128), within(large, ours, LINEAR)])


def one_search(world: World, word: str, name: str) -> Contender:
    def once() -> Run:
        run = world.wrapup("search", word).time()
        require(run.output.lower().count(word) > 1, f"search did not find {word}: {run.output}")
        return run

    return Contender(name, once, 21)


def search(bench: Bench) -> Iterator[Row]:
    world = world_with_logs(bench, LOGS)
    for word, kind, least in [
        (RARE_WORD, "a rare word", LOGS // RARE_ONE_IN),
        (COMMON_WORD, "a word in most", LOGS // 2),
    ]:
        ours, ripgrep = one_search(world, word, f"Search of {LOGS:,} logs, {kind}"), None
        if bench.peers:
            command = world.command(system("rg"), "-i", word, world.store())
            ripgrep = rivals.lister("`rg -i`", command, least, ours.times)
        race(ours, ripgrep)
        yield Row(ours, [within(ours, ripgrep, 1.5)])
