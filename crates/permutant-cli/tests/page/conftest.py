"""The page in headless Chromium, served by the binary that PERMUTANT_BIN names."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

BINARY = os.environ.get("PERMUTANT_BIN") or Path(__file__).parents[4] / "target/debug/permutant"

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
def address(serve):
    with serve("--searches", "1", "--time", "10m") as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, address):
    """A page that may raise no error, open no dialog, and fetch nothing from elsewhere."""
    page, faults = browser.new_page(base_url=address), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
    yield page
    page.close()
    assert not faults
