"""Measures the site and the package in Chromium, beside the command.

    python web/benchmark.py PERMUTANT DATA

It needs a full `npm run build`, and playwright. The exit status is 1 if a target is missed.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from urllib.parse import urlencode

from playwright.sync_api import Browser, expect, sync_playwright

SITE = Path(__file__).parent / "dist"
KORF = """async (boards) => {
    const began = performance.now();
    const { Puzzle } = await import("./browser.js");
    const lengths = await (await Puzzle.open("slide:4x4")).distances(boards, { to: "blank-first" });
    return [lengths, (performance.now() - began) / 1000];
}"""


class Files(SimpleHTTPRequestHandler):
    served: set[str] = set()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        if code == 200:
            self.served.add(self.path.lstrip("/") or "index.html")


def command(permutant: str, line: str, text: str = "") -> list[str]:
    words = [permutant, *line.split()]
    return subprocess.check_output(words, input=text, text=True).splitlines()


def first_visit(browser: Browser, site: str, button: str, **position: str) -> tuple[int, float]:
    """The length that the page gives, and the seconds from asking for the page."""
    with browser.new_context() as context:
        page, began = context.new_page(), time.perf_counter()
        page.goto(f"{site}#{urlencode(position)}")
        page.wait_for_function("document.getElementById('state').value")
        page.evaluate(f"document.getElementById('{button}').click()")
        verdict = page.wait_for_function("document.getElementById('verdict').textContent")
        seconds = time.perf_counter() - began
        expect(page.locator("#verdict")).to_have_text(re.compile(r"\d+ moves"))
        return int(verdict.json_value().split()[0]), seconds


def korf(browser: Browser, site: str, permutant: str, data: Path) -> tuple[float, float]:
    rows = [line.split() for line in (data / "korf100.txt").read_text().splitlines()]
    rows = [row for row in rows if row and row[0].isdigit()]
    boards, published = [" ".join(row[1:17]) for row in rows], [row[17] for row in rows]
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{site}src/")
        lengths, seconds = page.evaluate(KORF, boards)
    line = "solve slide:4x4 --to blank-first --length --threads 1 --no-cache"
    began = time.perf_counter()
    native = command(permutant, line, "\n".join(boards))
    if not native == published == [str(length) for length in lengths]:
        raise RuntimeError("a length is wrong")
    return seconds, time.perf_counter() - began


def main(permutant: str, data: str) -> bool:
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=SITE))
    files.socket.listen(64)
    Thread(target=files.serve_forever, daemon=True).start()
    site = f"http://127.0.0.1:{files.server_port}/"
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path)
        first_visit(browser, site, "solve", puzzle="slide:3x3", state="867254301")
        size = sum(len(gzip.compress((SITE / name).read_bytes())) for name in Files.served)
        runs = [korf(browser, site, permutant, Path(data)) for _ in range(5)]
        cubes = [
            first_visit(browser, site, "fast", puzzle="cube:3", state=state)
            for state in command(permutant, "scramble cube:3 -n 20 --seed 1")
        ]
    ours, native = map(median, zip(*runs, strict=True))
    figures = [
        ("MB, by gzip, before the first answer", size / 1e6, 1.5),
        (f"Korf's 100: {ours:.2f} s over {native:.2f} s on one thread", ours / native, 3),
        ("moves for a cube, the most of 20", max(length for length, _ in cubes), 21),
        ("seconds from the first visit, the most", max(seconds for _, seconds in cubes), 3),
    ]
    for name, figure, target in figures:
        print(f"{name}: {figure:.4g} (target {target}{'' if figure <= target else ', MISSED'})")
    return all(figure <= target for _, figure, target in figures)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
