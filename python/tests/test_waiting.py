import signal
import threading
import time

import pytest

from permutant import Puzzle

BOARD = Puzzle("slide:6x6")
HOPELESS = [0, *range(35, 0, -1)]
ENDLESS = {
    "solve": lambda **options: BOARD.solve(HOPELESS, **options),
    "solve_many": lambda **options: BOARD.solve_many([HOPELESS] * 20_000, **options),
    "distances": lambda **options: BOARD.distances([HOPELESS] * 3, **options),
    "explore": lambda **options: BOARD.explore(max_depth=200, **options),
    "scramble": lambda **options: BOARD.scramble(10**12, **options),
}


@pytest.fixture
def ctrl_c_is_heard():
    # A job in a shell's background starts with the signal ignored, and Python leaves it so.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("ctrl_c_is_heard")
@pytest.mark.parametrize("work", ENDLESS.values(), ids=ENDLESS.keys())
def test_ctrl_c_ends_the_work_and_spoils_no_later_call(work):
    # The timer's thread runs only if the work has let go of the interpreter.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert BOARD.solve(scramble="U L").length == 2
    time.sleep(0.2)
    before = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - before < 0.15, "a thread is still at work"


def test_progress_is_reported_and_may_stop_the_work():
    seen = []

    def listen(progress):
        seen.append(progress)
        if progress.states > 0:
            raise StopIteration

    with pytest.raises(StopIteration):
        BOARD.solve_many([HOPELESS], progress=listen)
    assert (seen[-1].done, seen[-1].total) == (0, 1) and seen[-1].depth > 0


def test_progress_is_drawn_and_wiped(capsys):
    assert BOARD.solve(HOPELESS, time=0.5, progress=True).status in ("found", "stopped")
    drawn = capsys.readouterr().err
    assert "searching, depth" in drawn and drawn.endswith(" \r")


def test_threads_may_share_a_puzzle():
    puzzle, lengths = Puzzle("slide:3x3"), {}

    def solve(distance):
        lengths[distance] = puzzle.solve(puzzle.scramble(distance=distance)).length

    threads = [threading.Thread(target=solve, args=[distance]) for distance in range(20, 28)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert lengths == {distance: distance for distance in range(20, 28)}
