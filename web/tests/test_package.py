"""The package as users get it, packed and installed in another folder; and the site's workers.
`npm run build` must have been run."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

WEB = Path(__file__).parents[1]
HARD_BOARD = "14 13 15 7 11 12 9 5 6 0 2 1 4 8 10 3"
# Keeps the worker's code as it is, but for the test of SIMD.
NO_SIMD = "WebAssembly.validate = () => false;\n"

# Not a speed target: it only turns a hang into a failure.
expect.set_options(timeout=60_000)


def run(folder, *command):
    subprocess.run(command, cwd=folder, check=True)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    shutil.copytree(WEB / "example", folder, dirs_exist_ok=True)
    run(WEB, "npm", "pack", "--silent", "--pack-destination", folder)
    run(folder, "npm", "install", "--no-audit", "--no-fund", "typescript@5", *folder.glob("*.tgz"))
    for name in ["node.test.js", "typed.ts"]:
        shutil.copy(WEB / "tests" / name, folder)
    return folder


@pytest.fixture
def page():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path).new_page()


@contextmanager
def serving(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}/"
        files.shutdown()


@pytest.fixture
def site(tmp_path):
    """A copy of the site's library, beside an empty page."""
    shutil.copytree(WEB / "dist/src", tmp_path / "src")
    shutil.copy(WEB / "dist/transport.js", tmp_path)
    (tmp_path / "index.html").write_text("<!doctype html><title>Empty</title>")
    with serving(tmp_path) as address:
        yield address


def evaluate(page, body):
    start = "const { Puzzle, close } = await import('./src/browser.js');"
    return page.evaluate(f"async () => {{ {start} {body} }}")


def solve(page, name, state, options="{}"):
    puzzle = f"(await Puzzle.open('{name}'))"
    return evaluate(page, f"return (await {puzzle}.solve('{state}', {options})).length")


def modules_loaded(page):
    names = []
    page.context.on("request", lambda sent: names.append(sent.url.split("/")[-1]))
    return lambda: {name for name in names if name.endswith(".wasm")}


def test_solves_in_node(installed):
    run(installed, "node", "--test", "node.test.js")


def test_has_types(installed):
    options = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"]
    run(installed, "npx", "tsc", *options, "--types", "permutant", "typed.ts")


def test_gives_a_bundled_game_its_hints(installed, page):
    run(installed, "npm", "run", "build")
    with serving(installed) as address:
        page.goto(f"{address}dist/")
        expect(page.locator("#board button")).to_have_count(9)
        for left in range(12, 0, -1):
            page.click("#hint")
            expect(page.locator("#status")).to_have_text(f"{left} to go")
            page.click(".hinted")
        expect(page.locator("#status")).to_have_text("Solved")


def test_only_a_long_search_of_the_page_loads_the_fast_module(site, page):
    search = """async ([builtin, state]) => {
        const { search } = await import("./transport.js");
        const body = { puzzle: { builtin }, state, fast: true };
        return (await search("solve", body, new AbortController().signal, () => {})).length;
    }"""
    loaded = modules_loaded(page)
    page.goto(site)
    assert page.evaluate(search, ["slide:3x3", "413026758"]) == 5
    assert loaded() == {"small_bg.wasm"}
    assert page.evaluate(search, ["cube:3", "moves:" + "R U F D L B " * 3]) <= 30
    assert loaded() == {"small_bg.wasm", "fast_bg.wasm"}


@pytest.mark.parametrize("lacks", ["SIMD", "module"])
def test_the_small_module_can_do_everything(site, page, tmp_path, lacks):
    worker = tmp_path / "src/worker.js"
    if lacks == "SIMD":
        worker.write_text(NO_SIMD + worker.read_text())
    else:
        (tmp_path / "src/wasm/fast_bg.wasm").unlink()
    loaded = modules_loaded(page)
    page.goto(site)
    assert solve(page, "slide:4x4", HARD_BOARD, "{to: 'blank-first'}") == 57
    assert lacks == "module" or loaded() == {"small_bg.wasm"}


def test_tables_outlive_the_page(site, page):
    saved = """
        const result = (own) => new Promise((end) => (own.onsuccess = () => end(own.result)));
        const database = await result(indexedDB.open("permutant"));
        const tables = await result(database.transaction("tables").objectStore("tables").getAll());
        return tables.map(({ name, saved }) => [name, saved]);"""
    batch = """
        const puzzle = await Puzzle.open("slide:4x4");
        return puzzle.distances(await puzzle.scramble(30, { seed: 1 }));"""
    page.goto(site)
    first, tables = evaluate(page, batch), evaluate(page, saved)
    assert tables
    page.reload()
    assert evaluate(page, batch) == first
    # A table that was built again would have been saved again.
    assert all(table in evaluate(page, saved) for table in tables)


def test_a_signal_ends_a_search(site, page):
    page.goto(site)
    status = """
        const [cube, stopping] = [await Puzzle.open("cube:3"), new AbortController()];
        const watch = { signal: stopping.signal, progress: () => stopping.abort() };
        return (await cube.solve(await cube.scramble(null, { seed: 1 }), watch)).status;"""
    assert evaluate(page, status) in ["stopped", "found"]
