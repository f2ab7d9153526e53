"""The page in headless Chromium. Each test of it runs twice: on the server that PERMUTANT_BIN
names, and on the static site in the folder PERMUTANT_SITE, if that is set."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[4]
BINARY = os.environ.get("PERMUTANT_BIN") or ROOT / "target/debug/permutant"
SITE = os.environ.get("PERMUTANT_SITE")
FAULT = re.compile("Security Policy|(Type|Range|Reference)Error")

# Not a speed target: it only turns a hang into a failure.
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    @contextmanager
    def serving(*options):
        environment = {**os.environ, "PERMUTANT_CACHE": str(tmp_path_factory.mktemp("cache"))}
        command = [BINARY, "serve", "--port", "0", *options]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment
        ) as server:
            try:
                yield server.stdout.readline().strip()
            finally:
                server.kill()

    return serving


@pytest.fixture(scope="session")
def server(serve):
    with serve("--searches", "1", "--time", "10m") as address:
        yield address


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Served from a subfolder, by a server that knows nothing of it."""
    root = tmp_path_factory.mktemp("site")
    (root / "puzzles").symlink_to(Path(SITE).resolve())
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        files.socket.listen(64)
        Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}/puzzles/"
        files.shutdown()


def pytest_generate_tests(metafunc):
    if "browser" in metafunc.fixturenames:
        unset = pytest.mark.skipif(not SITE, reason="PERMUTANT_SITE is not set")
        halves = ["server", pytest.param("site", marks=unset)]
        metafunc.parametrize("address", halves, indirect=True)


@pytest.fixture
def address(request):
    return request.getfixturevalue(getattr(request, "param", "server"))


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser, address):
    """Gives pages that may raise no error, open no dialog, and fetch nothing from elsewhere."""
    pages, faults = [], []

    def opened(**options):
        options = {"reduced_motion": "reduce", "viewport": {"width": 1280, "height": 900}} | options
        page = browser.new_page(base_url=address, **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        # The static site cancels searches through blob: addresses.
        own = (address, "blob:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent))
        page.on("console", lambda line: FAULT.search(line.text) and faults.append(line.text))
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def phone(new_page):
    return new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
