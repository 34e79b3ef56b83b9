"""Measures wrapup beside its floors and its peers, and prints a Markdown table.

Exits 1 if a program failed or did not do its work. A missed target shows only in the table.
"""

import argparse
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import bulk_rows
import hook_rows
import programs
import table
from programs import Bench, Failure, require

ROWS: dict[str, Callable[[Bench], Iterator[table.Row]]] = {
    "stop": hook_rows.stop,
    "start": hook_rows.start,
    "end": hook_rows.end,
    "sweep": bulk_rows.sweep,
    "search": bulk_rows.search,
}
NEEDED_GIGABYTES = 5
ISOLATED = "WRAPUP_BENCH_ISOLATED"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="Claude Code transcripts")
    parser.add_argument("--no-peers", action="store_true", help="compare with the floors alone")
    parser.add_argument("--bin", type=Path, metavar="DIR", help="measure these programs, unbuilt")
    args = parser.parse_args()
    for name in set(args.rows) - set(ROWS):
        parser.error(f"there is no row {name}: choose from {', '.join(ROWS)}")
    if "sweep" in args.rows and not args.corpus:
        parser.error("the sweep is measured on real transcripts: name their folder with --corpus")
    args.rows = args.rows or list(ROWS)
    return args


def require_room() -> None:
    folder, needed = tempfile.gettempdir(), NEEDED_GIGABYTES
    free = shutil.disk_usage(folder).free / 1e9
    require(free >= needed, f"{folder} has {free:.0f} GB free of {needed} needed: set TMPDIR")
    require(file_system() != "tmpfs", f"a sync costs nothing in {folder}: set TMPDIR to a disk")


def require_programs(args: argparse.Namespace) -> None:
    """Asks now for what a row would miss only after minutes of building and measuring."""
    names = ["git", "time", "unshare"]
    if not args.no_peers:
        names += ["node", *["rg"] * ("search" in args.rows)]
    for name in names:
        programs.system(name)


def file_system() -> str:
    command = ["df", "--output=fstype", tempfile.gettempdir()]
    return subprocess.check_output(command, text=True).split()[-1]


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {next(names, platform.machine())}, "
        f"{gib:.0f} GiB, Linux {platform.release().partition('-')[0]}, {file_system()}; "
        f"load {os.getloadavg()[0]:.1f} at the start."
    )


def prepare_and_isolate(args: argparse.Namespace) -> None:
    """Builds and installs, then starts this program again with no network."""
    programs.install_wrapup(args.bin or programs.build_wrapup())
    programs.build_tools()
    if not args.no_peers:
        programs.install_peers()
    flags = "-n" if os.geteuid() == 0 else "-rn"
    argv = ["unshare", flags, sys.executable, *sys.argv]
    os.execve(programs.system("unshare"), argv, os.environ | {ISOLATED: "1"})


def measure(args: argparse.Namespace) -> int:
    print(f"{machine()}\n\n{table.header()}", flush=True)
    verdicts, failed, started = [], [], time.monotonic()
    for name in args.rows:
        with tempfile.TemporaryDirectory(prefix="wrapup-bench-") as scratch:
            bench = Bench(programs.INSTALLED, Path(scratch), not args.no_peers, args.corpus)
            try:
                for row in ROWS[name](bench):
                    print(*row.lines(), sep="\n", flush=True)
                    verdicts += row.verdicts()
            except Failure as failure:
                print(f"error: {name}: {failure}", file=sys.stderr)
                failed.append(name)
    seconds = time.monotonic() - started
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets hold. The run took {seconds:.0f} s.")
    if failed:
        print(f"**Failed, and so not measured: {', '.join(failed)}.**")
    return 1 if failed else 0


def main() -> int:
    args = arguments()
    # Leaving by an exception removes the scratch folder.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        require(sys.platform == "linux", "the benchmark needs Linux")
        require_programs(args)
        require_room()
        if ISOLATED not in os.environ:
            prepare_and_isolate(args)
        return measure(args)
    except (Failure, subprocess.CalledProcessError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
