"""One call of a puzzle's methods: its options resolved, and an engine lent for it."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from ._errors import PuzzleError
from ._native import Engine, Model
from ._options import check_names, settings, whole
from ._progress import Report, reporting
from ._results import Solution, Stage, Stats
from ._text import StateLike, listed, state_text

if TYPE_CHECKING:
    from ._native import _Answer

_OWN_MODULES = ("permutant.", "contextlib")
_MOVE_OPTIONS = ("closure", "metric", "notation")
Idle = list[Engine]
"""At most one engine that is not in use."""
T = TypeVar("T")


def adjusted(model: Model, options: Mapping[str, Any]) -> Model:
    closure, metric, notation = (options.get(name) for name in _MOVE_OPTIONS)
    return model.adjusted(closure, metric, notation)


def _move_list(moves: Any, option: str) -> str | None:
    return moves if moves is None or isinstance(moves, str) else " ".join(listed(moves, option))


def restricted(model: Model, moves: Any) -> Model:
    text = _move_list(moves, "moves")
    return model if text is None else model.restricted(text)


def _own_frames() -> int:
    """The level at which a warning of the caller's names the user's line."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_OWN_MODULES):
        frame, level = frame.f_back, level + 1
    return level


def _attach(error: BaseException, answers: object) -> None:
    vars(error)["answers"] = answers


def keeping(work: Callable[[], object], answers: Callable[[], T]) -> T:
    """The `answers` after `work`. If that is interrupted, the exception has them."""
    try:
        work()
        return answers()
    except BaseException as error:
        _attach(error, answers())
        raise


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
        then = options.get("then")
        stages = [] if then is None else [then] if isinstance(then, str) else listed(then, "then")
        if stages and not self.goals:
            raise PuzzleError("then needs a first stage, in to")
        self.task = self.model.task(
            self.start,
            self.goals,
            whole("wildcards", options.get("wildcards") or 0),
            [state_text(stage, model) for stage in stages],
            _move_list(options.get("free"), "free"),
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
            warnings.warn(warning, RuntimeWarning, stacklevel=_own_frames())

    def batch(self, texts: list[str], needs_moves: bool, answers: list[Any]) -> None:
        """Appends an answer for each text; or if it raises, those that it had."""
        with self.engine(len(texts)) as (engine, report):
            batch = engine.start(self.task, (0, texts), needs_moves)
            try:
                batch.collect(answers, True, report)
            finally:
                batch.stop(answers)

    def stream(self, parts: Iterable[list[str]], total: int) -> Iterator[Solution]:
        """Yields the solution of each text in turn. An exception has those not yet yielded."""
        with self.engine(total) as (engine, report):
            first = 0
            for texts in parts:
                ready: list[_Answer] = []
                batch = engine.start(self.task, (first, texts), True)
                passed = yielded = 0
                try:
                    while passed < len(texts):
                        batch.collect(ready, False, report)
                        for answer in ready:
                            solution = self.solution(texts[passed + yielded], answer)
                            yielded += 1
                            yield solution
                        passed, yielded, ready = passed + yielded, 0, []
                    batch.collect(ready, True, report)
                except BaseException as error:
                    batch.stop(ready)
                    rest = map(self.solution, texts[passed + yielded :], ready[yielded:])
                    _attach(error, list(rest))
                    raise
                first += len(texts)

    def solution(self, state: str | None, answer: _Answer) -> Solution:
        solutions, stats = answer["solutions"], answer["stats"]
        moves = solutions[0] if solutions else None
        made = {"stats": stats and Stats(**stats), "stages": [Stage(**s) for s in answer["stages"]]}
        solution = Solution(**{**answer, "moves": moves, **made})
        object.__setattr__(solution, "_start", (self.model, self.start or state or "solved"))
        return solution
