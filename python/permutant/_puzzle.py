"""The class that users start from."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, overload

from ._call import Call, Idle, adjusted, restricted
from ._definition import MoveLike, definition_text
from ._drawing import state_svg
from ._errors import PuzzleError
from ._native import Model
from ._options import (
    CheckOptions,
    CountOptions,
    MoveOptions,
    NotationOptions,
    SearchOptions,
    SolveOptions,
    SteeredOptions,
    TaskOptions,
    check_names,
    whole,
)
from ._results import Census, Check, Solution, State, state_of
from ._text import MovesLike, StateLike, array_texts, listed, moves_text, state_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Puzzle:
    """A puzzle that rearranges pieces: a built-in such as "slide:4x4", or a definition file.

    It keeps its tables from one call to the next, whatever their goals and time. The methods
    take the options of the command line as keywords; `from_` is `--from`, and `to_any` is a list
    of goals. `progress` is True, or a function that takes a `Progress`.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        *,
        type: str | None = None,
        **options: Unpack[MoveOptions],
    ) -> None:
        """`type` picks one puzzle of Kaggle's puzzle_info.csv."""
        self._adopt(Model.load(source, type), options)
        self._recipe: Callable[[], Puzzle] = partial(self.__class__, source, type=type, **options)

    def _adopt(self, model: Model, options: Mapping[str, Any]) -> None:
        check_names(options, MoveOptions)
        self._model = restricted(adjusted(model, options), options.get("moves"))
        self._idle: Idle = []

    @classmethod
    def from_definition(cls, text: str, **options: Unpack[MoveOptions]) -> Puzzle:
        """The puzzle that a definition file with this text describes."""
        puzzle = cls.__new__(cls)
        puzzle._adopt(Model.from_definition(text), options)
        puzzle._recipe = partial(cls.from_definition, text, **options)
        return puzzle

    @classmethod
    def from_moves(
        cls,
        moves: Mapping[str, MoveLike] | Sequence[MoveLike],
        *,
        solved: StateLike | None = None,
        layout: Iterable[Iterable[int | None]] | None = None,
        closure: Literal["none", "inverses", "powers"] = "none",
        costs: Mapping[str, int] | None = None,
        base: Literal[0, 1] | None = None,
        name: str = "puzzle",
    ) -> Puzzle:
        """A puzzle with just these moves, unless `closure` adds their inverses or powers.

        A move is a list that gives, for each cell, the cell that its new piece comes from; or
        cycles such as [(1, 2, 3), (4, 5)] or "(1 2 3)(4 5)", in which each piece goes to the next
        cell; or a `Permutation` of SymPy. Moves without names are g1, g2 and so on. `layout` is
        rows of cells, with None for a gap. Cells count from `base`: by default from 0 if any move
        names a 0, and else from 1. Each piece has the number of its cell, unless `solved` lists
        other labels.
        """
        keys = {"name": name, "solved": solved, "layout": layout, "closure": closure}
        return cls.from_definition(definition_text(moves, costs or {}, base, keys))

    def __reduce__(self) -> tuple[Callable[[], Puzzle], tuple[()]]:
        return self._recipe, ()

    @property
    def name(self) -> str:
        """The name, for people."""
        return self._model.name

    @property
    def cells(self) -> int:
        """The number of cells."""
        return self._model.cells

    @property
    def moves(self) -> list[str]:
        """The names of the moves that solutions may use, in move order."""
        return self._model.moves

    @property
    def solved(self) -> State:
        """The solved state."""
        return self.apply("")

    def definition(self) -> str:
        """The text of a definition file for this puzzle."""
        return self._model.definition()

    def solve(
        self,
        state: StateLike | None = None,
        *,
        scramble: MovesLike | None = None,
        **options: Unpack[SolveOptions],
    ) -> Solution:
        """The shortest solution of `state`, or the proof that there is none.

        `scramble` stands for the solved state after those moves. With `from_`, the state is the
        target. With `fast=True`, the solution is a short one, improved until `time` is up.
        Reaching a limit is no error: the status tells.
        """
        if scramble is not None and state is not None:
            raise PuzzleError("give a state or a scramble, not both")
        state = state if scramble is None else f"moves:{moves_text(scramble)}"
        text = None if state is None else state_text(state, self._model)
        call = self._call(options, SolveOptions, text)
        if text is None and not (call.start and call.goals):
            raise PuzzleError("give a state, a scramble, or both from_ and to")
        with call.engine() as (engine, report):
            return call.solution(text, engine.solve(call.task, text, report))

    def solve_many(
        self, states: Iterable[StateLike], **options: Unpack[SolveOptions]
    ) -> list[Solution]:
        """`solve` for each state, on all cores. `time` is for each."""
        texts = self._texts(states)
        call = self._call(options, SolveOptions, *texts[:1])
        with call.engine(len(texts)) as (engine, report):
            return list(map(call.solution, texts, engine.solve_many(call.task, texts, report)))

    def distances(self, states: Iterable[StateLike], **options: Unpack[CheckOptions]) -> Any:
        """The cost of the cheapest solution of each state: -1 if it has none, and -2 if a limit
        came first. An array of states gives an array of int64, and anything else a list.
        """
        texts = self._texts(states)
        call = self._call(options, CheckOptions, *texts[:1])
        with call.engine(len(texts)) as (engine, report):
            distances = engine.distances(call.task, texts, report)
        if hasattr(states, "__array__"):
            import numpy

            return numpy.array(distances, dtype=numpy.int64)
        return distances

    def explore(self, *, farthest: int = 10, **options: Unpack[SearchOptions]) -> Census:
        """How many states lie at each distance from `from_` or the solved state, or else towards
        the goals of `to`; and up to `farthest` of those that lie farthest.
        """
        if all(options.get(name) is None for name in ("from_", "to", "to_any", "wildcards")):
            options["from_"] = "solved"
        call = self._one_way_call(options, SearchOptions)
        with call.engine() as (engine, report):
            census = engine.explore(call.task, whole("farthest", farthest), report)
        listing = [state_of(call.model, state) for state in census.pop("farthest")]
        return Census(farthest=listing, **census)

    def count_states(self, **options: Unpack[CountOptions]) -> int | None:
        """The number of states that `from_` or the solved state can reach, worked out from the
        moves without visiting them; None if that is not possible.
        """
        call = self._call(options, CountOptions)
        with call.engine() as (engine, report):
            count = engine.count_states(call.task, report)
        # `int` refuses text of over 4,300 digits.
        return None if count is None else int(Decimal(count))

    @overload
    def scramble(
        self,
        n: None = None,
        *,
        seed: int | None = None,
        distance: int | tuple[int, int] | range | None = None,
        unique: bool = False,
        unsolvable: bool = False,
        hardest: bool = False,
        **options: Unpack[TaskOptions],
    ) -> State: ...

    @overload
    def scramble(
        self,
        n: int,
        *,
        seed: int | None = None,
        distance: int | tuple[int, int] | range | None = None,
        unique: bool = False,
        unsolvable: bool = False,
        hardest: bool = False,
        **options: Unpack[TaskOptions],
    ) -> list[State]: ...

    def scramble(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        distance: int | tuple[int, int] | range | None = None,
        unique: bool = False,
        unsolvable: bool = False,
        hardest: bool = False,
        **options: Unpack[TaskOptions],
    ) -> State | list[State]:
        """A random solvable state, or a list of `n`. `distance` is the length of their shortest
        solutions: a number, a range, or the least and the greatest. With `hardest`, it is the
        greatest that any has.
        """
        if isinstance(distance, range):
            if distance.step != 1 or not distance:
                raise PuzzleError("a range of distances must hold some, in steps of 1")
            distance = (distance[0], distance[-1])
        ends = distance if isinstance(distance, (tuple, list)) else (distance, distance)
        if len(ends) != 2:
            raise PuzzleError("distance is a number, a range, or the least and the greatest")
        span = (
            None if distance is None else (whole("distance", ends[0]), whole("distance", ends[1]))
        )
        count = 1 if n is None else whole("n", n)
        seed = random.SystemRandom().getrandbits(48) if seed is None else whole("seed", seed)
        call = self._one_way_call(options, TaskOptions)
        with call.engine(count) as (engine, report):
            kind = (bool(unique), bool(unsolvable), bool(hardest))
            lines = engine.scramble(call.task, (count, seed, span, *kind), report)
        states = [state_of(call.model, line) for line in lines]
        return states[0] if n is None else states

    def apply(
        self, moves: MovesLike, *, from_: StateLike = "solved", **options: Unpack[NotationOptions]
    ) -> State:
        """The state after the moves."""
        start = state_text(from_, self._model)
        model = self._call(options, NotationOptions, start if self._model.is_family else None).model
        return state_of(model, model.apply(start, moves_text(moves)))

    def check(
        self,
        state: StateLike,
        solution: MovesLike,
        *,
        optimal: bool = False,
        **options: Unpack[CheckOptions],
    ) -> Check:
        """Whether `solution` solves `state`; with `optimal`, also how much more it costs than the
        cheapest.
        """
        for name in ("max_depth", "time", "memory", "threads", "moves", "effort", "engine"):
            if options.get(name) is not None and not optimal:
                raise PuzzleError(f"{name} needs optimal=True")
        text = state_text(state, self._model)
        fault, length, cost = self._call(options, CheckOptions, text).task.check(
            text, moves_text(solution)
        )
        check = Check(fault is None, length, cost, fault)
        if not (optimal and check):
            return check
        best = self.solve(text, **options)
        if best.status != "optimal" or best.cost is None:
            return replace(check, reason=best.reason, lower_bound=best.lower_bound)
        return replace(check, shortest=best.cost, excess=cost - best.cost)

    def shorten(
        self, state: StateLike, solution: MovesLike, **options: Unpack[SteeredOptions]
    ) -> Solution:
        """A solution of `state` that is no longer than the one given, improved for `time` or else
        a second.
        """
        text = state_text(state, self._model)
        call = self._call(options, SteeredOptions, text)
        with call.engine() as (engine, report):
            return call.solution(
                text, engine.shorten(call.task, text, moves_text(solution), report)
            )

    def _call(self, options: Mapping[str, Any], kind: Any, first: str | None = None) -> Call:
        return Call(self._model, self._idle, options, kind, first)

    def _one_way_call(self, options: Mapping[str, Any], kind: Any) -> Call:
        call = self._call(options, kind)
        if call.start is not None and (call.goals or options.get("wildcards")):
            raise PuzzleError(
                "distances run from a state or towards a goal; drop from_ or the goal"
            )
        return call

    def _texts(self, states: Iterable[StateLike]) -> list[str]:
        texts = None if self._model.is_pictured else array_texts(states, self.cells)
        if texts is not None:
            return texts
        texts = []
        for index, state in enumerate(listed(states, "a batch of states")):
            try:
                texts.append(state_text(state, self._model))
            except PuzzleError as error:
                raise PuzzleError(f"state {index}: {error}") from None
        return texts

    def __repr__(self) -> str:
        return f"<Puzzle {self.name!r}: {self.cells} cells, {len(self.moves)} moves>"

    def _repr_svg_(self) -> str | None:
        return state_svg(self._model, "solved")
