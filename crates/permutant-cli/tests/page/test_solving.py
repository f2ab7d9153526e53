"""Tasks, searches, hints, playback and the chart."""

import re

from actions import FIVE_MOVES, SOLVED, copied, enter, keys, press, says, shows, visit
from playwright.sync_api import expect

HOPELESS = " ".join(map(str, [0, *range(35, 0, -1)]))
PAIRS = """solved = "a b c d"
closure = "inverses"
forbidden_pairs = [["B", "A'"]]
forbidden_groups = [["A", "A'"]]
[moves]
A = "(1 2 3)"
B = "(3 4)"
"""


def shortest(page, verdict):
    press(page, "Find the shortest")
    says(page, "verdict", verdict)


def test_baekjoon_1682_in_both_directions(page):
    visit(page, "4 1 2 3 6 7 8 5", puzzle="magic-square")
    shortest(page, "3 moves")
    page.get_by_label("Make a target from solved").check()
    expect(page.locator("#target")).to_have_value("4 1 2 3 6 7 8 5")
    shortest(page, "1 move,")
    page.fill("#target", "6 4 2 8 1 3 5 7")
    shortest(page, "5 moves, proved shortest.")
    page.get_by_label("Moves made").press("End")
    says(page, "standing", "Target reached in 5 moves")
    page.fill("#distance", "9")
    press(page, "Deal")
    says(page, "standing", "Not at the target")
    shortest(page, "9 moves")
    target = page.input_value("#target")
    page.get_by_label("Solve a position").check()
    shows(page, target)


def test_stages_metrics_and_allowed_moves(page):
    visit(page, "moves:R2 U", puzzle="cube:3")
    press(page, "cross")
    shortest(page, "2 moves")
    press(page, "the puzzle's goal")
    page.get_by_label("One move is").select_option("quarter")
    shortest(page, "3 moves")
    page.locator("#generators").get_by_text("R", exact=True).click()
    expect(page.locator("#moves")).not_to_contain_text("R")
    press(page, "Allow the usual moves")
    says(page, "moves", "R")


def test_a_target_with_open_cells_or_its_own_pieces(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    enter(page, "target", "1 ? ?/? ? ?/? ? ?")
    shortest(page, "2 moves")
    enter(page, "target", "RRR/GGG/BB_")
    press(page, "Play with the target's pieces")
    shows(page, re.compile("^R R R"))
    expect(page.locator("#target-error")).to_be_hidden()


def test_dealing_at_a_distance(page):
    visit(page, puzzle="slide:3x3")
    page.fill("#distance", "14")
    press(page, "Deal")
    says(page, "standing", "Not solved")
    shortest(page, "14 moves, proved shortest.")
    page.fill("#distance", "32")
    press(page, "Deal")
    says(page, "deal-error", "31")
    page.fill("#distance", "3")
    expect(page.locator("#deal-error")).to_be_hidden()


def test_hints_mark_the_piece_and_lead_to_the_goal(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    for made, (move, tile) in enumerate(zip("URDDR", "41258", strict=True), 1):
        press(page, "Hint")
        expect(page.locator("#moves .hinted")).to_have_text(move)
        expect(page.locator("#board .hinted")).to_have_text(tile)
        page.click("#board .hinted")
        says(page, "standing", f"{made} move")
    shows(page, SOLVED)
    expect(page.locator("#player")).to_be_hidden()


def test_stepping_playing_and_copying_a_solution(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    shortest(page, "5 moves")
    says(page, "legend", "blank")
    assert copied(page, "Copy moves") == "U R D D R"
    press(page, "Step", "Step")
    shows(page, "1 0 3 4 2 6 7 5 8")
    press(page, "Back")
    shows(page, "0 1 3 4 2 6 7 5 8")
    press(page, "Play")
    shows(page, SOLVED)
    keys(page, "[")
    says(page, "made", "4/5")
    press(page, "Undo")
    shows(page, FIVE_MOVES)


def test_a_solution_is_kept_when_it_is_followed_or_left(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    shortest(page, "5 moves")
    keys(page, "u", "r")
    says(page, "made", "2/5")
    keys(page, "r")
    expect(page.locator("#astray")).to_be_visible()
    page.reload()
    press(page, "Step")
    shows(page, "1 2 3 4 0 6 7 5 8")
    press(page, "Reset")
    says(page, "made", "0/5")


def test_an_action_applies_what_was_typed(page):
    for action, where, result in [
        ("Find the shortest", "verdict", "5 moves, proved shortest."),
        ("Find one fast", "solution", "U R D D R"),
        ("Hint", "advice", "Try U"),
        ("U", "standing", "1 move"),
    ]:
        visit(page, puzzle="slide:3x3")
        page.fill("#state", FIVE_MOVES)
        page.locator("button:not([aria-pressed])").get_by_text(action, exact=True).click()
        says(page, where, result)


def test_a_typed_mistake_stops_an_action_until_it_is_overruled(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    page.fill("#state", "4 1 3 0 2 6 7 5 5")
    press(page, "Find the shortest")
    says(page, "state-error", "5")
    press(page, "Count them")
    says(page, "summary", "181,440 states")
    expect(page.locator("#verdict")).to_be_empty()
    page.reload()
    shows(page, "4 1 3 0 2 6 7 5 5")
    press(page, "Reset")
    shows(page, FIVE_MOVES)
    expect(page.locator("#state-error")).to_be_hidden()


def test_a_slip_does_not_change_the_puzzle_unasked(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    enter(page, "state", "4 1 3 2 6 7 5 8")
    says(page, "state-error", "8 cells")
    press(page, "Open it as pancake:8")
    says(page, "name", "Pancakes")
    expect(page.locator("#state-error")).to_be_hidden()


def test_forbidden_pairs_hold_across_moves_undo_and_solutions(page):
    visit(page, definition=PAIRS)
    barred = page.locator('#moves [aria-disabled="true"]')
    keys(page, *"aaab")
    shows(page, "c a d b")
    expect(barred).to_have_text(["A'"])
    press(page, "Undo")
    expect(barred).to_have_text(["A", "A'"])
    press(page, "Hint")
    expect(page.locator("#moves .hinted")).to_have_text("B")
    press(page, "Find the shortest", "Step")
    expect(barred).to_have_text(["A'"])
    press(page, "Back")
    expect(barred).to_have_text(["A", "A'"])
    page.get_by_label("Moves made").press("End")
    shows(page, "a b c d")


def test_an_unsolvable_position_is_explained_in_the_words_of_the_page(page):
    visit(page, "2 1 3 4 5 6 7 8 0", puzzle="slide:3x3")
    shortest(page, "parity")
    says(page, "verdict", "with the target “snail”")
    press(page, "snail")
    expect(page.locator("#verdict")).to_be_empty()
    shortest(page, "proved shortest")


def test_a_cancelled_search_keeps_its_best_solution_and_bound(page):
    visit(page, HOPELESS, puzzle="slide:6x6")
    press(page, "Find the shortest")
    says(page, "solve-work", re.compile(r"at least \d\d\d, at most"))
    press(page, "Cancel")
    says(page, "verdict", re.compile(r"\d+ moves; no solution takes less than \d\d\d.*interrupted"))
    length = int(page.inner_text("#verdict").split()[0])
    assert len(copied(page, "Copy moves").split()) == length > 150
    page.get_by_label("Moves made").press("End")
    says(page, "standing", "Solved")


def test_a_search_ends_with_its_position(page):
    visit(page, HOPELESS, puzzle="slide:6x6")
    press(page, "Find the shortest")
    says(page, "solve-work", "at least")
    # Only one search may run at a time, so an answer shows that the first has ended.
    enter(page, "state", FIVE_MOVES)
    expect(page.locator("#solve-work")).to_be_hidden()
    shortest(page, "5 moves")


def test_a_cancelled_count_keeps_its_distances(page):
    visit(page, puzzle="cube:3")
    press(page, "Count them")
    says(page, "explore-work", re.compile("distance [4-9]"))
    press(page, "Cancel")
    says(page, "summary", "interrupted")
    page.focus("#chart")
    keys(page, "Home", "ArrowRight", "ArrowRight")
    says(page, "reading", "243 states at distance 2")
    expect(page.locator("#origin")).to_be_visible()


def test_the_chart_and_a_farthest_state(page):
    visit(page, puzzle="magic-square")
    press(page, "Count them")
    says(page, "summary", "40,320 states, and none takes more than 15 moves.")
    assert page.get_attribute("#chart .bars", "d").count("M") == 16
    page.get_by_label("Logarithmic scale").check()
    powers = ["1", "10", "100", "1K", "10K", "100K"]
    expect(page.locator("#chart [text-anchor=end]")).to_have_text(powers)
    page.locator("#farthest button").first.click()
    says(page, "standing", "Not solved")
    shortest(page, "15 moves, proved shortest.")
