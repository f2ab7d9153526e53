"""The class that users start from."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal, overload

from ._arrays import numbers, sequences, state_list, states_of
from ._call import Call, Idle, adjusted, keeping, restricted
from ._definition import MoveLike, definition_text
from ._drawing import state_svg
from ._errors import LimitError, PuzzleError
from ._native import Model, StateList
from ._options import (
    BoundOptions,
    CheckOptions,
    CountOptions,
    DealOptions,
    GraphOptions,
    MoveOptions,
    NotationOptions,
    SearchOptions,
    SolveOptions,
    SteeredOptions,
    check_names,
    deal,
    whole,
)
from ._results import (
    Census,
    Check,
    Graph,
    Info,
    Level,
    Neighbours,
    Orbit,
    Solution,
    State,
    state_of,
)
from ._text import MovesLike, StateLike, batch_texts, board_text, listed, moves_text, state_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_READ_AHEAD = 4096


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
        """`type` picks one puzzle of Kaggle's puzzle_info.csv. Plain "slide" takes its shape from
        the first board of each call.
        """
        is_shapeless = type is None and isinstance(source, str) and source.lower() == "slide"
        self._adopt(None if is_shapeless else Model.load(source, type), options)
        self._recipe: Callable[[], Puzzle] = partial(self.__class__, source, type=type, **options)

    def _adopt(self, model: Model | None, options: Mapping[str, Any]) -> None:
        check_names(options, MoveOptions)
        self._options = options
        self._fixed = model and restricted(adjusted(model, options), options.get("moves"))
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
        return self._fixed.name if self._fixed else "slide"

    @property
    def cells(self) -> int:
        """The number of cells."""
        return self._model().cells

    @property
    def moves(self) -> list[str]:
        """The names of the moves that solutions may use, in move order."""
        return self._model().moves

    @property
    def cell_names(self) -> list[str | None]:
        """What the definition calls each cell, as in the state "cycles:(UFR UBL RDF)"."""
        return self._model().cell_names

    @property
    def goal_names(self) -> list[str]:
        """The goals that the definition names, for `to` and `then`."""
        return self._model().goal_names

    @property
    def solved(self) -> State:
        """The solved state."""
        return self.apply("")

    def definition(self) -> str:
        """The text of a definition file for this puzzle."""
        return self._model().definition()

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
        call, text = self._call(options, SolveOptions, state)
        if text is None and not (call.start and call.goals):
            raise PuzzleError("give a state, a scramble, or both from_ and to")
        with call.engine() as (engine, report):
            return call.solution(text, engine.solve(call.task, text, report))

    def solve_many(
        self, states: Iterable[StateLike], **options: Unpack[SolveOptions]
    ) -> list[Solution]:
        """`solve` for each state, on all cores. `time` is for each. If it is interrupted, the
        exception has the `answers` so far.
        """
        call, texts = self._batch(states, options, SolveOptions)
        answers: list[Any] = []
        return keeping(
            lambda: call.batch(texts, True, answers),
            lambda: list(map(call.solution, texts, answers)),
        )

    def solve_iter(
        self, states: Iterable[StateLike], **options: Unpack[SolveOptions]
    ) -> Iterator[Solution]:
        """As `solve_many`, but yields each answer as soon as those before it are. The work goes on
        meanwhile, and ends when the iterator is closed or dropped. An iterator of states may be
        endless, and is read at most about as far ahead as it has been answered.
        """
        if not isinstance(states, Iterator):
            call, texts = self._batch(states, options, SolveOptions)
            return call.stream([texts], len(texts))
        source, head = states, list(islice(states, 1))
        call, texts = self._batch(head, options, SolveOptions)
        model = self._model(options, *head)

        def rest(read: int) -> Iterator[list[str]]:
            while part := list(islice(source, min(read, _MOST_READ_AHEAD))):
                yield batch_texts(part, model, read)
                read += len(part)

        return call.stream(chain([texts], rest(len(texts))), 0)

    def distances(self, states: Iterable[StateLike], **options: Unpack[CheckOptions]) -> Any:
        """The cost of the cheapest solution of each state: -1 if it has none, and -2 if a limit
        came first. An array of states gives an array of int64, and anything else a list. If it is
        interrupted, the exception has the `answers` so far.
        """
        call, texts = self._batch(states, options, CheckOptions)
        distances: list[int] = []

        def answers() -> Any:
            if not hasattr(states, "__array__"):
                return distances
            import numpy

            return numpy.array(distances, dtype=numpy.int64)

        return keeping(lambda: call.batch(texts, False, distances), answers)

    def lower_bounds(self, states: Iterable[StateLike], **options: Unpack[BoundOptions]) -> Any:
        """An array with a cost for each state that no solution is below, found without a search. It
        is 0 only at the goal, and -1 where the moves show that there is no solution.
        """
        call, own = self._array(states, options, BoundOptions)
        with call.engine() as (engine, report):
            return numbers(engine.lower_bounds(call.task, own, report))

    def neighbours(self, states: Iterable[StateLike], **options: Unpack[MoveOptions]) -> Neighbours:
        """The state after each legal move from each state, as arrays."""
        call, own = self._array(states, options, MoveOptions)
        codes, edges, costs = own.neighbours()
        parents, _, moves = numbers(edges).reshape(-1, 3).T.copy()
        after = states_of(codes, call.model)
        return Neighbours(after, parents, moves, numbers(costs), call.model.moves)

    def apply_many(
        self, states: Iterable[StateLike], moves: Any, **options: Unpack[NotationOptions]
    ) -> Any:
        """An array of the states after `moves`. They are one sequence for all; or for each state a
        number or a row of numbers, which index the puzzle's `moves`, with -1 for none.
        """
        call, own = self._array(states, options, NotationOptions)
        return states_of(own.apply(sequences(moves, len(own))), call.model)

    def graph(self, **options: Unpack[GraphOptions]) -> Graph:
        """All the states that `from_` or the solved state reaches, within any `max_depth`, and the
        moves between them, as arrays.
        """
        call, _ = self._call(options, GraphOptions)
        with call.engine() as (engine, report):
            codes, *others = engine.graph(call.task, report)
        distances, solved, edges, costs = map(numbers, others)
        states, names = states_of(codes, call.model), call.model.moves
        return Graph(states, distances, solved != 0, edges.reshape(-1, 3), costs, names)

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

    def info(self, **options: Unpack[CountOptions]) -> Info:
        """The pieces, the symmetries, and the number of states that `from_` or the solved state can
        reach, worked out from the moves.
        """
        call, _ = self._call(options, CountOptions)
        with call.engine() as (engine, report):
            info = engine.info(call.task, report)
        for name in ("states", "symmetries"):
            # `int` refuses text of over 4,300 digits.
            info[name] = info[name] and int(Decimal(info[name]))
        if info["orbits"] is not None:
            info["orbits"] = [Orbit(len(cells), turns, cells) for turns, cells in info["orbits"]]
        return Info(call.model.cells, call.model.moves, **info)

    def count_states(self, **options: Unpack[CountOptions]) -> int | None:
        """The number of states that `from_` or the solved state can reach, worked out from the
        moves without visiting them; None if that is not possible.
        """
        info = self.info(**options)
        if info.states is None and info.reason is not None:
            raise LimitError(info.reason)
        return info.states

    @overload
    def scramble(
        self,
        n: None = None,
        *,
        as_: Literal["states"] = "states",
        with_solution: Literal[False] = False,
        **options: Unpack[DealOptions],
    ) -> State: ...

    @overload
    def scramble(
        self,
        n: int,
        *,
        as_: Literal["states"] = "states",
        with_solution: Literal[False] = False,
        **options: Unpack[DealOptions],
    ) -> list[State]: ...

    @overload
    def scramble(
        self,
        n: None = None,
        *,
        as_: Literal["moves"],
        with_solution: Literal[False] = False,
        **options: Unpack[DealOptions],
    ) -> list[str]: ...

    @overload
    def scramble(
        self,
        n: int,
        *,
        as_: Literal["moves"],
        with_solution: Literal[False] = False,
        **options: Unpack[DealOptions],
    ) -> list[list[str]]: ...

    @overload
    def scramble(
        self,
        n: None = None,
        *,
        as_: Literal["states", "moves"] = "states",
        with_solution: Literal[True],
        **options: Unpack[DealOptions],
    ) -> Level: ...

    @overload
    def scramble(
        self,
        n: int,
        *,
        as_: Literal["states", "moves"] = "states",
        with_solution: Literal[True],
        **options: Unpack[DealOptions],
    ) -> list[Level]: ...

    def scramble(
        self,
        n: int | None = None,
        *,
        as_: Literal["states", "moves"] = "states",
        with_solution: bool = False,
        **options: Unpack[DealOptions],
    ) -> Any:
        """A random solvable state, or a list of `n`. `distance` is the length of their shortest
        solutions: a number, a range, or the least and the greatest. With `hardest`, it is the
        greatest that any has, and `rising` spreads them over its range, in order. `solutions` is
        the number of their shortest solutions, and `walk` makes each by so many random moves.

        `as_="moves"` gives the moves that make each state, and `with_solution` a `Level`.
        """
        wanted = deal(n, as_, with_solution, options)
        call = self._one_way_call(options, DealOptions)
        dealt: list[Any] = []

        def work() -> None:
            with call.engine(wanted.n) as (engine, report):
                engine.scramble(call.task, wanted, dealt, report)

        def shown(line: str, distance: int | None, moves: Any, solution: Any) -> Any:
            if with_solution:
                return Level(state_of(call.model, line), solution, distance, moves)
            return moves if wanted.with_moves else state_of(call.model, line)

        answers = keeping(work, lambda: [shown(*own) for own in dealt])
        return answers[0] if n is None else answers

    def apply(
        self, moves: MovesLike, *, from_: StateLike = "solved", **options: Unpack[NotationOptions]
    ) -> State:
        """The state after the moves."""
        from_ = _lasting(from_)
        model = self._model(options, from_)
        start = state_text(from_, model)
        first = start if model.is_family else None
        model = Call(model, self._idle, options, NotationOptions, first).model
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
        limits = ("max_depth", "time", "memory", "threads", "moves", "effort", "engine", "work")
        for name in limits:
            if options.get(name) is not None and not optimal:
                raise PuzzleError(f"{name} needs optimal=True")
        state = _lasting(state)
        call, text = self._call(options, CheckOptions, state)
        fault, length, cost = call.task.check(text, moves_text(solution))
        check = Check(fault is None, length, cost, fault)
        if not (optimal and check):
            return check
        best = self.solve(state, **options)
        if best.status != "optimal" or best.cost is None:
            return replace(check, reason=best.reason, lower_bound=best.lower_bound)
        return replace(check, shortest=best.cost, excess=cost - best.cost)

    def shorten(
        self, state: StateLike, solution: MovesLike, **options: Unpack[SteeredOptions]
    ) -> Solution:
        """A solution of `state` that is no longer than the one given, improved for `time` or else
        a second.
        """
        call, text = self._call(options, SteeredOptions, state)
        with call.engine() as (engine, report):
            return call.solution(
                text, engine.shorten(call.task, text, moves_text(solution), report)
            )

    def _model(self, options: Mapping[str, Any] | None = None, *states: StateLike) -> Model:
        """For a call with these options and first input."""
        if self._fixed is not None:
            return self._fixed
        given = options or {}
        goals = [] if given.get("to_any") is None else listed(given["to_any"], "to_any")
        boards = [*states, given.get("from_"), given.get("to"), *goals]
        model = Model.slide_for([board_text(board) for board in boards if board is not None])
        if model is None:
            raise PuzzleError("nothing shows the board's shape; name it, as in slide:4x4")
        return restricted(adjusted(model, self._options), self._options.get("moves"))

    def _call(self, options: Mapping[str, Any], kind: Any, state: Any = None) -> tuple[Call, Any]:
        """Also gives the text of `state`, unless that is None."""
        state = _lasting(state)
        model = self._model(options, state)
        text = None if state is None else state_text(state, model)
        return Call(model, self._idle, options, kind, text), text

    def _batch(self, states: Any, options: Mapping[str, Any], kind: Any) -> tuple[Call, list[str]]:
        states = _rows(states)
        model = self._model(options, *states[:1])
        texts = batch_texts(states, model)
        return Call(model, self._idle, options, kind, *texts[:1]), texts

    def _array(self, states: Any, options: Mapping[str, Any], kind: Any) -> tuple[Call, StateList]:
        states = _rows(states)
        call, _ = self._batch(states[:1], options, kind)
        return call, state_list(states, call.model)

    def _one_way_call(self, options: Mapping[str, Any], kind: Any) -> Call:
        call, _ = self._call(options, kind)
        if call.start is not None and (call.goals or options.get("wildcards")):
            raise PuzzleError(
                "distances run from a state or towards a goal; drop from_ or the goal"
            )
        return call

    def __repr__(self) -> str:
        if self._fixed is None:
            return "<Puzzle 'slide': any shape>"
        return f"<Puzzle {self.name!r}: {self.cells} cells, {len(self.moves)} moves>"

    def _repr_svg_(self) -> str | None:
        return self._fixed and state_svg(self._fixed, "solved")


def _lasting(state: Any) -> Any:
    """It can be read twice."""
    return list(state) if isinstance(state, Iterator) else state


def _rows(states: Any) -> Any:
    """An array or a list, whose first state can be read twice."""
    if hasattr(states, "__array__") and not hasattr(states, "tolist"):
        states = states.__array__()
    if type(states).__name__ == "ndarray" and states.ndim:
        return states
    rows = listed(states, "a batch of states")
    rows[:1] = map(_lasting, rows[:1])
    return rows
