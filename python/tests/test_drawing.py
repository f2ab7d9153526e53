from xml.etree import ElementTree

import pytest

from permutant import Puzzle

SVG = "{http://www.w3.org/2000/svg}"


def parsed(markup):
    return ElementTree.fromstring(f"<div>{markup}</div>")


def words(markup):
    return [element.text for element in parsed(markup).iter(f"{SVG}text")]


@pytest.mark.parametrize("name", ["slide:3x4", "cube:2", "burnt-pancake:5", "lrx:20", "pyraminx"])
def test_every_cell_is_drawn_in_a_place_of_its_own(name):
    puzzle = Puzzle(name)
    for drawn in (puzzle, puzzle.scramble(seed=1)):
        places = {group.get("transform") for group in parsed(drawn._repr_svg_()).iter(f"{SVG}g")}
        assert len(places) == puzzle.cells


def test_a_solution_shows_each_step():
    steps = parsed(Puzzle("slide:2x2").solve("0 1/3 2")._repr_html_())
    assert [caption.text for caption in steps.iter("figcaption")] == ["start", "R", "D"]
    assert [text.text for text in list(steps.iter("figure"))[-1].iter(f"{SVG}text")] == list("123")


def test_counts_are_bars():
    bars = parsed(Puzzle("pancake:4").explore()._repr_html_()).iter(f"{SVG}title")
    counts = ["1 state", "3 states", "6 states", "11 states", "3 states"]
    assert [bar.text for bar in bars] == [f"{n} at distance {d}" for d, n in enumerate(counts)]


def test_labels_and_names_stay_text():
    label = "<img/src=x/onerror=alert(1)>".replace("/", "&")
    puzzle = Puzzle.from_moves({"<b>": "(1 2)"}, solved=[label, "b"])
    assert words(puzzle._repr_svg_()) == [label, "b"]
    page = parsed(puzzle.solve(["b", label])._repr_html_())
    assert page.find(".//b") is None and "<b>" in page.find("p").text


def test_a_huge_puzzle_is_not_drawn():
    assert Puzzle("slide:100x100")._repr_svg_() is None
