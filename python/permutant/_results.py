"""What the methods of a puzzle give back. Users read these, and do not make them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Union

from ._drawing import state_svg, text
from ._native import Model, chart

_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_MOST_STEPS_DRAWN = 40
_MOST_CELLS_DRAWN = 4000
_MOST_MOVES_SHOWN = 1000


class State(list[Union[int, str]]):
    """A list of the pieces in cell order: numbers if all of them are, and else strings.

    `str` gives it as the command line prints it.
    """

    _model: Model | None = None

    def __str__(self) -> str:
        if self._model is None or not self._model.is_pictured:
            return words(self)
        return self._model.apply(words(self), "")

    def __reduce__(self) -> tuple[type, tuple[list[int | str]]]:
        return list, (list(self),)

    def _repr_svg_(self) -> str | None:
        return self._model and state_svg(self._model, str(self))


def words(pieces: Sequence[object]) -> str:
    """The pieces on one line. One with a space in it is in quotes, as the library writes it."""
    parts = list(map(str, pieces))
    line = " ".join(parts)
    if line.split() == parts:
        return line
    is_plain = [part.split() == [part] or '"' in part for part in parts]
    return " ".join(part if plain else f'"{part}"' for part, plain in zip(parts, is_plain))


def pieces_of(parts: list[str]) -> Sequence[int | str]:
    return list(map(int, parts)) if all(map(_NUMBER.fullmatch, parts)) else parts


def state_of(model: Model, line: str) -> State:
    parts = line.split(" ")
    if '"' in line or model.is_pictured:
        parts = [label if word == f'"{label}"' else word for word, label, *_ in model.tokens(line)]
    state = State(pieces_of(parts))
    state._model = model
    return state


@dataclass(frozen=True)
class Stats:
    """How an answer was found."""

    engine: str
    nodes: int
    seconds: float
    tables: list[str]


@dataclass(frozen=True)
class Stage:
    """The part of a solution that reaches one goal. "optimal" holds from where it starts."""

    goal: str
    status: Literal["optimal", "found"]
    moves: list[str]
    length: int
    cost: int


@dataclass(frozen=True)
class Solution:
    """The answer to one state. It is true if a solution was found."""

    status: Literal["optimal", "found", "unsolvable", "stopped"]
    """Only "optimal" is proved cheapest. "stopped" means that a limit came before any solution."""
    moves: list[str] | None
    """The names of the moves; None if there is no solution."""
    length: int | None
    cost: int | None
    lower_bound: int | None
    """No solution costs less; None if it is unsolvable."""
    reason: str | None
    """Why it is unsolvable, or which limit ended the search."""
    solutions: list[list[str]] = field(repr=False)
    """With `all=True`, every solution. Otherwise just the one, if there is one."""
    stats: Stats | None = field(default=None, repr=False)
    """Only with `stats=True` or `explain=True`."""
    stages: list[Stage] = field(default_factory=list, repr=False)
    """With `then` or `free`, the parts of `moves` that count."""
    # For drawing. It is no field, as `asdict` would try to copy the model.
    _start: ClassVar[tuple[Model, str] | None] = None

    def __bool__(self) -> bool:
        return self.moves is not None

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_start": None}

    def __str__(self) -> str:
        if self.status == "unsolvable":
            return f"unsolvable: {self.reason}"
        if self.moves is None:
            return f"stopped: {self.reason}; no solution costs less than {self.lower_bound}"
        proof = "proved shortest" if self.status == "optimal" else f"lower bound {self.lower_bound}"
        cost = "" if self.cost == self.length else f" at a cost of {self.cost}"
        more = " ..." if len(self.moves) > _MOST_MOVES_SHOWN else ""
        moves = " ".join(self.moves[:_MOST_MOVES_SHOWN]) + more
        return f"{self.length} move{'s' * (self.length != 1)}{cost}, {proof}: {moves}".rstrip(": ")

    def _repr_html_(self) -> str:
        figures = []
        if self._start is not None:
            model, state = self._start
            if model.is_family:
                model = model.relabelled(state, [], None) or model
            most = min(_MOST_STEPS_DRAWN, _MOST_CELLS_DRAWN // model.cells)
            for move in ["", *(self.moves or [])][:most]:
                state = model.apply(state, move) if move else state
                picture, caption = state_svg(model, state, 130), text(move or "start")
                figure = f"{picture or ''}<figcaption>{caption}</figcaption>"
                figures.append(f'<figure style="margin:0;text-align:center">{figure}</figure>')
        steps = f'<div style="display:flex;flex-wrap:wrap;gap:12px">{"".join(figures)}</div>'
        return f"<p>{text(self)}</p>{steps}"


@dataclass(frozen=True)
class Census:
    """How many states lie at each distance."""

    counts: list[int]
    """At distance 0, 1, 2 and so on. Each is exact, even if the count is not complete."""
    states: int
    depth: int
    farthest: list[State] = field(repr=False)
    """Some states at the last of those distances."""
    complete: bool
    reason: str | None
    """The limit that ended the count, if one did."""

    def _repr_html_(self) -> str:
        rest = "" if self.complete else f"; more may lie farther, as {self.reason}"
        summary = f"{self.states:,} states, at most {self.depth:,} moves away{rest}"
        return f'<p>{text(summary)}</p><div style="max-width:540px">{chart(self.counts)}</div>'


@dataclass(frozen=True)
class Check:
    """Whether some moves solve a state. It is true if they do."""

    solves: bool
    length: int
    cost: int
    reason: str | None
    """Why they do not, or why `shortest` is not known."""
    shortest: int | None = None
    """With `optimal=True`, the cost of the cheapest solution, if that was proved."""
    excess: int | None = None
    """How much more these moves cost."""
    lower_bound: int | None = None
    """In place of those two, what was proved before a limit ended the search."""

    def __bool__(self) -> bool:
        return self.solves


@dataclass(frozen=True)
class Level:
    """A state that was dealt with its solution."""

    state: State
    solution: list[str]
    distance: int | None
    """The cost of the solution, if that is proved cheapest."""
    moves: list[str] | None
    """With `as_="moves"`, those that make the state."""


@dataclass(frozen=True)
class Orbit:
    """Pieces that can take each other's places."""

    pieces: int
    orientations: int
    cells: list[list[int]]
    """For each piece, its places in a `State`, and so counted from 0."""


@dataclass(frozen=True)
class Info:
    """What the moves imply. What could not be worked out is None."""

    cells: int
    moves: list[str] = field(repr=False)
    states: int | None
    symmetries: int | None
    orbits: list[Orbit] | None = field(repr=False)
    bounds: list[str] = field(repr=False)
    """For people: the lower bounds that hard inputs would come to use."""
    reason: str | None
    """The limit that was reached, if one was."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Arrays with a row for each legal move from each state: by state, and then in move order."""

    states: Any
    """The state after the move."""
    parents: Any
    """The index of the state before it."""
    moves: Any
    """The index of the move in `move_names`."""
    costs: Any
    move_names: list[str] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Graph:
    """Arrays of all the states that a start reaches, and of the moves between them."""

    states: Any
    """A row for each, by distance, and so with the start first."""
    distances: Any
    """For each state, the fewest moves from the start, whatever they cost."""
    solved: Any
    """For each state, whether it meets the puzzle's goal."""
    edges: Any
    """A row for each move from each state: the indexes of that state, of the next, and of the move
    in `move_names`."""
    costs: Any
    """For each edge."""
    move_names: list[str] = field(repr=False)
