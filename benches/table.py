"""Judges measurements against their targets, and lays them out as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass

from timing import Contender

COLUMNS = ["Work", "Runs", "Median", "p99", "Peak", "Result", "Target", "Holds"]


@dataclass(frozen=True)
class Claim:
    """A result, with what it was measured beside. One with no target is for information."""

    result: str
    target: str = ""
    holds: bool | None = None
    beside: Contender | None = None


@dataclass(frozen=True)
class Row:
    ours: Contender
    claims: list[Claim | None]

    def verdicts(self) -> list[bool]:
        return [claim.holds for claim in self.claims if claim and claim.holds is not None]

    def lines(self) -> Iterator[str]:
        claims = [claim for claim in self.claims if claim]
        own = [claim for claim in claims if not claim.beside] or [Claim("")]
        yield line([f"**{self.ours.name}**", *figures(self.ours), *judgement(own[0])])
        for claim in own[1:]:
            yield line([""] * 5 + judgement(claim))
        for claim in claims:
            if claim.beside:
                yield line([f"↳ {claim.beside.name}", *figures(claim.beside), *judgement(claim)])


def within(ours: Contender, other: Contender | None, factor: float) -> Claim | None:
    if other is None:
        return None
    ratio = ours.median / other.median
    return Claim(f"{ratio:.2f} × its time", f"≤ {factor:g} ×", ratio <= factor, other)


def faster(ours: Contender, other: Contender | None, factor: float) -> Claim | None:
    if other is None:
        return None
    ratio = other.median / ours.median
    return Claim(f"{ratio:.1f} × faster", f"≥ {factor:g} ×", ratio >= factor, other)


def memory(ours: Contender, mib: int) -> Claim:
    return Claim(f"{ours.peak_mib:.1f} MiB", f"≤ {mib} MiB", ours.peak_mib <= mib)


def deadline(ours: Contender, ms: int) -> Claim:
    return Claim(duration(ours.median), f"≤ {ms} ms", ours.median <= ms)


def duration(ms: float) -> str:
    if ms >= 1000:
        return f"{ms / 1000:.2f} s"
    return f"{ms:.2f} ms" if ms < 10 else f"{ms:.0f} ms"


def size(count: int) -> str:
    unit, name = next(pair for pair in [(1e9, "GB"), (1e6, "MB"), (1e3, "KB")] if count >= pair[0])
    return f"{float(f'{count / unit:.2g}'):g} {name}"


def figures(of: Contender) -> list[str]:
    return [str(len(of.ms)), duration(of.median), duration(of.p99), f"{of.peak_mib:.1f} MiB"]


def judgement(claim: Claim) -> list[str]:
    return [claim.result, claim.target, {None: "", True: "yes", False: "**no**"}[claim.holds]]


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def header() -> str:
    return f"{line(COLUMNS)}\n|---|--:|--:|--:|--:|---|---|---|"
