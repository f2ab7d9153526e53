"""NumPy arrays of states, to and from the library's codes, with no Python object for each state."""

from __future__ import annotations

from typing import Any

from ._errors import PuzzleError
from ._native import Model, StateList
from ._results import pieces_of
from ._text import batch_texts, moves_text


def _pieces(model: Model) -> Any:
    """What a `State` has for each code."""
    import numpy

    # Quotes are for text only.
    words = [word[1:-1] if word[0] == word[-1] == '"' else word for word in model.piece_words()]
    return numpy.array(pieces_of(words))


def _is_in_cell_order(shape: tuple[int, ...], model: Model) -> bool:
    if len(shape) != 2:
        return shape == (model.cells,)
    is_stack, places, *_ = model.figure()
    grid = [[column, row] for row in range(shape[0]) for column in range(shape[1])]
    return not (is_stack or model.is_pictured) and places == grid


def state_list(states: Any, model: Model) -> StateList:
    """What is not plainly an array of the puzzle's own pieces is read as text."""
    import numpy

    if isinstance(states, numpy.ndarray) and _is_in_cell_order(states.shape[1:], model):
        pieces, kind = _pieces(model), states.dtype.kind
        if kind == pieces.dtype.kind or (kind, pieces.dtype.kind) == ("u", "i"):
            order = numpy.argsort(pieces).astype(numpy.uint32)
            codes = order.take(numpy.searchsorted(pieces[order], states), mode="clip")
            if numpy.array_equal(pieces[codes], states):
                return StateList.from_codes(model, codes.tobytes())
    return StateList.from_texts(model, batch_texts(states, model))


def states_of(codes: bytearray, model: Model) -> Any:
    import numpy

    return _pieces(model)[numpy.frombuffer(codes, numpy.uint32)].reshape(-1, model.cells)


def numbers(data: bytearray) -> Any:
    import numpy

    return numpy.frombuffer(data, numpy.int64)


def sequences(moves: Any, count: int) -> str | tuple[bytes, int]:
    """The text of one sequence; or the numbers for `count` states, and how many each has."""
    import numpy

    is_numbers = isinstance(moves, (list, tuple)) and moves and not isinstance(moves[0], str)
    moves = numpy.asarray(moves) if is_numbers else moves
    if not isinstance(moves, numpy.ndarray) or (moves.dtype.kind, moves.ndim) == ("U", 1):
        return moves_text(moves)
    if moves.dtype.kind not in "iu" or moves.ndim not in (1, 2) or len(moves) != count:
        raise PuzzleError(
            f"moves must be one sequence, or whole numbers: one or a row for each of {count} states"
        )
    if moves.size and int(moves.max()) >= 1 << 63:
        raise PuzzleError(f"there is no move {moves.max()}")
    return moves.astype(numpy.int64).tobytes(), 1 if moves.ndim == 1 else moves.shape[1]
