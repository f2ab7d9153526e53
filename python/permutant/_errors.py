"""The exceptions of the package. A fault of the system, such as a full disk, is an OSError."""

from __future__ import annotations


class PuzzleError(ValueError):
    """A definition, a state, some moves or an option is wrong.

    `line` and `column` count from 1, and are None where the fault has no place in a text.
    """

    __module__ = "permutant"

    def __init__(self, message: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.line = line
        self.column = column


class LimitError(RuntimeError):
    """The time or the memory allowed was too little for any result."""

    __module__ = "permutant"
