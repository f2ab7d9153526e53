"""Addresses, and the browser's history."""

from actions import FIVE_MOVES, SOLVED, copied, enter, keys, press, says, shows, visit
from playwright.sync_api import expect


def test_back_and_forward_move_through_puzzles_and_deals(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    keys(page, "u")
    page.fill("#distance", "0")
    press(page, "Deal")
    shows(page, SOLVED)
    enter(page, "state", "lrx:3")
    shows(page, "1 2 3")
    page.go_back()
    shows(page, SOLVED)
    page.go_back()
    shows(page, "0 1 3 4 2 6 7 5 8")
    page.go_forward()
    shows(page, SOLVED)
    press(page, "Undo")
    shows(page, "0 1 3 4 2 6 7 5 8")
    page.go_forward()
    shows(page, "1 2 3")


def test_a_link_holds_the_puzzle_the_position_and_the_task(page, new_page):
    other = new_page()
    for puzzle in [
        {"definition": '# & ü + %\n[moves]\nL = "(3 2 1)"'},
        {"puzzle": "lrx:3", "moves": "L,X", "to": "3 2 1"},
    ]:
        visit(page, **puzzle)
        keys(page, "l")
        shows(page, "2 3 1")
        other.goto(copied(page, "Copy link"))
        expect(other.locator("#target")).to_have_value(puzzle.get("to", ""))
        shows(other, "2 3 1")
    expect(other.locator("#moves button")).to_have_text(["L", "X"])


def test_addresses_of_release_0_1_open(page):
    page.goto("#puzzle=slide:3x3&state=4+1+3+0+2+6+7+5+8")
    shows(page, FIVE_MOVES)
    page.goto("#definition=%5Bmoves%5D%0AL+%3D+%22%283+2+1%29%22&state=2+3+1")
    shows(page, "2 3 1")


def test_a_bad_address_is_left_to_be_mended(page):
    page.goto("#puzzle=lrx:3&state=1+2+9")
    says(page, "state-error", "9")
    shows(page, "1 2 9")
    page.goto("#puzzle=pankake:3")
    says(page, "find-error", "The nearest is pancake:N")


def test_an_edit_that_is_left_behind_waits_in_its_own_entry(page):
    page.clock.install()
    visit(page, puzzle="lrx:3")
    press(page, "Define")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    page.fill("#definition", 'solved = "a b"\n[moves]\nA = [2, 1]')
    page.get_by_role("link", name="Puzzles").click()
    expect(page.locator("#gallery-view")).to_be_visible()
    page.clock.run_for(1000)
    expect(page.locator("#own svg")).to_have_count(2)
    expect(page.locator("#gallery-view")).to_be_visible()
    page.go_back()
    shows(page, "a b")
