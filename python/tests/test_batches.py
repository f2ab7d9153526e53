import itertools
import pickle

import numpy as np
import pytest

from permutant import Puzzle, PuzzleError

EIGHT = Puzzle("slide:3x3")
BOARD = Puzzle("slide:6x6")
HOPELESS = [0, *range(35, 0, -1)]
EASY = BOARD.apply("U L")


class Enough(Exception):
    pass


def after(done):
    """A listener that stops the work a little after so many answers."""
    reports = itertools.count()

    def listen(progress):
        if progress.done >= done and next(reports) >= 3:
            raise Enough

    return listen


def test_an_interrupted_batch_keeps_its_answers():
    states = [EASY, HOPELESS, EASY, HOPELESS, HOPELESS]
    with pytest.raises(Enough) as caught:
        BOARD.solve_many(states, threads=2, progress=after(1))
    first, hard, later = caught.value.answers[:3]
    assert (first.length, later.length) == (2, 2) and hard.status in ("found", "stopped")
    with pytest.raises(Enough) as caught:
        BOARD.distances(np.array(states), threads=2, progress=after(1))
    assert caught.value.answers[:3].tolist() == [2, -2, 2]
    answers = BOARD.solve_iter(states, threads=2, progress=after(1))
    assert next(answers).length == 2
    with pytest.raises(Enough) as caught:
        next(answers)
    assert caught.value.answers[1].length == 2
    with pytest.raises(Enough) as caught:
        BOARD.scramble(10**12, seed=1, progress=after(1))
    assert caught.value.answers[:3] == BOARD.scramble(3, seed=1)


def test_answers_are_yielded_in_order_as_they_come():
    answers = BOARD.solve_iter([EASY, HOPELESS])
    assert next(answers).length == 2
    answers.close()
    states = EIGHT.scramble(3000, seed=1)
    lengths = EIGHT.distances(states)
    for source in (states, np.array(states), itertools.cycle(states)):
        assert [own.length for own in itertools.islice(EIGHT.solve_iter(source), 3000)] == lengths
    assert list(EIGHT.solve_iter([])) == list(EIGHT.solve_iter(iter([]))) == []
    with pytest.raises(PuzzleError, match="state 5: "):
        list(EIGHT.solve_iter(iter([*states[:5], "1 1 3/4 5 6/7 8 0"])))


def test_a_work_folder_keeps_answers_and_is_free_after_each_call(tmp_path):
    states = EIGHT.scramble(5, seed=1)
    lengths = EIGHT.distances(states, work=tmp_path / "solve")
    for _ in range(10):
        again = EIGHT.solve_many(states, work=tmp_path / "solve", stats=True)
        assert [(own.length, own.stats.engine) for own in again] == [
            (n, "journal") for n in lengths
        ]
        assert len(list(EIGHT.solve_iter(iter(states), work=tmp_path / "solve"))) == 5
        assert EIGHT.solve(states[0], work=tmp_path / "solve").length == lengths[0]
    assert not EIGHT.explore(max_depth=3, work=tmp_path / "count").complete
    assert EIGHT.explore(work=tmp_path / "count").states == 181_440
    assert any((tmp_path / "count").iterdir())


def test_stats_need_no_explanation(capsys):
    assert EIGHT.solve("867254301", stats=True).stats.engine
    assert capsys.readouterr().err == ""


def test_a_plain_slide_takes_its_shape_from_each_call():
    slide = pickle.loads(pickle.dumps(Puzzle("slide", notation="tile")))
    assert slide.solve([[1, 2, 3], [4, 0, 5]]).moves == ["L"]
    assert slide.solve("1 2 0 3").length == slide.check([1, 2, 0, 3], "L", optimal=True).shortest
    assert slide.distances(np.array([[[1, 2], [3, 4], [0, 5]]])).tolist() == [1]
    assert slide.solve(slide.apply("R R", from_="1 2 3/4 5 0")).length == 2
    assert slide.info(from_="1 2 3/4 5 0").states == len(slide.graph(from_="1 2/3 4/5 0").states)
    for ask in (lambda: slide.cells, slide.scramble, lambda: slide.solve([1, 2, 3, 4, 5, 0])):
        with pytest.raises(PuzzleError, match="shape"):
            ask()


def test_info():
    info = Puzzle("cube:3").info()
    assert (info.states, info.symmetries, info.cells) == (43_252_003_274_489_856_000, 48, 54)
    assert [(own.pieces, own.orientations) for own in info.orbits] == [(8, 3), (12, 2)]
    assert info.orbits[0].cells[0] == [0, 36, 47]


def test_levels_walks_and_scrambles():
    levels = EIGHT.scramble(3, distance=(5, 25), rising=True, solutions=1, with_solution=True)
    assert [level.distance for level in levels] == [5, 15, 25]
    for level in levels:
        assert EIGHT.solve(level.state, all=True).solutions == [level.solution]
    assert EIGHT.apply(EIGHT.scramble(as_="moves", seed=2, effort=1)) == EIGHT.scramble(seed=2)
    with pytest.warns(RuntimeWarning, match="not uniform") as caught:
        assert len(EIGHT.scramble(walk=7, as_="moves")) == 7
    assert caught[0].filename == __file__
    with pytest.raises(PuzzleError, match="range"):
        EIGHT.scramble(3, rising=True)


def test_stages_and_free_moves():
    cube = Puzzle("cube:3")
    assert "cross" in cube.goal_names
    staged = cube.solve(scramble="R U F", to="eo", then=["dr", "solved"], first=True)
    assert [stage.goal for stage in staged.stages] == ["eo", "dr", "solved"]
    assert [move for stage in staged.stages for move in stage.moves] == staged.moves
    assert cube.check("moves:R U F", staged.moves)
    (freed,) = cube.solve_many(["moves:U R U2"], free=["U"])
    assert (freed.length, freed.moves, freed.stages[0].moves) == (1, ["U2", "R'", "U'"], ["R'"])
    assert cube.solve(cube.scramble(to="dr", distance=2), to="dr").length == 2
    with pytest.raises(PuzzleError, match="first stage"):
        cube.solve("solved", then="dr")


def test_a_notebook_draws_outlines():
    assert Puzzle("megaminx").solved._repr_svg_().count("<polygon") == 132
    assert Puzzle("square-1").solved._repr_svg_().count("<polygon") == 16 + 24 + 2
