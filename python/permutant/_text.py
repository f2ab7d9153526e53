"""Python's states and moves, as the text that the library reads."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ._errors import PuzzleError
from ._native import Model, number_texts
from ._results import Solution, State, state_of, words

StateLike = Union[str, Iterable[Any]]
"""Text, a list in cell order, a list of rows or of faces, a NumPy array of such a shape, or a
`Permutation` of SymPy."""
MovesLike = Union[str, Iterable[str], Solution]
_CELLS_AT_ONCE = 1 << 16


def listed(items: Any, what: str) -> list[Any]:
    # Iterating a data frame would give the names of its columns.
    if not hasattr(items, "tolist") and hasattr(items, "__array__"):
        items = items.__array__()
    if hasattr(items, "tolist"):
        items = items.tolist()
    # These have no order, or give numbers that nobody meant.
    if isinstance(items, (Mapping, set, frozenset, bytes, str)) or not isinstance(items, Iterable):
        raise TypeError(f"{what} cannot be {type(items).__name__}")
    return list(items)


def is_nested(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], Iterable) and not isinstance(items[0], str)


def _flat(items: list[Any]) -> list[Any]:
    if not is_nested(items):
        return items
    return [item for part in items for item in _flat(listed(part, "a row"))]


def images(permutation: Any) -> list[int] | None:
    """The cell that each cell's piece goes to, if this is a `Permutation` or a `Cycle` of SymPy.

    A list gives where each piece comes from, so as a list it would be read as its inverse.
    """
    is_sympy = type(permutation).__module__.startswith("sympy.combinatorics")
    return permutation.list() if is_sympy and hasattr(permutation, "list") else None


def _picture_text(state: Iterable[Any]) -> str:
    if isinstance(state, State):
        return str(state)
    items = listed(state, "a state")
    rows = [item if isinstance(item, (str, int)) else listed(item, "a row") for item in items]
    return json.dumps(rows, ensure_ascii=False)


def state_text(state: StateLike, model: Model) -> str:
    if isinstance(state, str):
        return state
    if model.is_pictured:
        return _picture_text(state)
    cells = model.cells
    if isinstance(state, (list, tuple)) and len(state) == cells and type(state[0]) is int:
        return words(state)
    ends = None if isinstance(state, list) else images(state)
    if ends is not None:
        if len(ends) > cells:
            raise PuzzleError(f"the permutation has {len(ends)} points, and the puzzle {cells}")
        solved = state_of(model, model.apply("solved", ""))
        return words([piece for _, piece in sorted(zip(ends, solved))] + solved[len(ends) :])
    items = listed(state, "a state")
    rows = [listed(row, "a row") for row in items] if is_nested(items) else []
    pieces = _flat(rows) if rows else items
    # In text, one number too many is an index, and a lone one a size or a packed state.
    if not len(pieces) - (pieces.count(".") if rows else 0) <= cells <= len(pieces):
        raise PuzzleError(f"the state has {len(pieces)} cells, where the puzzle has {cells}")
    if not rows or is_nested(rows[0]):
        return words(pieces)
    # A lone row would be taken for a flat list.
    return "/".join(map(words, rows)) + ("/" if len(rows) == 1 else "")


def board_text(state: StateLike) -> str:
    """The text of a sliding board whose shape is not yet known."""
    if isinstance(state, str):
        return state
    if isinstance(state, State) and state._model is not None:
        width = 1 + int(max(column for column, _ in state._model.figure()[1]))
        state = [state[first : first + width] for first in range(0, len(state), width)]
    items = listed(state, "a state")
    if not is_nested(items):
        return words(items)
    return "/".join(words(listed(row, "a row")) for row in items) + "/" * (len(items) == 1)


def batch_texts(states: Any, model: Model, first: int = 0) -> list[str]:
    """Errors count the states from `first`."""
    texts = None if model.is_pictured else _array_texts(states, model.cells)
    if texts is not None:
        return texts
    texts = []
    for index, state in enumerate(listed(states, "a batch of states"), first):
        try:
            texts.append(state_text(state, model))
        except PuzzleError as error:
            raise PuzzleError(f"state {index}: {error}") from None
    return texts


def _array_texts(states: Any, cells: int) -> list[str] | None:
    """What `state_text` gives for each, if this is a NumPy array of integers, flat or in rows."""
    kind = type(states)
    if (kind.__module__, kind.__name__) != ("numpy", "ndarray"):
        return None
    is_shaped = states.ndim == 2 or (states.ndim == 3 and states.shape[1] > 1)
    is_whole = states.dtype.kind == "i" or (states.dtype.kind == "u" and states.itemsize < 8)
    if not (is_shaped and is_whole and len(states) and states[0].size == cells):
        return None
    # In parts, so that no second copy of a large array is made, and Ctrl-C is heard.
    texts: list[str] = []
    step = 1 + _CELLS_AT_ONCE // cells
    for first in range(0, len(states), step):
        part = states[first : first + step].astype("int64")
        texts += number_texts(part.tobytes(), cells, states.shape[-1])
    return texts


def moves_text(moves: MovesLike) -> str:
    if isinstance(moves, Solution):
        if moves.moves is None:
            raise PuzzleError(f"that answer has no moves, as it is {moves.status}")
        moves = moves.moves
    return moves if isinstance(moves, str) else " ".join(listed(moves, "moves"))
