"""What a person waits for during a session: the three hooks."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

import rivals
from history import History
from programs import Bench, require
from table import Row, deadline, faster, memory, size, within
from timing import FULL_RACE, Contender, Run, race
from transcript import TURN_BYTES
from world import Chat, World

LOGS = 10_000
FILES = 100_000
# The client kills SessionEnd after this long.
CLIENT_DEADLINE_MS = 1500


def world_with_logs(bench: Bench, count: int) -> World:
    world = World(bench)
    History(world).write_logs(count)
    return world


def captured(world: World, transcript_bytes: int) -> Chat:
    """A running session whose transcript has been read to its end."""
    chat = Chat(world, transcript_bytes // TURN_BYTES + FULL_RACE)
    chat.hook("SessionStart").run()
    chat.grow(transcript_bytes)
    for _ in range(1 + transcript_bytes // 10**7):
        chat.hook("Stop").run()
    require(chat.is_caught_up(), "Stop did not catch up with the transcript")
    return chat


def one_stop(name: str, after_a_turn: Callable[[], Chat]) -> Contender:
    def once() -> Run:
        chat = after_a_turn()
        run = chat.hook("Stop").time()
        require(chat.is_caught_up(), "Stop did not keep the new turn")
        return run

    return Contender(name, once)


def stop(bench: Bench) -> Iterator[Row]:
    small_bytes, large_bytes, logs = 100_000, 50_000_000, LOGS
    empty, full = World(bench), world_with_logs(bench, logs)
    long_chat = captured(full, large_bytes)

    def short() -> Chat:
        """A new session each time, since 200 more turns would make it a long one."""
        empty.wipe()
        chat = captured(empty, small_bytes)
        chat.grow()
        return chat

    def long() -> Chat:
        long_chat.grow()
        return long_chat

    small = one_stop(f"Stop, {size(small_bytes)}, no logs", short)
    large = one_stop(f"Stop, {size(large_bytes)}, {logs:,} logs", long)
    floor, ecc = rivals.durable_write(empty), rivals.ecc_stop(empty, short)
    race(small, large, floor, ecc)
    long_chat.require_whole(full.checkpoints())
    yield Row(small, [memory(small, 8), within(small, floor, 2), faster(small, ecc, 30)])
    yield Row(large, [memory(large, 8), within(large, small, 1.2)])


def finished_sessions(world: World) -> Iterator[Chat]:
    """Each one is later than the last, so it is the one that a briefing tells of."""
    clock = datetime.now(UTC) - timedelta(hours=3)
    while True:
        chat = Chat(world, start=clock)
        chat.work(3)
        chat.hook("SessionEnd").run()
        clock = chat.session.clock
        yield chat


def one_start(previous: Chat) -> Run:
    chat = Chat(previous.world)
    run = chat.hook("SessionStart").time()
    last_words = previous.session.last_reply.partition(".")[0]
    require(last_words in run.output, f"SessionStart gave no briefing: {run.output}")
    # Leaves nothing for the next start to recover.
    chat.hook("SessionEnd").run()
    return run


def start(bench: Bench) -> Iterator[Row]:
    previous = next(finished_sessions(world_with_logs(bench, LOGS)))
    in_large = next(finished_sessions(world_with_logs(bench, 10 * LOGS)))
    sessions = finished_sessions(world_with_logs(bench, LOGS))
    warm = Contender(f"SessionStart, {LOGS:,} logs", lambda: one_start(previous))
    large = Contender(f"SessionStart, {10 * LOGS:,} logs", lambda: one_start(in_large))
    fresh = Contender("SessionStart, the first after a log", lambda: one_start(next(sessions)), 20)
    deja = rivals.deja_start(previous)
    race(warm, large, fresh, deja)
    yield Row(warm, [faster(warm, deja, 1)])
    yield Row(fresh, [faster(fresh, deja, 1)])
    yield Row(large, [within(large, warm, 1.2)])


def one_end(name: str, world: World, times: int) -> Contender:
    def once() -> Run:
        chat, before = Chat(world, 20), set(world.logs())
        chat.work(20)
        run = chat.hook("SessionEnd").time()
        written = list(set(world.logs()) - before)
        require(len(written) == 1 and not world.checkpoints(), "SessionEnd did not fold")
        chat.require_whole(written)
        # Or the day would soon have a hundred sessions.
        written[0].unlink()
        chat.path.unlink()
        return run

    return Contender(name, once, times)


def world_with_files(bench: Bench, count: int) -> World:
    world = World(bench)
    for number in range(count):
        path = world.project / f"part{number // 100}/file{number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"{number}\n")
    world.git("add .")
    world.git("commit -qm files")
    return world


def end(bench: Bench) -> Iterator[Row]:
    short = one_end("SessionEnd, 20 turns", world_with_logs(bench, LOGS // 10), 50)
    huge = one_end(f"SessionEnd, a repository of {FILES:,} files", world_with_files(bench, FILES), 7)
    ecc = rivals.ecc_end(World(bench))
    race(short, huge, ecc)
    yield Row(short, [faster(short, ecc, 5)])
    yield Row(huge, [deadline(huge, CLIENT_DEADLINE_MS)])
