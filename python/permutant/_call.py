"""One call of a puzzle's methods: its options resolved, and an engine lent for it."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ._errors import PuzzleError
from ._native import Engine, Model
from ._options import check_names, settings, whole
from ._progress import Report, reporting
from ._results import Solution, Stats
from ._text import StateLike, listed, state_text

if TYPE_CHECKING:
    from ._native import _Answer

_MOVE_OPTIONS = ("closure", "metric", "notation")
Idle = list[Engine]
"""At most one engine that is not in use."""


def adjusted(model: Model, options: Mapping[str, Any]) -> Model:
    closure, metric, notation = (options.get(name) for name in _MOVE_OPTIONS)
    return model.adjusted(closure, metric, notation)


def restricted(model: Model, moves: Any) -> Model:
    if moves is None:
        return model
    return model.restricted(moves if isinstance(moves, str) else " ".join(listed(moves, "moves")))


class Call:
    def __init__(
        self,
        model: Model,
        idle: Idle,
        options: Mapping[str, Any],
        kind: type,
        first: str | None = None,
    ) -> None:
        """`first` is the first input, which shows whether a goal's own labels are meant."""
        check_names(options, kind)
        self._idle, self._progress = idle, options.get("progress")
        self._settings = settings(options)
        to, others = options.get("to"), options.get("to_any")
        goals: list[StateLike] = ([] if to is None else [to]) + (
            [] if others is None else listed(others, "to_any")
        )
        if others is not None and not goals:
            raise PuzzleError("to_any names no goal")
        self.goals = [state_text(goal, model) for goal in goals]
        start = options.get("from_")
        self.start = None if start is None else state_text(start, model)
        if self.start is not None and self.goals and first is not None:
            raise PuzzleError("from_ and to leave nothing for a state to be; drop one of the three")
        model = adjusted(model, options)
        relabelled = model.relabelled(self.start, self.goals, first)
        self.model = restricted(relabelled or model, options.get("moves"))
        self.task = self.model.task(
            self.start, self.goals, whole("wildcards", options.get("wildcards") or 0)
        )

    @contextmanager
    def engine(self, total: int = 0) -> Iterator[tuple[Engine, Report | None]]:
        """It has the tables of the last call, if they serve. No other thread uses it meanwhile."""
        try:
            earlier = self._idle.pop()
        except IndexError:
            earlier = None
        engine = Engine(self.model, self._settings, earlier)
        # Tables that do not serve would count against the memory of this call.
        del earlier
        try:
            with reporting(self._progress, total) as report:
                yield engine, report
        finally:
            self._idle[:] = [engine]
        for warning in engine.take_warnings():
            warnings.warn(warning, RuntimeWarning, stacklevel=4)

    def solution(self, state: str | None, answer: _Answer) -> Solution:
        solutions, stats = answer["solutions"], answer.pop("stats")
        moves = solutions[0] if solutions else None
        solution = Solution(moves=moves, stats=stats and Stats(**stats), **answer)
        object.__setattr__(solution, "_start", (self.model, self.start or state or "solved"))
        return solution
