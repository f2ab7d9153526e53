"""What a user does to the page."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

FIVE_MOVES = "4 1 3 0 2 6 7 5 8"
SOLVED = "1 2 3 4 5 6 7 8 0"


def visit(page, state=None, **puzzle):
    """Opens an address, and waits for its position."""
    if page.url.startswith("http"):
        page.evaluate("document.getElementById('state').value = ''")
    page.goto("#" + urlencode({**puzzle, **({"state": state} if state else {})}))
    shows(page, re.compile("."))


def shows(page, state):
    expect(page.locator("#state")).to_have_value(state)


def says(page, where, text):
    expect(page.locator(f"#{where}")).to_contain_text(text)


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def enter(page, field, text):
    page.fill(f"#{field}", text)
    page.keyboard.press("Enter")


def cell(page, number):
    return page.locator(f'#board [data-cell="{number}"]')


def point(page, number):
    """The middle of a piece's first cell, on the screen."""
    return cell(page, number).evaluate("piece => (({e, f}) => [e, f])(piece.getScreenCTM())")


def drag(page, start, end=None, by=None):
    """Drags a piece to another, or by so many cells across and down, with a finger on a phone."""
    scale = page.evaluate("100 * document.getElementById('board').getScreenCTM().a")
    x, y = point(page, start)
    u, v = point(page, end) if by is None else (x + by[0] * scale, y + by[1] * scale)
    if page.evaluate("navigator.maxTouchPoints"):
        screen = page.context.new_cdp_session(page)
        middle = {"x": (x + u) / 2, "y": (y + v) / 2}
        touches = [[{"x": x, "y": y}], [middle], [{"x": u, "y": v}], []]
        for kind, points in zip(["Start", "Move", "Move", "End"], touches, strict=True):
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    else:
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(u, v, steps=2)
        page.mouse.up()


def copied(page, name):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, name)
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
