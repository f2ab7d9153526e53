"""Shortest solutions, proofs and state counts for any puzzle that rearranges pieces.

>>> from permutant import Puzzle
>>> Puzzle("slide:3x3").solve([[4, 1, 3], [0, 2, 6], [7, 5, 8]]).moves
['U', 'R', 'D', 'D', 'R']
"""

from . import _native
from ._errors import LimitError, PuzzleError
from ._progress import Progress
from ._puzzle import Puzzle
from ._results import (
    Census,
    Check,
    Graph,
    Info,
    Level,
    Neighbours,
    Orbit,
    Solution,
    Stage,
    State,
    Stats,
)

__version__ = _native.VERSION
__all__ = [
    "Census",
    "Check",
    "Graph",
    "Info",
    "Level",
    "LimitError",
    "Neighbours",
    "Orbit",
    "Progress",
    "Puzzle",
    "PuzzleError",
    "Solution",
    "Stage",
    "State",
    "Stats",
    "builtin_puzzles",
]


def builtin_puzzles() -> dict[str, str]:
    """The names of the built-in puzzles, with a capital letter for each size, and what each is."""
    return dict(_native.builtins())
