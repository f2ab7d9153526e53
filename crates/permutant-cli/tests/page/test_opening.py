"""The ways to a puzzle: the gallery, pasted text, files, paint and the editor."""

import re

from actions import FIVE_MOVES, cell, enter, keys, press, says, shows, visit
from conftest import ROOT
from playwright.sync_api import expect

DRAFT = 'solved = "a b c"\n[moves]\nA = [2, 3, 1]'
PASTE = """text => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_the_gallery_has_pictures_and_sizes(page):
    page.goto("")
    cards = page.locator("#builtins li")
    expect(cards.last.locator("svg .item").first).to_be_attached()
    expect(page.locator("#builtins svg")).to_have_count(cards.count())
    page.get_by_role("link", name="Sliding tiles 3x3").click()
    shows(page, "1 2 3 4 5 6 7 8 0")
    page.get_by_label("rows").fill("2")
    keys(page, "Enter")
    shows(page, "1 2 3 4 5 0")
    page.get_by_label("rows").fill("65")
    keys(page, "Enter")
    says(page, "size-error", "64")
    page.get_by_label("rows").fill("2")
    expect(page.locator("#size-error")).to_be_hidden()
    page.get_by_role("link", name="Puzzles").click()
    page.get_by_role("link", name="Return to Sliding tiles").click()
    expect(page.locator("#board .item")).to_have_count(5)


def test_pasted_text_finds_its_puzzle(page):
    page.goto("")
    page.fill("#find", "no such thing")
    press(page, "Open")
    expect(page.locator("#find-error")).to_be_visible()
    page.fill("#find", "4 1 3\n0 2 6\n7 5 8")
    expect(page.locator("#find-error")).to_be_hidden()
    press(page, "Open")
    shows(page, FIVE_MOVES)
    enter(page, "state", "1 2 3 4/5 6 0 7")
    shows(page, "1 2 3 4 5 6 0 7")
    enter(page, "state", "R U R' F2 D")
    says(page, "name", "cube")
    press(page, "Find the shortest")
    says(page, "verdict", "5 moves, proved shortest.")
    page.evaluate(PASTE, "BAAC/BAAC/DFFE/DGHE/I..J")
    says(page, "name", "Klotski")
    page.evaluate(PASTE, DRAFT)
    shows(page, "a b c")
    enter(page, "state", "pancake:3")
    shows(page, "1 2 3")


def test_files_are_opened_in_either_encoding(page):
    visit(page, puzzle="lrx:4")
    page.evaluate(DROP, ["board.txt", list("4 1 3\r\n0 2 6\r\n7 5 8".encode("utf-16"))])
    shows(page, FIVE_MOVES)
    page.evaluate(DROP, ["own.toml", list(("\ufeff" + DRAFT).encode("utf-16-be"))])
    shows(page, "a b c")
    page.evaluate(DROP, ["picture.png", [137, 80, 0, 0]])
    says(page, "state-error", "not text")
    page.evaluate(DROP, ["five.gap", list(b"Group((1,2,3,4,5), (1,2));")])
    shows(page, "1 2 3 4 5")
    page.set_input_files("#file", ROOT / "examples/knights.toml")
    says(page, "name", "Knights")


def test_a_cube_is_painted(page):
    visit(page, puzzle="cube:2")
    press(page, "Paint")
    # U takes the top rows of F, R, B and L each to the next.
    turned = {"R": [8, 9], "B": [4, 5], "L": [20, 21], "F": [16, 17]}
    for colour, stickers in turned.items():
        page.locator("#swatches button", has_text=colour).click()
        for sticker in stickers:
            cell(page, sticker).click()
        if colour == "R":
            page.reload()
            says(page, "swatches", "R 6/4")
            press(page, "Find the shortest")
            says(page, "board-error", "has 6 stickers of R, and needs 4")
    says(page, "standing", "Not solved")
    press(page, "Find the shortest")
    expect(page.locator("#solution")).to_have_text("U'")
    press(page, "Paint", "Clear")
    says(page, "swatches", "U 0/4")
    press(page, "Undo")
    says(page, "swatches", "U 4/4")


def test_the_editor_marks_the_line_and_explains_its_keys(page):
    visit(page, puzzle="slide:3x3")
    press(page, "Define")
    expect(page.locator("#definition")).to_have_value(re.compile(r"\[slide\]"))
    page.fill("#definition", 'solved = "a b c"\n\n[moves]\nA = [2, 3, 7]\n')
    expect(page.locator("#lines mark")).to_have_text("4")
    expect(page.locator("#definition-error mark")).to_have_text("7")
    press(page, "Go to line 4")
    keys(page, "1")
    shows(page, "a b c")
    expect(page.locator("#definition-error")).to_be_hidden()
    expect(page.locator("#lines mark")).to_have_count(0)
    press(page, "[moves]")
    expect(page.locator("#keys :focus")).to_contain_text("cycles")


def test_the_editor_explains_every_documented_key(page):
    visit(page, definition=DRAFT)
    listed = {
        example.split()[0].strip("[]") for example in page.locator("#keys dt").all_text_contents()
    }
    for name in ["definitions.md", "pictures.md"]:
        text = (ROOT / "docs" / name).read_text()
        tables = "".join(re.findall(r"^\| key \|.*\n(?:\|.*\n)+", text, re.M))
        documented = set(re.findall(r"^\| `\[?(\w+)", tables, re.M))
        assert documented and documented <= listed


def test_a_position_survives_edits(page):
    visit(page, "b c a", definition=DRAFT)
    page.fill("#definition", DRAFT + '\nB = "(1 2)"')
    says(page, "moves", "B")
    shows(page, "b c a")
    page.fill("#definition", DRAFT.replace("a b c", "a b x"))
    shows(page, "a b x")
    page.fill("#definition", DRAFT)
    shows(page, "b c a")


def test_a_draft_is_kept_with_its_mistakes(page):
    visit(page, FIVE_MOVES, puzzle="slide:3x3")
    editor = page.locator("#definition")
    press(page, "Define")
    editor.fill(DRAFT + "]")
    page.reload()
    says(page, "definition-error", "Line 3")
    expect(editor).to_have_value(DRAFT + "]")
    shows(page, FIVE_MOVES)
    visit(page, puzzle="pancake:3")
    expect(page.locator("#definition-error")).to_be_hidden()
    page.go_back()
    expect(editor).to_have_value(DRAFT + "]")
    page.evaluate("sessionStorage.clear()")
    page.goto("")
    page.get_by_role("link", name="Your own definition").click()
    says(page, "definition-error", "Line 3")
    editor.fill(DRAFT)
    shows(page, "a b c")
    page.get_by_role("link", name="Puzzles").click()
    press(page, "Forget")
    page.reload()
    expect(page.locator("#own li")).to_have_text([re.compile("Define a new puzzle")])
