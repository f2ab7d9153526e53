"""Moves by mouse, finger and key, and how the board looks."""

import json
import re

import pytest
from actions import FIVE_MOVES, SOLVED, cell, drag, enter, keys, press, says, shows, visit
from playwright.sync_api import expect

# A puzzle and its state; the piece that is dragged, and how far; and the move that this makes.
DRAGS = [
    ("slide:3x3", FIVE_MOVES, 4, {"by": (-1, 0)}, "R"),
    ("klotski", None, 13, {"by": (1, 1)}, "G-DR"),
    ("rush-hour", None, 0, {"by": (2, 0.3)}, "B-R2"),
    ("tilt", None, 11, {"by": (-1, 0)}, "L"),
    ("hanoi:3,3", "3 2 1/-/-", 0, {"by": (5.4, 0)}, "1to3"),
    ("water-sort", None, 3, {"by": (4, 0)}, "1to4"),
    ("lrx:6", None, 2, {"end": 3}, "R"),
    ("loopover:3x3", None, 5, {"by": (0.6, 0)}, "R2"),
    ("cube:3", None, 20, {"end": 2}, "R"),
]
CONTRASTS = """() => [...document.querySelectorAll("#board .item:has(text)")].map(item => {
    const light = part => {
        const [r, g, b] = getComputedStyle(part).fill.match(/[\\d.]+/g).map(value =>
            value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const face = item.querySelector(".block, .face:not(.rim)");
    const ratio = light(item.querySelector("text")) / light(face);
    return Math.max(ratio, 1 / ratio);
})"""


@pytest.mark.parametrize("device", ["page", "phone"])
def test_a_drag_makes_the_move_that_it_shows(request, browser, address, device):
    page = request.getfixturevalue(device)
    for puzzle, state, start, way, move in DRAGS:
        visit(page, state, puzzle=puzzle)
        page.evaluate("scrollTo(0, 0)")
        drag(page, start, **way)
        says(page, "standing", "1 move")
        dragged = page.input_value("#state")
        keys(page, "Backspace")
        expect(page.locator("#state")).not_to_have_value(dragged)
        page.locator("#moves").get_by_text(move, exact=True).click()
        shows(page, dragged)


def test_taps(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    cell(page, 0).click()
    shows(page, "0 1 3 4 2 6 7 5 8")
    visit(page, puzzle="pancake:4")
    cell(page, 2).click()
    shows(page, "3 2 1 4")
    visit(page, "3 2/1/-", puzzle="hanoi:3,3")
    cell(page, 3).click()
    expect(page.locator("#board .held")).to_have_text("1")
    cell(page, 0).click()
    shows(page, "3 2 1/-/-")
    visit(page, puzzle="lights-out:3x3")
    cell(page, 4).click()
    expect(page.locator("#board .lit")).to_have_count(5)


def test_keys_work_wherever_the_focus_is_but_not_in_a_field(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    page.focus("#distance")
    keys(page, "ArrowLeft", "r")
    page.focus("#explore")
    keys(page, "ArrowDown", "ArrowLeft", "ArrowUp", "r", "Backspace", "ArrowUp", "ArrowLeft")
    says(page, "standing", "Solved in 5 moves")
    visit(page, "3 2 1/-/-", puzzle="hanoi:3,3")
    keys(page, "1", "3")
    shows(page, "3 2/-/1")
    visit(page, puzzle="cube:2")
    says(page, "advice", "The key U makes the move U, and with Shift, U'.")
    keys(page, "u", "Shift+U")
    says(page, "standing", "Solved in 2 moves")
    visit(page, puzzle="loopover:3x3")
    expect(page.locator("#advice")).not_to_contain_text("key")


def test_arranging_by_mouse_and_by_keys(page):
    visit(page, puzzle="burnt-pancake:3")
    press(page, "Arrange")
    says(page, "advice", "twice to turn")
    drag(page, 0, 2)
    shows(page, "3 2 1")
    keys(page, "ArrowUp", "Enter", "ArrowUp", "Enter")
    shows(page, "2 3 1")
    keys(page, "Enter", "Enter")
    shows(page, "-2 3 1")
    press(page, "Undo", "Undo")
    shows(page, "3 2 1")


def test_arranging_keeps_blocks_whole_and_stacks_settled(page):
    visit(page, puzzle="rush-hour")
    press(page, "Arrange")
    says(page, "advice", "free place")
    drag(page, 28, by=(-3, 0))
    expect(cell(page, 25)).to_have_text("C")
    visit(page, "3 2 1/-/-", puzzle="hanoi:3,3")
    press(page, "Arrange")
    says(page, "advice", "another place")
    drag(page, 0, by=(2.7, -0.9))
    shows(page, "2 1/3/-")


def test_pieces_travel_unless_motion_is_reduced(page):
    visit(page, puzzle="slide:3x3")
    page.evaluate("""() => {
        window.travelled = [];
        SVGElement.prototype.animate = function () { travelled.push(this.textContent); };
    }""")
    keys(page, "u")
    says(page, "standing", "1 move")
    page.emulate_media(reduced_motion="no-preference")
    keys(page, "l")
    says(page, "standing", "2 moves")
    assert page.evaluate("travelled") == ["5"]


def test_labels_can_be_read_on_every_colour(page):
    visit(page, puzzle="pyraminx")
    expect(page.locator("#board polygon")).to_have_count(24)
    expect(page.locator("#board text")).to_have_count(0)
    press(page, "Labels")
    for puzzle in ["cube:2", "megaminx", "slide:5x5", "klotski", "rush-hour", "water-sort"]:
        visit(page, puzzle=puzzle)
        assert min(page.evaluate(CONTRASTS)) >= 4.5


def test_the_theme_follows_the_system_until_it_is_chosen(new_page):
    page = new_page(color_scheme="dark")
    visit(page, puzzle="lrx:3")
    expect(page.locator("#stage")).to_have_css("background-color", "rgb(28, 33, 43)")
    press(page, "Change the theme")
    page.reload()
    expect(page.locator("#stage")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_phone_shows_the_board_with_its_playback(phone):
    for puzzle, state in [("slide:3x3", FIVE_MOVES), ("klotski", None), ("cube:3", "moves:R U")]:
        visit(phone, state, puzzle=puzzle)
        press(phone, "Find the shortest")
        for part in ["#player", "#board"]:
            expect(phone.locator(part)).to_be_in_viewport(ratio=0.99)
    for puzzle in ["slide:10x10", "cube:4", "pancake:20", "lrx:40", "topspin:20,4"]:
        visit(phone, puzzle=puzzle)
        press(phone, "Define")
        assert phone.evaluate("document.documentElement.scrollWidth") == 360


def test_a_label_may_hold_separators(page):
    moves = '[moves]\nA = { perm = "(1 2)", twist = [1, 0] }'
    for label in ["light blue", "a/b", "a, b", 'the "b"']:
        visit(page, definition=f'solved = [{json.dumps(label)}, "red"]\norientations = 3\n{moves}')
        press(page, "A", "Arrange")
        expect(cell(page, 1)).to_have_text(label)
        drag(page, 0, 1)
        expect(cell(page, 0)).to_have_text(label)
        keys(page, "ArrowLeft", "ArrowUp", "Enter", "Enter")
        expect(cell(page, 0).locator(".turn")).to_have_attribute("transform", re.compile("120"))


def test_labels_and_names_stay_text(page):
    markup, label = "<img src=x onerror=alert(1)>", "<img&onerror=alert(1)&src=x>"
    moves = '[moves]\n"<img/src/onerror=alert(1)>" = "(1 2)"'
    visit(page, f"b {label}", definition=f'name = "{markup}"\nsolved = "{label} b"\n{moves}')
    expect(page.locator("#name")).to_have_text(markup)
    expect(cell(page, 1)).to_have_text(label)
    press(page, "Find the shortest")
    says(page, "solution", "onerror")
    press(page, "Count them")
    says(page, "farthest", label)
    enter(page, "target", markup.replace(" ", "/"))
    says(page, "target-error", "<img")
    page.get_by_role("link", name="Puzzles").click()
    says(page, "resume", markup)
    expect(page.locator("img")).to_have_count(1)


def test_reset_returns_to_the_start_of_the_game(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    keys(page, *"urddr")
    shows(page, SOLVED)
    page.reload()
    says(page, "standing", "Solved in 5 moves")
    press(page, "Reset")
    shows(page, FIVE_MOVES)
    press(page, "Undo", "Undo")
    shows(page, "1 2 3 4 5 6 7 0 8")
