from pathlib import Path

import numpy as np
import pytest

from permutant import LimitError, Puzzle, PuzzleError

EXAMPLES = Path(__file__).parents[2] / "examples"
EIGHT = Puzzle("slide:3x3")
SMALL = ["slide:2x3", "burnt-pancake:4", "lx:5", "hanoi:3,3", "topspin:6,3"]


def after(puzzle, move, state):
    try:
        return puzzle.apply([move], from_=state)
    except PuzzleError:
        return None


@pytest.mark.parametrize(
    "name", [*SMALL, "cube:3", "rush-hour", EXAMPLES / "weighted-fifteen.toml"]
)
def test_neighbours_and_moves_agree_with_apply(name):
    puzzle = Puzzle(name)
    states = puzzle.graph(max_depth=2).states[:12]
    near = puzzle.neighbours(states)
    plain = [
        (index, move, end)
        for index, state in enumerate(states.tolist())
        for move in near.move_names
        if (end := after(puzzle, move, state)) is not None
    ]
    names = [near.move_names[move] for move in near.moves]
    assert list(zip(near.parents, names, near.states.tolist())) == plain
    assert np.array_equal(puzzle.apply_many(states[near.parents], near.moves), near.states)
    assert np.array_equal(puzzle.neighbours(states.tolist()).states, near.states)
    costs = [puzzle.check(states[index], [move]).cost for index, move, _ in plain]
    assert near.costs.tolist() == costs


@pytest.mark.parametrize("name", SMALL)
def test_the_graph_has_the_states_that_explore_counts(name):
    puzzle = Puzzle(name)
    graph = puzzle.graph()
    assert np.bincount(graph.distances).tolist() == puzzle.explore().counts
    before, behind, moves = graph.edges.T
    assert np.array_equal(puzzle.apply_many(graph.states[before], moves), graph.states[behind])
    assert len(graph.edges) == len(puzzle.neighbours(graph.states).moves)
    assert np.array_equal(graph.solved, puzzle.distances(graph.states) == 0)


def test_the_graph_of_a_family_and_one_that_is_too_large():
    graph = Puzzle("klotski").graph(from_="BAAC/BAAC/DFFE/DGHE/I..J")
    assert (len(graph.states), graph.distances[graph.solved].min()) == (25_955, 81)
    with pytest.raises(LimitError, match="does not fit"):
        Puzzle("cube:3").graph()


@pytest.mark.parametrize("name", [*SMALL, "slide:3x3", "pancake:7", "cube:2", "klotski"])
def test_lower_bounds_are_admissible(name):
    puzzle = Puzzle(name)
    states = puzzle.graph(max_depth=5 if name == "cube:2" else None).states
    states = states[:: 1 + len(states) // (20 if name == "klotski" else 2000)]
    bounds, distances = puzzle.lower_bounds(states), puzzle.distances(states)
    assert (bounds <= distances).all() and bounds.max() > (name not in ("klotski", "hanoi:3,3"))
    assert np.array_equal(bounds == 0, distances == 0)


def test_lower_bounds_take_a_goal_and_tell_what_is_unsolvable():
    boards = np.array([[[1, 2, 3], [8, 0, 4], [7, 6, 5]], [[1, 2, 3], [4, 5, 6], [0, 7, 8]]])
    assert EIGHT.lower_bounds(boards).tolist() == [-1, 2]
    assert EIGHT.lower_bounds(boards.astype(np.uint8), to="snail").tolist() == [0, -1]


def test_one_sequence_for_all_or_a_row_for_each():
    states, up = np.array([EIGHT.solved] * 2), EIGHT.moves.index("U")
    for moves in ("U U", ["U", "U"], [[up, up], [up, up]]):
        assert EIGHT.apply_many(states, moves).tolist() == [EIGHT.apply("U U")] * 2
    assert EIGHT.apply_many(states, [up, -1]).tolist() == [EIGHT.apply("U"), EIGHT.solved]
    assert EIGHT.apply_many(states[:0], "U").shape == EIGHT.neighbours([]).states.shape == (0, 9)


@pytest.mark.parametrize(
    ("states", "moves", "complaint"),
    [
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0], [1, 1, 3, 4, 5, 6, 7, 8, 0]], "", "state 1: tile 1 appears"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0], [1, 2, 3, 4, 5, 6, 7, 80, 0]], "", "state 1: .*80"),
        ([[1, 2, 3, 0]], "", "state 0: the state has 4 cells"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0], [0, 1, 2, 3, 4, 5, 6, 7, 8]], "U", "state 1: move 1"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0]], [4], "there is no move 4"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0]], [-2], "there is no move -2"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0]], [1, 1], "for each of 1 states"),
        ([[1, 2, 3, 4, 5, 6, 7, 8, 0]], [0.5], "whole numbers"),
    ],
)
def test_a_bad_state_or_move_is_named(states, moves, complaint):
    with pytest.raises(PuzzleError, match=complaint):
        EIGHT.apply_many(np.array(states), moves)
