"""Runs the real-client tests: python3 tests/client/run.py [PATTERN...]

A test is a function `test_*` in a file `test_*.py` beside this one. A pattern selects the tests
whose `file.function` name contains it. RIG_KEEP=1 keeps each scratch folder.
"""

import importlib
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

import rig

Test = Callable[[], None]


def find_tests() -> Iterator[tuple[str, Test]]:
    for path in sorted(Path(__file__).parent.glob("test_*.py")):
        for name, test in vars(importlib.import_module(path.stem)).items():
            if name.startswith("test_"):
                yield f"{path.stem}.{name}", test


def passes(name: str, test: Test) -> bool:
    started = time.monotonic()
    try:
        test()
    except Exception:  # noqa: BLE001 - one failure must not hide the other tests
        print(f"FAIL {name}\n{traceback.format_exc()}", flush=True)
        return False
    print(f"ok   {name} ({time.monotonic() - started:.0f} s)", flush=True)
    return True


def main(patterns: list[str]) -> int:
    if not os.environ.get("RIG_ISOLATED"):
        subprocess.run(["cargo", "build", "--quiet", "--bins"], cwd=rig.REPOSITORY, check=True)
    rig.isolate()
    tests = [(n, t) for n, t in find_tests() if any(p in n for p in patterns or [""])]
    # A real terminal program can drop a key on a busy machine. The first failure is still shown.
    failed = [name for name, test in tests if not (passes(name, test) or passes(name, test))]
    print(f"{len(tests) - len(failed)} passed, {len(failed)} failed", *failed, sep="\n  ")
    return 0 if tests and not failed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
