"""Lists and cycles of moves, as the text of a definition."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

from ._errors import PuzzleError
from ._results import words
from ._text import images, is_nested, listed

MoveLike = Union[str, Iterable[int], Iterable[Iterable[int]]]
"""A list of sources, a list of cycles, cycles as text, or a `Permutation` of SymPy."""


def _toml(value: object) -> str:
    # JSON's strings and lists are TOML's too, but for how they write the delete character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _numbers(cells: Any) -> list[int]:
    return [operator.index(cell) for cell in listed(cells, "a cycle")]


def _cycles(ends: list[int]) -> list[list[int]]:
    """The cycles of cells that go to `ends`, with each cell that stays as a cycle of one."""
    cycles, left = [], dict(enumerate(ends))
    for cell in range(len(ends)):
        cycle = []
        while cell in left:
            cycle.append(cell)
            cell = left.pop(cell)
        cycles += [cycle] if cycle else []
    return cycles


def _parts(name: str, move: MoveLike) -> tuple[bool, list[list[int]]]:
    """Whether the move is in cycles; and those, or else its one list."""
    if (ends := images(move)) is not None:
        return True, _cycles(ends)
    if not isinstance(move, str):
        items = listed(move, "a move")
        return (
            (True, list(map(_numbers, items))) if is_nested(items) else (False, [_numbers(items)])
        )
    if not re.fullmatch(r"(\s*\([\s,0-9]*\))+\s*", move):
        raise PuzzleError(f'move {name} is not in cycles such as "(1 2 3)(4 5)"')
    return True, [list(map(int, re.findall("[0-9]+", cycle))) for cycle in move.split(")")[:-1]]


def _perm(name: str, in_cycles: bool, parts: list[list[int]], base: int) -> str | list[int]:
    shifted = [[cell + 1 - base for cell in part] for part in parts]
    if min((cell for part in shifted for cell in part), default=1) < 1:
        raise PuzzleError(f"move {name} names a cell below {base}")
    if in_cycles:
        return "".join(f"({words(cycle)})" for cycle in shifted)
    if 1 not in shifted[0]:
        raise PuzzleError(f"move {name} does not count from {base}, as the others do")
    if shifted[0] == list(range(1, len(shifted[0]) + 1)):
        raise PuzzleError(f"move {name} changes nothing; a cycle goes in a list: [(1, 2, 3)]")
    return shifted[0]


def definition_text(
    moves: Mapping[str, MoveLike] | Sequence[MoveLike],
    costs: Mapping[str, int],
    base: int | None,
    keys: dict[str, Any],
) -> str:
    # Iterating a `PermutationGroup` of SymPy would give all its elements.
    moves = getattr(moves, "generators", moves)
    if not isinstance(moves, Mapping):
        moves = {f"g{number}": move for number, move in enumerate(listed(moves, "moves"), 1)}
    for name in costs.keys() - moves.keys():
        raise PuzzleError(f"costs names {name!r}, which is no move")
    parsed = {name: _parts(name, move) for name, move in moves.items()}
    named = [cell for _, parts in parsed.values() for part in parts for cell in part]
    if base not in (None, 0, 1):
        raise PuzzleError(f"base is 0 or 1, not {base!r}")
    base = int(0 not in named) if base is None else base
    if keys["layout"] is not None:
        rows = [listed(row, "a row") for row in listed(keys["layout"], "layout")]
        named += [cell for row in rows for cell in row if cell is not None]
        places = (["." if cell is None else cell + 1 - base for cell in row] for row in rows)
        keys["layout"] = "/".join(map(words, places))
    if keys["solved"] is None and base == 0:
        keys["solved"] = range(min(max(named, default=0), 1 << 16) + 1)
    if keys["solved"] is not None and not isinstance(keys["solved"], str):
        labels = listed(keys["solved"], "solved")
        if is_nested(labels):
            raise PuzzleError("solved is one list, in cell order; `layout` gives the rows")
        keys["solved"] = list(map(str, labels))
    lines = [f"{key} = {_toml(value)}" for key, value in keys.items() if value is not None]
    lines.append("[moves]")
    for name, (in_cycles, parts) in parsed.items():
        perm, cost = _toml(_perm(name, in_cycles, parts, base)), operator.index(costs.get(name, 1))
        lines.append(f"{_toml(str(name))} = {{ perm = {perm}, cost = {cost} }}")
    return "\n".join(lines)
