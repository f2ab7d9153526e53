import json
import re
from urllib.parse import parse_qs, urlencode

import pytest
from playwright.sync_api import expect

FIVE_MOVES = "4 1 3 0 2 6 7 5 8"
SOLVED = "1 2 3 4 5 6 7 8 0"
HOPELESS = " ".join(map(str, [0, *range(35, 0, -1)]))
PAIRS = """solved = "a b c d"
closure = "inverses"
forbidden_pairs = [["B", "A'"]]
forbidden_groups = [["A", "A'"]]
[moves]
A = "(1 2 3)"
B = "(3 4)"
"""
DRAFT = 'solved = "a b c"\n[moves]\nA = [2, 3, 1]'
HOSTILE = "<img/onerror=alert(1)/src=x>".replace("/", "&")


def visit(page, state=None, **puzzle):
    page.goto("#" + urlencode({**puzzle, **({"state": state} if state else {})}))
    shows(page, state or re.compile("."))


def shows(page, state):
    expect(page.locator("#state")).to_have_value(state)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def cell(page, number):
    return page.locator(f'#board [data-cell="{number}"]')


def drag(page, start, end):
    page.wait_for_function("() => document.getAnimations().length === 0")
    cell(page, start).drag_to(cell(page, end), force=True)


def test_choosing_a_built_in(page):
    page.goto("")
    expect(page.locator("#name")).to_have_text("slide:4x4")
    page.get_by_label("Built-in puzzles").select_option(label="pancake:N")
    shows(page, "1 2 3 4 5 6 7 8 9")
    page.get_by_label("Puzzle and size").fill("pancake:3")
    page.keyboard.press("Enter")
    shows(page, "1 2 3")
    page.get_by_label("Puzzle and size").fill("pankake:3")
    press(page, "Open")
    expect(page.locator("#puzzle-error")).to_contain_text("the nearest is pancake:N")


def test_a_definition_shows_its_errors_in_place(page):
    visit(page, puzzle="slide:3x3")
    press(page, "Define")
    expect(page.locator("#definition")).to_have_value(re.compile(r"\[slide\]"))
    page.fill("#definition", 'solved = "a b c"\n[moves]\nA = [2, 3, 7]')
    expect(page.locator("#definition-error")).to_contain_text("Line 3")
    expect(page.locator("#definition-error mark")).to_have_text("7")
    page.fill("#definition", 'solved = "a b c"\n[moves]\nA = [2, 3, 1]')
    shows(page, "a b c")
    expect(page.locator("#definition-error")).to_be_hidden()


def test_pasting_a_position(page):
    visit(page, puzzle="slide:3x3")
    page.fill("#state", "4 1 3\n0 2 6\n7 5 8")
    press(page, "Set")
    shows(page, FIVE_MOVES)
    page.fill("#state", "4 1 3 0 2 6 7 5 5")
    page.keyboard.press("Enter")
    expect(page.locator("#state-error")).to_contain_text("5")
    expect(cell(page, 8)).to_have_text("8")


def test_arranging_by_mouse_and_by_keys(page):
    visit(page, puzzle="burnt-pancake:3")
    press(page, "Arrange")
    drag(page, 0, 2)
    shows(page, "3 2 1")
    for key in ["ArrowUp", "Enter", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    shows(page, "2 3 1")
    for turned in ["-2 3 1", "2 3 1"]:
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        shows(page, turned)


def test_dealing_at_a_difficulty(page):
    visit(page, puzzle="slide:3x3")
    page.fill("#distance", "14")
    press(page, "Deal")
    expect(page.locator("#standing")).to_have_text("Not solved")
    press(page, "Find the shortest")
    expect(page.locator("#verdict")).to_have_text("14 moves, proved shortest.")
    page.fill("#distance", "32")
    press(page, "Deal")
    expect(page.locator("#state-error")).to_contain_text("31")


def test_playing_a_board_by_mouse_and_by_keys(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    cell(page, 0).click()
    shows(page, "0 1 3 4 2 6 7 5 8")
    page.focus("#board")
    for key in ["ArrowLeft", "ArrowUp", "r", "Backspace", "ArrowUp", "ArrowUp", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(page.locator("#standing")).to_have_text("Solved in 5 moves")
    press(page, "Undo")
    shows(page, "1 2 3 4 5 6 7 0 8")


def test_playing_other_puzzles(page):
    visit(page, puzzle="pancake:4")
    cell(page, 2).click()
    shows(page, "3 2 1 4")
    visit(page, "1 2 3 4 5 6 7 8 9", puzzle="loopover:3x3")
    drag(page, 3, 4)
    shows(page, "1 2 3 6 4 5 7 8 9")
    press(page, "L2")
    expect(page.locator("#standing")).to_have_text("Solved in 2 moves")


def test_hints_lead_to_the_goal(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    for made, move in enumerate("URDDR", 1):
        press(page, "Hint")
        expect(page.locator(".hinted")).to_have_text(move)
        page.click(".hinted")
        expect(page.locator("#standing")).to_contain_text(f"{made} move")
    shows(page, SOLVED)


def test_stepping_and_playing_through_a_solution(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    press(page, "Find the shortest")
    expect(page.locator("#solution")).to_have_text("U R D D R")
    press(page, "Step")
    press(page, "Step")
    shows(page, "1 0 3 4 2 6 7 5 8")
    press(page, "Back")
    shows(page, "0 1 3 4 2 6 7 5 8")
    press(page, "Play")
    page.wait_for_function("() => document.getAnimations().length > 0")
    shows(page, SOLVED)
    page.get_by_label("Moves made").press("Home")
    shows(page, FIVE_MOVES)
    press(page, "D")
    expect(page.locator("#player")).to_be_hidden()


@pytest.mark.parametrize(
    ("action", "where", "result"),
    [
        ("Find the shortest", "#verdict", "5 moves, proved shortest."),
        ("Find one fast", "#solution", "U R D D R"),
        ("Hint", ".hinted", "U"),
        ("U", "#board [data-cell='3']", "4"),
    ],
)
@pytest.mark.parametrize("puzzle", ["slide:3x3", "slide:2x2"])
def test_an_action_applies_what_was_typed(page, puzzle, action, where, result):
    visit(page, puzzle=puzzle)
    page.fill("#state", FIVE_MOVES)
    page.fill("#builtin", "slide:3x3")
    press(page, action)
    expect(page.locator(where)).to_have_text(result)


def test_a_typed_mistake_stops_an_action_until_it_is_overruled(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    page.fill("#state", "1 2 9")
    press(page, "Find the shortest")
    expect(page.locator("#state-error")).to_be_visible()
    page.fill("#builtin", "lrx:3")
    press(page, "Count them")
    expect(page.locator("#summary")).to_contain_text("6 states")
    expect(page.locator("#verdict")).to_be_empty()
    shows(page, "1 2 9")
    page.fill("#builtin", "lrx:4")
    page.fill("#distance", "0")
    press(page, "Deal")
    shows(page, "1 2 3 4")
    expect(page.locator("#census")).to_be_hidden()


def test_forbidden_pairs_hold_across_clicks_undo_and_solutions(page):
    visit(page, definition=PAIRS)
    barred = page.locator('#moves [aria-disabled="true"]')
    page.focus("#board")
    for key in "aaab":
        page.keyboard.press(key)
    shows(page, "c a d b")
    expect(barred).to_have_text(["A'"])
    press(page, "Undo")
    shows(page, "c a b d")
    expect(barred).to_have_text(["A", "A'"])
    press(page, "Hint")
    expect(page.locator(".hinted")).to_have_text("B")
    press(page, "Find the shortest")
    expect(page.locator("#solution")).to_have_text(re.compile("^B "))
    press(page, "Step")
    expect(barred).to_have_text(["A'"])
    press(page, "Back")
    expect(barred).to_have_text(["A", "A'"])
    press(page, "Play")
    shows(page, "a b c d")


@pytest.mark.parametrize("text", [DRAFT, DRAFT + "]"], ids=["sound", "mistaken"])
def test_a_draft_is_kept(page, text):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    editor = page.locator("#definition")
    press(page, "Define")
    editor.fill(text)
    page.reload()
    expect(editor).to_be_visible()
    expect(editor).to_have_value(text)
    shows(page, "a b c" if text == DRAFT else FIVE_MOVES)
    page.get_by_label("Built-in puzzles").select_option(label="pancake:N")
    expect(page).to_have_url(re.compile("pancake"))
    page.reload()
    shows(page, "1 2 3 4 5 6 7 8 9")
    expect(editor).to_have_value(text)
    visit(page, "b a c d", definition=PAIRS)
    expect(editor).to_have_value(PAIRS)
    page.go_back()
    expect(page.locator("#name")).to_have_text("pancake:9")
    page.get_by_label("Built-in puzzles").select_option(label="your own definition")
    expect(editor).to_have_value(text)
    if text == DRAFT:
        shows(page, "a b c")
    else:
        expect(page.locator("#definition-error")).to_contain_text("Line 3")
    page.evaluate("sessionStorage.clear()")
    page.goto("")
    expect(editor).to_have_value(text)


def test_a_cancelled_search_keeps_its_best_solution_and_bound(page):
    visit(page, HOPELESS, puzzle="slide:6x6")
    press(page, "Find the shortest")
    expect(page.locator("#solve-work")).to_contain_text("at most")
    press(page, "Cancel")
    verdict = re.compile(r"\d+ moves; no solution takes less than \d\d\d, and .* interrupted")
    expect(page.locator("#verdict")).to_have_text(verdict)
    page.get_by_label("Moves made").press("End")
    expect(page.locator("#standing")).to_have_text("Solved")


def test_a_cancelled_count_keeps_its_distances(page):
    visit(page, puzzle="cube:3")
    press(page, "Count them")
    expect(page.locator("#explore-work")).to_contain_text(re.compile("layer [4-9]"))
    press(page, "Cancel")
    expect(page.locator("#summary")).to_contain_text("interrupted")
    expect(page.get_by_role("listitem").nth(2)).to_have_accessible_name("243 states at distance 2")
    expect(page.locator("#origin")).to_be_visible()


@pytest.mark.parametrize("label", ["blue", "light blue", "a/b", "a, b", 'the "b"'])
def test_a_label_may_hold_separators(page, browser, label):
    moves = '[moves]\nA = { perm = "(1 2)", twist = [1, 0] }'
    visit(page, definition=f'solved = [{json.dumps(label)}, "red"]\norientations = 3\n{moves}')
    press(page, "A")
    expect(cell(page, 1)).to_have_text(label)
    press(page, "Arrange")
    drag(page, 0, 1)
    expect(cell(page, 0)).to_have_text(label)
    for key in ["ArrowUp", "Enter", "Enter"]:
        page.keyboard.press(key)
    expect(cell(page, 0).locator(".mark")).to_have_attribute("transform", re.compile("120"))
    page.fill("#distance", "3")
    press(page, "Deal")
    expect(cell(page, 1)).to_have_text(label)
    press(page, "Find the shortest")
    expect(page.locator("#verdict")).to_have_text("3 moves, proved shortest.")
    state = page.input_value("#state")
    page.wait_for_url(lambda url: parse_qs(url.partition("#")[2]).get("state") == [state])
    other = browser.new_page()
    other.goto(page.url)
    expect(cell(other, 1)).to_have_text(label)
    other.close()


def test_an_unsolvable_position_is_explained(page):
    visit(page, "3 6 0 8 1 2 7 4 5", puzzle="slide:3x3")
    press(page, "Find the shortest")
    expect(page.locator("#verdict")).to_contain_text("parity")


@pytest.mark.parametrize("leaves", [False, True], ids=["cancelled", "left"])
def test_a_search_shows_progress_and_ends_with_its_client(page, leaves):
    visit(page, HOPELESS, puzzle="slide:6x6")
    press(page, "Find the shortest")
    expect(page.locator("#solve-work")).to_contain_text(re.compile(r"at least \d\d\d"))
    if leaves:
        page.reload()
        shows(page, HOPELESS)
    else:
        press(page, "Cancel")
    # The server allows one search at a time, so this shows that the first has ended.
    press(page, "Find one fast")
    expect(page.locator("#verdict")).to_contain_text("no solution takes less than")


def test_the_plot_and_a_farthest_state(page):
    visit(page, puzzle="magic-square")
    press(page, "Count them")
    expect(page.locator("#summary")).to_have_text(
        "40,320 states, and none takes more than 15 moves."
    )
    expect(page.get_by_role("listitem")).to_have_count(16)
    page.locator("#farthest button").first.click()
    expect(page.locator("#standing")).to_have_text("Not solved")
    press(page, "Find the shortest")
    expect(page.locator("#verdict")).to_have_text("15 moves, proved shortest.")


@pytest.mark.parametrize(
    "puzzle", [{"puzzle": "lrx:3"}, {"definition": '# & ü + %\n[moves]\nL = "(3 2 1)"'}]
)
def test_the_address_holds_the_puzzle_and_the_position(page, browser, puzzle):
    visit(page, **puzzle)
    press(page, "L")
    expect(page).to_have_url(re.compile(r"state=2\+3\+1"))
    other = browser.new_page()
    other.goto(page.url)
    shows(other, "2 3 1")
    other.close()


def test_a_bad_address_is_left_to_be_mended(page):
    page.goto("#puzzle=lrx:3&state=1+2+9")
    expect(page.locator("#state-error")).to_contain_text("9")
    shows(page, "1 2 9")
    page.goto("#puzzle=lrz:3&state=2+1+3")
    expect(page.locator("#puzzle-error")).to_contain_text("lrz")
    expect(cell(page, 0)).to_have_text("1")


def test_labels_and_names_stay_text(page):
    markup = "<img src=x onerror=alert(1)>"
    moves = '[moves]\n"<img/src/onerror=alert(1)>" = "(1 2)"'
    visit(page, f"b {HOSTILE}", definition=f'name = "{markup}"\nsolved = "{HOSTILE} b"\n{moves}')
    expect(page.locator("#name")).to_have_text(markup)
    expect(cell(page, 1)).to_have_text(HOSTILE)
    press(page, "Find the shortest")
    expect(page.locator("#solution")).to_contain_text("onerror")
    press(page, "Count them")
    expect(page.locator("#farthest")).to_contain_text(HOSTILE)
    page.fill("#state", markup)
    press(page, "Set")
    expect(page.locator("#state-error")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(1)


@pytest.mark.parametrize("puzzle", ["slide:10x10", "cube:4", "pancake:20", "lrx:40"])
def test_nothing_is_wider_than_a_phone(page, puzzle):
    page.set_viewport_size({"width": 340, "height": 700})
    visit(page, puzzle=puzzle)
    press(page, "Define")
    assert page.evaluate("document.documentElement.scrollWidth") == 340
