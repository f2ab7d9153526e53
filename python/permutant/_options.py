"""The keyword options, which are those of the command line, and their checks."""

from __future__ import annotations

import operator
import os
import random
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Callable, Literal, NamedTuple, TypedDict

from ._errors import PuzzleError
from ._native import parse_size, parse_time
from ._progress import Progress
from ._text import StateLike

_LARGEST = 2**63 - 1


class NotationOptions(TypedDict, total=False):
    closure: Literal["none", "inverses", "powers"] | None
    metric: (
        Literal["half", "quarter", "single", "multi", "piece", "htm", "qtm", "stm", "mtm"] | None
    )
    notation: Literal["blank", "tile"] | None


class MoveOptions(NotationOptions, total=False):
    moves: str | Sequence[str] | None


class Resources(TypedDict, total=False):
    time: float | str | timedelta | None
    memory: int | str | None
    threads: int | None
    no_cache: bool
    progress: bool | Callable[[Progress], object] | None


class CountOptions(MoveOptions, Resources, total=False):
    from_: StateLike | None


class GraphOptions(CountOptions, total=False):
    max_depth: int | None


class BoundOptions(MoveOptions, Resources, total=False):
    to: StateLike | None
    to_any: Sequence[StateLike] | None
    wildcards: int | None


class TaskOptions(CountOptions, BoundOptions, total=False):
    pass


class DealOptions(TaskOptions, total=False):
    seed: int | None
    distance: int | tuple[int, int] | range | None
    unique: bool
    unsolvable: bool
    hardest: bool
    solutions: int | None
    rising: bool
    walk: int | None
    effort: int | None


class SearchOptions(TaskOptions, total=False):
    max_depth: int | None
    work: str | os.PathLike[str] | None


class SteeredOptions(TaskOptions, total=False):
    effort: int | None
    engine: str | None
    explain: bool
    stats: bool


class CheckOptions(SearchOptions, SteeredOptions, total=False):
    pass


class SolveOptions(CheckOptions, total=False):
    fast: bool
    first: bool
    all: bool
    limit: int | None
    slack: int | None
    then: str | Sequence[StateLike] | None
    free: str | Sequence[str] | None


class Deal(NamedTuple):
    """What is dealt."""

    n: int
    seed: int
    distance: tuple[int, int] | None
    unique: bool
    unsolvable: bool
    hardest: bool
    walk: int | None
    solutions: int | None
    rising: bool
    with_moves: bool
    with_solution: bool


class Settings(NamedTuple):
    """What an engine is made with."""

    fast: bool
    first: bool
    all: bool
    limit: int | None
    slack: int
    max_depth: int | None
    time: float | None
    memory: int | None
    threads: int | None
    no_cache: bool
    effort: int | None
    engine: str
    explain: bool
    stats: bool
    work: str | None


def check_names(options: Mapping[str, Any], kind: type) -> None:
    for name in options:
        if name not in kind.__annotations__:
            raise TypeError(
                f"there is no option {name!r} here; there are {', '.join(kind.__annotations__)}"
            )


def whole(name: str, value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not least <= value <= _LARGEST:
        raise PuzzleError(f"{name} must be from {least} to {_LARGEST}, not {value}")
    return operator.index(value)


def _measure(name: str, value: Any, parse: Callable[[str], float | None], example: str) -> float:
    amount = value.total_seconds() if isinstance(value, timedelta) else value
    amount = (parse(amount) or 0) if isinstance(amount, str) else amount
    if isinstance(amount, bool) or not 0 < amount <= _LARGEST:
        raise PuzzleError(f"{name} cannot be {value!r}; give one above zero, such as {example}")
    return float(amount)


def settings(options: Mapping[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    ways = [name for name in ("fast", "first", "all") if given.get(name)]
    if len(ways) > 1:
        raise PuzzleError(f"{ways[0]} and {ways[1]} cannot be used together")
    if "time" in given and "effort" in given:
        raise PuzzleError("time and effort cannot be used together")
    if given.get("engine") == "suboptimal" and ways and ways != ["fast"]:
        raise PuzzleError(f"{ways[0]} needs a proof, and the engine suboptimal gives none")
    for name in ("limit", "slack"):
        if name in given and "all" not in ways:
            raise PuzzleError(f"{name} needs all=True")

    def count(name: str, least: int) -> int | None:
        return whole(name, given[name], least) if name in given else None

    time, memory = given.get("time"), given.get("memory")
    if memory is not None and not isinstance(memory, str) and memory < 1 << 20:
        raise PuzzleError(f'memory is in bytes, and {memory} is too few; try "{memory}M"')
    return Settings(
        fast="fast" in ways,
        first="first" in ways,
        all="all" in ways,
        limit=count("limit", 1),
        slack=count("slack", 0) or 0,
        max_depth=count("max_depth", 0),
        time=None if time is None else _measure("time", time, parse_time, '0.5 or "10s"'),
        memory=None if memory is None else int(_measure("memory", memory, parse_size, '"512M"')),
        threads=count("threads", 1),
        no_cache=bool(given.get("no_cache")),
        effort=count("effort", 1),
        engine=given.get("engine", "auto"),
        explain=bool(given.get("explain")),
        stats=bool(given.get("stats")),
        work=os.fspath(given["work"]) if "work" in given else None,
    )


def _span(distance: Any) -> tuple[int, int]:
    if isinstance(distance, range):
        if distance.step != 1 or not distance:
            raise PuzzleError("a range of distances must hold some, in steps of 1")
        distance = (distance[0], distance[-1])
    ends = distance if isinstance(distance, (tuple, list)) else (distance, distance)
    if len(ends) != 2:
        raise PuzzleError("distance is a number, a range, or the least and the greatest")
    return whole("distance", ends[0]), whole("distance", ends[1])


def deal(n: int | None, form: str, with_solution: bool, options: Mapping[str, Any]) -> Deal:
    if form not in ("states", "moves"):
        raise PuzzleError(f"as_ cannot be {form!r}; it is one of states, moves")
    seed, distance, walk, solutions = map(options.get, ("seed", "distance", "walk", "solutions"))
    return Deal(
        n=1 if n is None else whole("n", n),
        seed=random.SystemRandom().getrandbits(48) if seed is None else whole("seed", seed),
        distance=None if distance is None else _span(distance),
        unique=bool(options.get("unique")),
        unsolvable=bool(options.get("unsolvable")),
        hardest=bool(options.get("hardest")),
        walk=None if walk is None else whole("walk", walk),
        solutions=None if solutions is None else whole("solutions", solutions, 1),
        rising=bool(options.get("rising")),
        with_moves=form == "moves",
        with_solution=bool(with_solution),
    )
