"""Reports on work that is under way."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Callable, Optional

Report = Callable[[str, int, Optional[int], int, int, int], object]


@dataclass(frozen=True)
class Progress:
    """How far the work has come. A `progress` function gets one about ten times a second."""

    activity: str
    """"searching", "building tables" or "counting"."""
    depth: int
    """The lower bound that is proved, or the layer being filled or counted."""
    best: int | None
    """The cost of the cheapest solution known."""
    states: int
    """The states visited, by all the calls that have shared these tables."""
    memory: int
    """The bytes that tables and searches hold."""
    done: int
    """The states of a batch that are answered or dealt."""
    total: int
    """Those that it has in all; 0 outside a batch."""

    def __str__(self) -> str:
        parts = [f"{self.done:,} of {self.total:,}"] if self.total else []
        parts.append(f"{self.activity}, depth {self.depth}")
        if self.best is not None:
            parts.append(f"best {self.best:,}")
        return ", ".join([*parts, f"{self.states:,} states"])


@contextmanager
def reporting(
    progress: bool | Callable[[Progress], object] | None, total: int
) -> Iterator[Report | None]:
    """What the native half is to call. True draws a line on standard error, and wipes it after."""
    width = 0

    def draw(now: Progress) -> None:
        nonlocal width
        width = max(width, len(str(now)))
        print(f"\r{now!s:{width}}", end="", file=sys.stderr, flush=True)

    def report(
        activity: str, depth: int, best: int | None, states: int, memory: int, done: int
    ) -> None:
        listener = progress if callable(progress) else draw
        listener(Progress(activity, depth, best, states, memory, done, total))

    try:
        yield report if progress else None
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
