"""Years of logs: copies of what the hooks wrote, under new identities."""

import itertools
import os
import random
import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from world import Chat, World

DAYS = 730
TURNS_OF_SAMPLES = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 40]
SAMPLE_DAY = date(2020, 1, 6)
COMMON_WORD, RARE_WORD, RARE_ONE_IN = "parser", "quarantine", 100
IDENTITY = re.compile(r"(?<=session_token: )\w{16}|(?<= id=)\w{12}|\b[0-9a-f]{8}(?=-[0-9a-f]{4}-4)")
DATE = re.compile(r"\b\d{4}-\d\d-\d\d")


class History:
    def __init__(self, world: World) -> None:
        self.rng = random.Random(0)
        self.logs: list[str] = []
        for turns in TURNS_OF_SAMPLES:
            chat = Chat(world, start=datetime.combine(SAMPLE_DAY, time(9), UTC))
            chat.work(turns)
            chat.hook("SessionEnd").run()
            chat.require_whole(world.logs())
            self.logs.append(world.logs()[0].read_text())
            world.logs()[0].unlink()
            chat.path.unlink()
        self.store = world.store()

    def write_logs(self, count: int) -> None:
        numbers: Counter[date] = Counter()
        for index, sample in zip(range(count), itertools.cycle(self.logs)):
            day = days_ago(index, count)
            numbers[day] += 1
            text = self.copy(sample, day)
            text = text.replace("\nsession: 01\n", f"\nsession: {numbers[day]:02}\n")
            if index % RARE_ONE_IN == 0:
                text = f"a {RARE_WORD}".join(text.rsplit("a stale", 1))
            name = f"session/{day:%Y/%m}/{day}-session-{numbers[day]:02}.md"
            write(self.store / name, text, day)

    def copy(self, text: str, day: date) -> str:
        names: dict[str, str] = {}

        def rename(old: re.Match[str]) -> str:
            return names.setdefault(old[0], self.rng.randbytes(len(old[0]) // 2).hex())

        return DATE.sub(str(day), IDENTITY.sub(rename, text))


def days_ago(index: int, count: int) -> date:
    return datetime.now(UTC).date() - timedelta(days=2 + index * DAYS // count)


def write(path: Path, text: str, day: date) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    moment = datetime.combine(day, time(10), UTC).timestamp()
    os.utime(path, (moment, moment))
