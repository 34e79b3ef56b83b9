"""What a person waits for during a session: the three hooks and the status line."""

import os
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

import page_cache
import rivals
from history import History
from programs import Bench, require
from table import Claim, Row, deadline, duration, faster, memory, size, within
from timing import FULL_RACE, Contender, Run, race
from transcript import TURN_BYTES
from world import Chat, World

LOGS = 10_000
FIRST_SIGHT_BYTES = 10**9
# The client kills SessionEnd after this long.
CLIENT_PATIENCE_MS = 1500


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
    small_bytes, large_bytes, logs = (n * bench.scale for n in (100_000, 50_000_000, LOGS))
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
    floor, node = rivals.durable_write(empty), rivals.node(empty)
    ecc_small, ecc_large = rivals.ecc_stop(empty, short), rivals.ecc_stop(full, long)
    race(small, large, floor, node, ecc_small, ecc_large)
    long_chat.require_whole(full.checkpoints())

    def claims(ours: Contender, ecc: Contender | None) -> list[Claim | None]:
        beside_peers = [faster(ours, ecc, 30), faster(ours, node, 5)]
        return [memory(ours, 8), within(ours, floor, 1.5), *beside_peers]

    yield Row(small, claims(small, ecc_small))
    yield Row(large, [*claims(large, ecc_large), within(large, small, 1.2)])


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
    logs = LOGS * bench.scale
    world, changing = world_with_logs(bench, logs), world_with_logs(bench, logs)
    previous, newer = next(finished_sessions(world)), finished_sessions(changing)
    warm = Contender(f"SessionStart, {logs:,} logs", lambda: one_start(previous))
    fresh = Contender("SessionStart, the first after a new log", lambda: one_start(next(newer)), 20)
    true, deja = rivals.true(world), rivals.deja_start(previous)
    race(warm, fresh, true, deja)
    yield Row(warm, [within(warm, true, 3), faster(warm, deja, 5)])
    yield Row(fresh, [within(fresh, true)])


def one_end(world: World, turns: int, times: int) -> Contender:
    def once() -> Run:
        chat, before = Chat(world, turns), set(world.logs())
        chat.work(turns)
        run = chat.hook("SessionEnd").time()
        written = list(set(world.logs()) - before)
        require(len(written) == 1 and not world.checkpoints(), "SessionEnd did not fold")
        chat.require_whole(written)
        # Or the day would soon have a hundred sessions.
        written[0].unlink()
        chat.path.unlink()
        return run

    return Contender(f"SessionEnd, {turns:,} turns", once, max(3, times // world.bench.scale))


def end(bench: Bench) -> Iterator[Row]:
    world = world_with_logs(bench, LOGS // 10)
    short, long = one_end(world, 20 * bench.scale, 100), one_end(world, 500 * bench.scale, 7)
    floor, ecc = rivals.durable_write(world), rivals.ecc_end(World(bench))
    race(short, long, floor, ecc)
    yield Row(short, [within(short, floor, 3), faster(short, ecc, 10)])
    yield Row(long, [deadline(long, CLIENT_PATIENCE_MS // 20)])


def first_sight(bench: Bench) -> Iterator[Row]:
    total = FIRST_SIGHT_BYTES * bench.scale
    chat = Chat(World(bench), total // TURN_BYTES)
    chat.grow(total)
    hooks = Contender(f"Each Stop that meets an unread {size(total)}", chat.hook("Stop").time)
    # Pages that are not yet written cannot be dropped, and a hook's sync would wait for them.
    os.sync()
    page_cache.start_cold(bench, hooks)
    while not chat.is_caught_up():
        require(len(hooks.ms) < total // 10**6, "the hooks do not get through the transcript")
        hooks.measure()
    chat.require_whole(chat.world.checkpoints())
    shares = f"{len(hooks.ms)} hooks, {duration(sum(hooks.ms))} in all"
    yield Row(hooks, [memory(hooks, 64), Claim(shares, "in shares", len(hooks.ms) > 1)])


def status(bench: Bench) -> Iterator[Row]:
    logs = LOGS * bench.scale
    world = world_with_logs(bench, logs)
    command = world.wrapup("status", "--line", stdin=captured(world, 100_000).payload("Status"))

    def once() -> Run:
        run = command.time()
        require("✓" in run.output, f"the status line shows no checkpoint: {run.output}")
        return run

    line, true = Contender(f"`status --line`, {logs:,} logs", once), rivals.true(world)
    race(line, true)
    yield Row(line, [within(line, true)])
