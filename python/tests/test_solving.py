import dataclasses
import doctest
import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from sympy import combinatorics

import permutant
from permutant import LimitError, Puzzle, PuzzleError

ROOT = Path(__file__).parents[2]
EIGHT = Puzzle("slide:3x3")
ROWS = [[4, 1, 3], [0, 2, 6], [7, 5, 8]]


def test_the_hardest_eight_puzzle():
    solution = EIGHT.solve([[8, 6, 7], [2, 5, 4], [3, 0, 1]])
    assert (solution.status, solution.length, solution.cost) == ("optimal", 31, 31)
    assert solution.lower_bound == len(solution.moves) == 31


@pytest.mark.parametrize(
    "state",
    [
        "4 1 3/0 2 6/7 5 8",
        ROWS,
        tuple(map(tuple, ROWS)),
        [4, 1, 3, None, 2, 6, 7, 5, 8],
        list("413026758"),
        np.array(ROWS),
        np.array(ROWS, dtype=np.uint8).ravel(),
        np.array(ROWS, dtype=float),
        np.asfortranarray(ROWS),
        list(np.array(ROWS)),
        list(np.array(ROWS).ravel()),
    ],
)
def test_every_spelling_of_a_state(state):
    assert EIGHT.solve(state).moves == list("URDDR")


@pytest.mark.parametrize(
    "state",
    [
        [7, 4, 1, 3, 0, 2, 6, 7, 5, 8],
        [413026758],
        [[4, 1, 3], [0, 2, 6]],
        [1] * 9,
        "",
        [],
        [[3], *ROWS],
        ["4 1", 3, 0, 2, 6, 7, 5, 8, ""],
    ],
)
def test_what_is_no_state_is_refused(state):
    with pytest.raises(PuzzleError):
        EIGHT.solve(state)


@pytest.mark.parametrize("state", [set(range(9)), dict.fromkeys(range(9)), bytes(range(9)), 5])
def test_what_has_no_order_is_refused(state):
    with pytest.raises(TypeError):
        EIGHT.solve(state)


def test_statuses():
    unsolvable = EIGHT.solve("3 6 0/8 1 2/7 4 5")
    assert (unsolvable.status, unsolvable.moves, unsolvable.length) == ("unsolvable", None, None)
    assert "parity" in unsolvable.reason
    stopped = EIGHT.solve(ROWS, max_depth=3)
    assert (stopped.status, stopped.moves) == ("stopped", None)
    assert stopped.lower_bound > 3
    large = Puzzle("slide:8x8")
    state = large.scramble(seed=1)
    found = large.solve(state, fast=True)
    assert found.status == "found" and found.lower_bound < found.length
    assert large.check(state, found) and found and not stopped and not unsolvable


def test_the_options_of_the_command_line():
    assert Puzzle("magic-square").solve(
        "6 4 2 8 1 3 5 7", from_="solved", first=True
    ).moves == list("CBCCB")
    assert len(EIGHT.solve("2 3 4 1 5 x 7 6 8", all=True).solutions) == 4
    assert len(EIGHT.solve("2 3 4 1 5 x 7 6 8", all=True, limit=3).solutions) == 3
    assert EIGHT.solve("283104765", to="snail").length == 4
    assert EIGHT.solve("283104765", to_any=["solved", "snail"]).length == 4
    assert EIGHT.solve(from_="564178X23", to="7568X4123", first=True).moves == list("URRULLDR")
    assert EIGHT.solve("1 1 2/3 4 5/7 6 0", to="1 1 2/3 4 5/6 7 0").length == 22
    assert Puzzle("pancake:4").solve("b a a b", from_="a a b b").length == 1
    assert EIGHT.solve(ROWS, notation="tile").moves == list("DLUUL")
    assert EIGHT.solve(ROWS, metric="multi").length == 4
    assert EIGHT.solve(ROWS, wildcards=9).length == 0
    assert EIGHT.solve(ROWS, time="1m30s", memory="64M", threads=1).length == 5
    cube = Puzzle("cube:3")
    assert cube.solve(scramble="R2 U").moves == ["U'", "R2"]
    assert cube.solve(scramble=["R2", "U"], metric="quarter").length == 3
    assert cube.solve(scramble="F", moves="U,R").status == "unsolvable"
    assert Puzzle("cube:3", moves=["U", "R2"]).moves == ["U", "U2", "U'", "R2"]


@pytest.mark.parametrize(
    "options",
    [
        {"time": 0},
        {"time": "soon"},
        {"time": "-5s"},
        {"time": float("nan")},
        {"memory": "512"},
        {"memory": 512},
        {"threads": 0},
        {"max_depth": -1},
        {"limit": 2},
        {"fast": True, "all": True},
        {"metric": "quarter"},
        {"notation": "tiles"},
        {"moves": ""},
        {"to_any": []},
        {"from_": "solved", "to": "snail"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(PuzzleError):
        EIGHT.solve(ROWS, **options)


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="fast"):
        EIGHT.explore(fast=True)


def test_batches_keep_their_order():
    states = EIGHT.scramble(200, seed=1) + [[3, 6, 0, 8, 1, 2, 7, 4, 5]]
    expected = [EIGHT.solve(state).length for state in states]
    assert [solution.length for solution in EIGHT.solve_many(iter(states))] == expected
    expected[-1] = -1
    assert EIGHT.distances(states) == expected
    for array in (np.array(states), np.array(states).reshape(-1, 3, 3)):
        distances = EIGHT.distances(array)
        assert distances.dtype == np.int64 and distances.tolist() == expected
    assert EIGHT.distances([ROWS], max_depth=2) == [-2]
    assert EIGHT.solve_many([]) == []


@pytest.mark.parametrize("bad", [[1] * 9, [1]])
def test_a_bad_state_in_a_batch_is_named(bad):
    with pytest.raises(PuzzleError, match="state 1"):
        EIGHT.distances([ROWS, bad])


def test_explore():
    census = Puzzle("pancake:4").explore(farthest=1)
    assert (census.counts, census.states, census.depth) == ([1, 3, 6, 11, 3], 24, 4)
    assert census.complete and census.farthest == [[2, 4, 1, 3]]
    partial = EIGHT.explore(max_depth=2)
    assert (partial.counts, partial.complete) == ([1, 2, 4], False)
    assert Puzzle("pancake:4").explore(to="1 2 ? ?").counts[0] == 2
    assert Puzzle("cube:3").count_states() == 43_252_003_274_489_856_000
    assert Puzzle("cube:3").count_states(moves="U,R", from_="moves:F") == 73_483_200


def test_scramble():
    assert EIGHT.scramble(5, seed=3) == EIGHT.scramble(5, seed=3) != EIGHT.scramble(5, seed=4)
    assert EIGHT.solve(EIGHT.scramble(distance=12)).length == 12
    assert set(EIGHT.distances(EIGHT.scramble(40, seed=1, distance=range(20, 22)))) == {20, 21}
    assert EIGHT.distances(EIGHT.scramble(3, unsolvable=True)) == [-1] * 3
    assert len(set(map(tuple, Puzzle("slide:2x2").scramble(12, unique=True)))) == 12
    with pytest.raises(PuzzleError):
        EIGHT.scramble(distance=32)
    with pytest.raises(LimitError):
        Puzzle("slide:7x7").scramble(distance=200, time=0.05)


def test_apply_check_and_shorten():
    assert EIGHT.apply("URDDR", from_=ROWS) == EIGHT.solved == [1, 2, 3, 4, 5, 6, 7, 8, 0]
    assert str(Puzzle("burnt-pancake:3").apply(["R2"])) == "-2 -1 3"
    check = EIGHT.check(ROWS, "URDDRLR", optimal=True)
    assert (bool(check), check.length, check.shortest, check.excess) == (True, 7, 5, 2)
    assert not EIGHT.check(ROWS, "U") and "cannot be made" in EIGHT.check(ROWS, "UU").reason
    assert EIGHT.shorten(ROWS, "RLURDDRLR").moves == list("URDDR")
    with pytest.raises(PuzzleError):
        EIGHT.shorten(ROWS, "U")


@pytest.mark.parametrize(
    "moves",
    [
        {"g1": [2, 3, 1, 4], "g2": [1, 3, 4, 2]},
        np.array([[1, 2, 0, 3], [0, 2, 3, 1]]),
        [[(1, 3, 2)], [(2, 4, 3)]],
        [[(0, 2, 1)], [(1, 3, 2)]],
        ["(1 3 2)", "(2 4 3)"],
    ],
)
def test_lists_and_cycles_make_the_same_puzzle(moves):
    puzzle = Puzzle.from_moves(moves, solved=[1, 2, 3, 4])
    assert (puzzle.apply("g1"), puzzle.apply("g2")) == ([2, 3, 1, 4], [1, 3, 4, 2])
    assert puzzle.solve([2, 1, 3, 4]).status == "unsolvable"


def test_moves_from_0_have_pieces_from_0():
    puzzle = Puzzle.from_moves({"a": [1, 0, 2], "b": "(1 2)"}, layout=[[0, None], [1, 2]])
    assert (puzzle.solved, puzzle.apply("a"), puzzle.apply("b")) == (
        [0, 1, 2],
        [1, 0, 2],
        [0, 2, 1],
    )
    assert Puzzle.from_moves([[(1, 2)]], base=0).apply("g1") == [0, 2, 1]


@pytest.mark.parametrize(
    ("moves", "keys"),
    [
        ([[1, 0, 2], [2, 1, 3]], {}),
        ([(1, 2, 3)], {}),
        ([[(0, 1)]], {"base": 1}),
        (["1 2"], {}),
        (["(1 2)"], {"solved": [["a", "b"], ["c", "d"]]}),
    ],
)
def test_moves_that_could_be_misread_are_refused(moves, keys):
    with pytest.raises(PuzzleError):
        Puzzle.from_moves(moves, **keys)


def test_a_data_frame_is_read_by_its_rows():
    class Frame:
        def __iter__(self):
            return iter(range(9))

        def __array__(self):
            return np.array(ROWS).reshape(1, 9)

    assert EIGHT.distances(Frame()).tolist() == [5]


def test_a_cube_may_be_given_by_faces():
    cube = Puzzle("cube:3")
    assert cube.solve(
        np.array(cube.apply("R")).reshape(6, 3, 3), moves=np.array(["R", "U"])
    ).moves == ["R'"]


def test_labels_costs_and_closure():
    moves = {"turn": "(1 2 3 4)", 'sw"p': "(1 2)"}
    puzzle = Puzzle.from_moves(moves, solved=list("aabb"), costs={"turn": 3}, closure="inverses")
    solution = puzzle.solve("b a a b")
    assert (solution.moves, solution.cost) == (["turn'"], 3)
    assert Puzzle.from_definition(puzzle.definition()).moves == ["turn", "turn'", 'sw"p']


def test_files(tmp_path):
    assert Puzzle(ROOT / "examples/magic-square.toml").explore().depth == 15
    path = tmp_path / "bad.toml"
    path.write_text('solved = "1 2 3"\n[moves]\nA = [1, 1, 2]\n')
    with pytest.raises(PuzzleError, match="bad.toml, line 3") as caught:
        Puzzle(str(path))
    assert caught.value.line == 3
    assert "slide:RxC" in permutant.builtin_puzzles()


def test_results_can_be_pickled():
    for result in (EIGHT.solve(ROWS), EIGHT.solved, Puzzle("pancake:4").explore()):
        assert pickle.loads(pickle.dumps(result)) == result
    for puzzle in (Puzzle("cube:3", moves="U,R"), Puzzle.from_moves(["(1 2)"])):
        assert pickle.loads(pickle.dumps(puzzle)).moves == puzzle.moves


def test_the_examples_in_the_manual():
    manual = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    recipes = doctest.testfile(str(ROOT / "docs/recipes.md"), module_relative=False)
    for results in (manual, recipes, doctest.testmod(permutant)):
        assert results.attempted > 0 and results.failed == 0


def test_a_solution_is_a_plain_record():
    assert dataclasses.asdict(EIGHT.solve(ROWS))["moves"] == ["U", "R", "D", "D", "R"]


def test_limits_are_for_the_search_of_a_check():
    assert EIGHT.check(ROWS, "URDDR", optimal=True, max_depth=2).lower_bound in (3, 4, 5)
    with pytest.raises(PuzzleError, match="optimal=True"):
        EIGHT.check(ROWS, "URDDR", time=1)


def test_a_permutation_of_sympy_means_what_it_does_there():
    a, b = combinatorics.Permutation(0, 1, 2, 3), combinatorics.Permutation(3)(0, 1)
    puzzle = Puzzle.from_moves({"a": a, "b": b})
    assert puzzle.solve(a * b, from_="solved").moves == ["a", "b"]
    assert puzzle.distances([~a, a, combinatorics.Permutation(0, 1)]) == [1, 3, 1]
    group = combinatorics.PermutationGroup(combinatorics.Permutation(1, 2, size=5), a)
    assert Puzzle.from_moves(group).moves == ["g1", "g2"]
    assert Puzzle.from_moves(group).count_states() == group.order()


def test_a_label_may_hold_a_space():
    puzzle = Puzzle.from_moves({"a": [(1, 2, 3)]}, solved=["light blue", "red", "a/b"])
    state = puzzle.apply("a")
    assert state == ["a/b", "light blue", "red"]
    assert [puzzle.solve(given).length for given in (state, list(state), str(state))] == [2, 2, 2]


def test_options_are_spelt_as_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PERMUTANT_CACHE", str(tmp_path))
    options = {"metric": "qtm", "moves": "<U,R>", "time": "1min 30sec", "memory": "1 GiB"}
    assert Puzzle("cube:2").solve(scramble="R2 U", **options).length == 3
    stacks = Puzzle("pancake:9")
    assert max(stacks.distances(stacks.scramble(3000, seed=1), no_cache=True)) == 10
    assert not list(tmp_path.iterdir())
    assert Puzzle("pancake:5").solve([3, 2, 0, 1, 4]).length == 2


def test_a_search_can_be_seen_and_steered(capsys):
    assert EIGHT.solve(ROWS).stats is None
    solution = EIGHT.solve(ROWS, engine="ida-general", explain=True)
    assert (solution.length, solution.stats.engine) == (5, "ida-general")
    assert "ida-general runs" in capsys.readouterr().err
    with pytest.raises(PuzzleError, match="no slides"):
        EIGHT.solve(ROWS, engine="ida-permutation")
    with pytest.raises(PuzzleError, match="one of auto"):
        EIGHT.solve(ROWS, engine="fastest")
    board = Puzzle("slide:5x5")
    assert "effort" in board.solve(board.scramble(seed=1), effort=1).reason


def test_tables_outlast_a_change_of_limit_or_goal(capsys):
    stacks = Puzzle("pancake:7")
    options = {"engine": "lookup", "explain": True, "no_cache": True}
    stacks.solve([2, 4, 6, 1, 3, 5, 7], time=60, **options)
    assert "got pancake:7" in capsys.readouterr().err
    assert stacks.solve([2, 4, 6, 1, 3, 5, 7], time=50, to=[7, 6, 5, 4, 3, 2, 1], **options)
    assert "got" not in capsys.readouterr().err


def test_a_long_batch_is_the_same_in_every_form():
    board = Puzzle("slide:2x3")
    states = [list(order) for order in itertools.permutations(range(6))]
    costs = [board.solve(state).cost for state in states]
    expected = [-1 if cost is None else cost for cost in costs] * 5
    array = np.array(states * 5)
    for form in (states * 5, array, array.astype(np.uint8), array.reshape(-1, 2, 3)):
        assert list(board.distances(form)) == expected
    assert board.distances(np.asfortranarray(array), from_="solved").tolist() == expected
    assert [answer.cost for answer in board.solve_many(array)] == costs * 5
    array[3000, 0] = 17
    with pytest.raises(PuzzleError, match="state 3000"):
        board.distances(array)
