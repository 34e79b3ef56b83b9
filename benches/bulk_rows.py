"""The commands that go through a whole history: orphan recovery, the sweep and search."""

import json
import os
import random
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import page_cache
import rivals
import transcript
from history import COMMON_WORD, RARE_ONE_IN, RARE_WORD, History
from hook_rows import LOGS, world_with_logs
from programs import Bench, require, system
from table import Claim, Row, faster, memory, size, within
from timing import Contender, Run, race
from transcript import TURN_BYTES
from world import TURN_TIME, Chat, World

SWEEP_BYTES = 10**9
PROJECTS = 10
# Most sessions are short, and most bytes are in the few long ones. The mean is 2 MB.
SESSION_BYTES = [100_000] * 10 + [400_000] * 8 + [1_360_000] * 5 + [9_000_000, 30_000_000]
# Ten times the work may take this many times as long, and still count as linear.
LINEAR = 12
TIMES = 5
# Five runs leave a sweep's ratios uncertain by a twentieth.
SWEEP_TIMES = 15
# Just under the longest line that is read.
PASTE_BYTES = 18_000_000
SECRET = "ghp_" + "aB3dE6gH9" * 4


def one_recovery(bench: Bench, groups: int) -> Contender:
    world = World(bench)
    history = History(world)
    history.write_logs(10 * groups)

    def once() -> Run:
        history.write_orphans(groups)
        # Real orphans have long been on the disk, which makes them dearer to delete.
        os.sync()
        run = world.wrapup("recover", "--orphans", "--json").time()
        logs = {Path(group["log"]) for group in json.loads(run.output)["recovered"]}
        require(len(logs) == groups, f"{len(logs)} of {groups} orphans were recovered")
        require(not world.checkpoints(), "recovery left checkpoints behind")
        for log in logs:
            require("(task 1)" in log.read_text(), f"{log} lacks its first turn")
            log.unlink()
        return run

    return Contender(f"Recovery of {groups:,} orphans, {10 * groups:,} logs", once, TIMES)


def orphans(bench: Bench) -> Iterator[Row]:
    few, many = (one_recovery(bench, groups * bench.scale) for groups in (100, 1000))
    race(few, many)
    yield Row(many, [within(many, few, LINEAR)])


def past_sessions(world: World, total: int, mix: list[int] = SESSION_BYTES) -> list[Chat]:
    """Transcripts from the last month, in several projects, that wrapup has never seen."""
    projects = [world.new_project(f"project-{number}") for number in range(PROJECTS)]
    rng, sizes = random.Random(0), mix * max(1, round(total / sum(mix)))

    def new_chat(session_bytes: int) -> Chat:
        age = timedelta(days=rng.uniform(1, 28)) + session_bytes // TURN_BYTES * TURN_TIME
        return Chat(world, project=rng.choice(projects), start=datetime.now(UTC) - age)

    chats = [new_chat(session_bytes) for session_bytes in sizes]
    with ProcessPoolExecutor() as pool:
        sessions, paths = [chat.session for chat in chats], [chat.path for chat in chats]
        for chat, session in zip(chats, pool.map(finish, sessions, paths, sizes), strict=True):
            chat.session = session
    # Real transcripts have long been on the disk, so no sync of a log waits for them.
    os.sync()
    return chats


def finish(session: transcript.Session, path: Path, session_bytes: int) -> transcript.Session:
    transcript.append(session, path, session_bytes)
    ended = session.clock.timestamp()
    os.utime(path, (ended, ended))
    return session


def one_sweep(world: World, expected: int) -> Run:
    run = world.wrapup("sweep", "--all", "--json").time()
    recovered = len(json.loads(run.output)["recovered"])
    require(recovered == expected, f"the sweep recovered {recovered} sessions, not {expected}")
    return run


def first_sweep(chats: list[Chat], times: int = TIMES) -> Contender:
    world = chats[0].world
    # A session that only ran tests changed nothing, and gets no log.
    working = {chat.session.id: chat for chat in chats if chat.session.has_changed_files}

    def once() -> Run:
        world.wipe()
        run = one_sweep(world, len(working))
        logs = world.logs()
        require(len(logs) == len(working), f"{len(logs)} logs for {len(working)} sessions")
        log_of = {log.read_text().partition("--resume ")[2][:36]: log for log in logs}
        require(log_of.keys() == working.keys(), "the logs are not those of the working sessions")
        for session_id, chat in working.items():
            chat.require_whole([log_of[session_id]])
        return run

    total = sum(chat.path.stat().st_size for chat in chats)
    return Contender(f"Sweep of {size(total)}, {len(chats):,} sessions", once, times)


def race_over_transcripts(bench: Bench, *entered: Contender | None) -> None:
    for contender in filter(None, entered):
        page_cache.start_cold(bench, contender)
    race(*entered)


def sweep(bench: Bench) -> Iterator[Row]:
    total, world = SWEEP_BYTES * bench.scale, World(bench)
    chats, times = past_sessions(world, total), max(TIMES, SWEEP_TIMES // bench.scale)
    whole = first_sweep(chats, times)
    tenth = first_sweep(past_sessions(World(bench), total // 10), times)
    cat = rivals.cat(world, [chat.path for chat in chats], times)
    ccusage = rivals.ccusage(world, sum(chat.session.output_tokens for chat in chats), times)
    race_over_transcripts(bench, whole, tenth, cat, ccusage)
    per_thread = memory(whole, 64, threads=len(os.sched_getaffinity(0)))
    throughput = Claim(f"{total / 1e3 / whole.median:,.0f} MB/s")
    beside = [within(whole, cat, 4), faster(whole, ccusage, 3), within(whole, tenth, LINEAR)]
    yield Row(whole, [per_thread, throughput, *beside])

    again = Contender("The same sweep with nothing new", lambda: one_sweep(world, 0), 100)
    find = (system("find"), world.transcripts, "-type", "f")
    names = rivals.lister("`find`", world.command(*find), len(chats), 100)
    with_times = world.command(*find, "-printf", r"%s %T@ %p\n")
    stats = rivals.lister("`find`, with sizes and times", with_times, len(chats), 100)
    race(again, names, stats)
    yield Row(again, [within(again, names, 2), within(again, stats)])


def paste_into_a_prompt(chat: Chat, paste: str) -> None:
    text, ended, mark = chat.path.read_text(), chat.path.stat().st_mtime, "(task 3)"
    require(mark in text, f"{chat.path} has no third prompt")
    chat.path.write_text(text.replace(mark, mark + paste, 1))
    os.utime(chat.path, (ended, ended))


def long_lines(bench: Bench) -> Iterator[Row]:
    chats = past_sessions(World(bench), 10**7 * bench.scale, [400_000])
    line, prompt = r"\nsome \"quoted\" words of output", f"a prompt of {size(PASTE_BYTES)}"
    # The second paste goes into the prompt that holds the first.
    for paste, name in [
        (line * (PASTE_BYTES // len(line)), prompt),
        (f" {SECRET} ", f"a secret in {prompt}"),
    ]:
        for chat in chats:
            paste_into_a_prompt(chat, paste)
        ours = first_sweep(chats)
        ours.name += f", each with {name}"
        race_over_transcripts(bench, ours)
        leaks = [log for log in chats[0].world.logs() if SECRET in log.read_text()]
        require(not leaks, f"{len(leaks)} logs hold the secret")
        yield Row(ours, [memory(ours, 64, threads=len(os.sched_getaffinity(0)))])


def one_search(world: World, word: str, name: str) -> Contender:
    def once() -> Run:
        run = world.wrapup("search", word).time()
        require(run.output.lower().count(word) > 1, f"search did not find {word}: {run.output}")
        return run

    return Contender(name, once, 21)


def search(bench: Bench) -> Iterator[Row]:
    logs = LOGS * bench.scale
    world = world_with_logs(bench, logs)
    for word, kind, least in [
        (RARE_WORD, "a rare word", logs // RARE_ONE_IN),
        (COMMON_WORD, "a word in most", logs // 2),
    ]:
        ours, ripgrep = one_search(world, word, f"Search of {logs:,} logs, {kind}"), None
        if bench.peers:
            command = world.command(system("rg"), "-i", word, world.store())
            ripgrep = rivals.lister("`rg -i`", command, least, ours.times)
        race(ours, ripgrep)
        yield Row(ours, [within(ours, ripgrep, 1.5)])
