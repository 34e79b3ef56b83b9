"""Times whole processes, in turns, so that a busy moment falls on every contender alike."""

import math
import os
import random
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from programs import TIMER, require, system

FULL_RACE = 100


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: dict[str, str]
    cwd: Path
    stdin: str = ""

    def run(self) -> str:
        """Runs it untimed, and returns what it printed."""
        return self._spawn([], keep_output=True)[0]

    def time(self, keep_output: bool = True) -> "Run":
        # Otherwise this program's first sync would pay for the set-up's changes.
        folder = os.open(self.cwd, os.O_RDONLY)
        os.utime(folder)
        os.fsync(folder)
        os.close(folder)
        output, errors = self._spawn([system("time"), "-f%M", TIMER], keep_output)
        nanoseconds, kib = errors.split()[-2:]
        return Run(int(nanoseconds) / 1e6, int(kib) / 1024, output)

    def _spawn(self, prefix: list[str | Path], keep_output: bool) -> tuple[str, str]:
        """The payload is in its pipe beforehand and output goes to memory: nothing waits for us."""
        reader, writer = os.pipe()
        os.write(writer, self.stdin.encode())
        os.close(writer)
        with (
            open(reader, "rb") as stdin,
            open(os.memfd_create("stdout"), "w+", errors="replace") as stdout,
            open(os.memfd_create("stderr"), "w+", errors="replace") as stderr,
        ):
            status = subprocess.call(
                [*prefix, *self.argv],
                env=self.env,
                cwd=self.cwd,
                stdin=stdin,
                stdout=stdout if keep_output else subprocess.DEVNULL,
                stderr=stderr,
            )
            stdout.seek(0)
            stderr.seek(0)
            output, errors = stdout.read(), stderr.read()
        require(status == 0, f"{self.argv[0]} failed: {errors[:2000]}")
        return output, errors


@dataclass(frozen=True)
class Run:
    ms: float
    mib: float
    output: str


@dataclass
class Contender:
    """`once` sets up, times one run and checks its work. A slow one runs fewer `times`."""

    name: str
    once: Callable[[], Run]
    times: int = FULL_RACE
    ms: list[float] = field(default_factory=list)
    peak_mib: float = 0

    def measure(self) -> None:
        run = self.once()
        self.ms.append(run.ms)
        self.peak_mib = max(self.peak_mib, run.mib)

    @property
    def median(self) -> float:
        return statistics.median(self.ms)

    @property
    def p99(self) -> float:
        return sorted(self.ms)[math.ceil(0.99 * len(self.ms)) - 1]


def race(*entered: Contender | None) -> None:
    """Warms each up once, then spreads each one's runs evenly over rounds of shuffled order."""
    contenders = [contender for contender in entered if contender]
    os.sync()
    for contender in contenders:
        contender.once()
    rounds, order = max(contender.times for contender in contenders), random.Random(0)
    for done in range(rounds):
        order.shuffle(contenders)
        for contender in contenders:
            if len(contender.ms) * rounds <= done * contender.times:
                contender.measure()
