"""Python's states, moves and definitions, as the text that the library reads."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

from ._errors import PuzzleError

StateLike = Union[str, Iterable[Any]]
"""Text, a list in cell order, a list of rows, or a NumPy array of either shape."""
MovesLike = Union[str, Iterable[str]]
MoveLike = Union[str, Iterable[int], Iterable[Iterable[int]]]
"""A list of sources, a list of cycles, or cycles as text."""


def listed(items: Any, what: str) -> list[Any]:
    if hasattr(items, "tolist"):
        items = items.tolist()
    # These have no order, or give numbers that nobody meant.
    if isinstance(items, (Mapping, set, frozenset, bytes, str)) or not isinstance(items, Iterable):
        raise TypeError(f"{what} cannot be {type(items).__name__}")
    return list(items)


def _is_nested(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], Iterable) and not isinstance(items[0], str)


def state_text(state: StateLike, cells: int) -> str:
    if isinstance(state, str):
        return state
    items = listed(state, "a state")
    if _is_nested(items):
        rows = [" ".join(map(str, listed(row, "a row"))) for row in items]
        # A lone row would be taken for a flat list.
        return "/".join(rows) + ("/" if len(rows) == 1 else "")
    # In text, one number too many is an index, and a lone one a packed state.
    if len(items) != cells:
        raise PuzzleError(f"the state has {len(items)} cells, where the puzzle has {cells}")
    return " ".join(map(str, items))


def moves_text(moves: MovesLike) -> str:
    return moves if isinstance(moves, str) else " ".join(listed(moves, "moves"))


def _toml(value: object) -> str:
    # JSON's strings and lists are TOML's too, but for how they write the delete character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _words(state: StateLike) -> str:
    if isinstance(state, str):
        return state
    items = listed(state, "a state")
    if _is_nested(items):
        return "/".join(_words(row) for row in items)
    return " ".join("." if item is None else str(item) for item in items)


def definition_text(
    moves: Mapping[str, MoveLike] | Sequence[MoveLike],
    costs: Mapping[str, int],
    keys: Mapping[str, StateLike | None],
) -> str:
    if not isinstance(moves, Mapping):
        moves = {f"g{number}": move for number, move in enumerate(listed(moves, "moves"), 1)}
    for name in costs.keys() - moves.keys():
        raise PuzzleError(f"costs names {name!r}, which is no move")
    items = {
        name: move if isinstance(move, str) else listed(move, "a move")
        for name, move in moves.items()
    }
    cycles = {
        name: move for name, move in items.items() if isinstance(move, list) and _is_nested(move)
    }
    shift = int(any(0 in list(cycle) for move in cycles.values() for cycle in move))
    lines = [f"{key} = {_toml(_words(value))}" for key, value in keys.items() if value is not None]
    lines.append("[moves]")
    for name, move in items.items():
        if name in cycles:
            shifted = ([operator.index(cell) + shift for cell in cycle] for cycle in cycles[name])
            move = "".join(f"({_words(cycle)})" for cycle in shifted)
        elif not isinstance(move, str):
            move = [operator.index(cell) for cell in move]
        cost = operator.index(costs.get(name, 1))
        lines.append(f"{_toml(str(name))} = {{ perm = {_toml(move)}, cost = {cost} }}")
    return "\n".join(lines)
