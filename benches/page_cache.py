"""Keeps transcripts out of the page cache where they are too many to hold.

A row then needs a few gigabytes of memory at any scale, and says that it read from the disk.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from programs import Bench
from timing import Contender, Run

MOST_GIGABYTES = 3


def drop(scratch: Path) -> None:
    for path in scratch.glob("*/.claude/projects/*/*.jsonl"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cached_gigabytes() -> float:
    return int(Path("/proc/meminfo").read_text().partition("\nCached:")[2].split()[0]) / 1e6


def keep_dropping(scratch: Path, done: threading.Event) -> None:
    least = cached_gigabytes()
    while not done.wait(0.3):
        now = cached_gigabytes()
        least = min(least, now)
        if now > least + MOST_GIGABYTES:
            drop(scratch)
            # What is left belongs to others, and must not set off a drop at every look.
            least = cached_gigabytes()


@contextmanager
def bounded(scratch: Path) -> Iterator[None]:
    done = threading.Event()
    keeper = threading.Thread(target=keep_dropping, args=[scratch, done])
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def start_cold(bench: Bench, contender: Contender) -> None:
    """In a cold row, has each of its runs read from the disk, whatever was read before it."""
    if not bench.cold:
        return
    once = contender.once

    def from_disk() -> Run:
        drop(bench.scratch)
        return once()

    contender.once, contender.name = from_disk, f"{contender.name}, from disk"
