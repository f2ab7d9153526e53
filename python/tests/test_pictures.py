import pickle
from pathlib import Path

import pytest

from permutant import Puzzle, PuzzleError

EXAMPLES = Path(__file__).parents[2] / "examples"
CLASSIC = "BAAC/BAAC/DFFE/DGHE/I..J"
JAM = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM"


@pytest.mark.parametrize(
    "state", [CLASSIC, CLASSIC.split("/"), [list(row) for row in CLASSIC.split("/")]]
)
def test_a_layout_in_any_form(state):
    klotski = Puzzle("klotski")
    solution = klotski.solve(state)
    assert (solution.status, solution.length) == ("optimal", 81)
    assert klotski.check(state, solution.moves).solves
    assert klotski.solve(state, metric="single").length == 116


def test_a_batch_mixes_boards():
    states = ["aabb/bbaa/-", [["x", "y", "x", "y"], ["y", "x", "y", "x"], []], "ab/ba"]
    water = Puzzle("water-sort")
    assert [solution.length for solution in water.solve_many(states)] == [3, 7, None]
    assert list(water.distances(states)) == [3, 7, -1]


def test_a_state_that_comes_back_can_be_given_again():
    klotski = Puzzle("klotski")
    board = "CAAB/CAAB/ZZ.K/LM.N/OPQR"
    solution = klotski.solve(board)
    after = klotski.apply(solution.moves[:3], from_=board)
    for state in (after, pickle.loads(pickle.dumps(after))):
        assert klotski.solve(state).length == solution.length - 3


def test_tubes_in_cell_order():
    water = Puzzle("water-sort")
    state = water.scramble(distance=6, seed=1)
    assert water.solve(state).length == water.solve(list(state)).length == 6


def test_levels_and_counts():
    cars = Puzzle("rush-hour")
    assert cars.explore(from_=JAM).states == 2332
    assert cars.solve(cars.scramble(hardest=True, from_=JAM)).length == 60
    assert list(cars.distances(cars.scramble(3, distance=20, from_=JAM))) == [20] * 3


def test_a_move_costs_what_its_piece_does():
    weighted = Puzzle(EXAMPLES / "weighted-fifteen.toml")
    state = weighted.apply("L U")
    assert weighted.solve(state).cost == weighted.check(state, "D R").cost == 26


def test_a_bad_picture_names_its_cause():
    with pytest.raises(PuzzleError, match="which is smaller"):
        Puzzle("hanoi:3,3").solve([[2, 3], [1], []])
