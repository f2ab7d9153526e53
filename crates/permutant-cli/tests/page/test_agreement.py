"""The page's counts and lengths are the command's, for every built-in and every example."""

import json
import os
import re
import subprocess

import pytest
from actions import press, says, visit
from conftest import BINARY, ROOT
from playwright.sync_api import expect

SMALL = {"RxC": "2x3", "N": "5", "N,K": "6,4", "P,N": "3,4"}
# A puzzle with more states than this is cancelled, and its first distances are compared.
MOST_STATES = 500_000
READ_CHART = """chart => {
    const press = key => chart.dispatchEvent(new KeyboardEvent("keydown", {key}));
    press("Home");
    return Array.from({length: Number(chart.ariaValueMax) + 1}, () => {
        const count = parseInt(chart.ariaValueText.replaceAll(",", ""));
        press("ArrowRight");
        return count;
    });
}"""
COUNT = """most => {
    const [work, summary] = ["explore-work", "summary"].map(id => document.getElementById(id));
    const [, distance, states] = /(\\d+), ([\\d,]+) state/.exec(work.textContent) ?? [];
    const isFar = distance > 2 && states.replaceAll(",", "") > most;
    if (isFar && !work.hidden) work.querySelector("button").click();
    return summary.checkVisibility();
}"""


@pytest.fixture(scope="session")
def command(tmp_path_factory):
    environment = {**os.environ, "PERMUTANT_CACHE": str(tmp_path_factory.mktemp("cache"))}

    def run(*words):
        done = subprocess.run([BINARY, *words], text=True, env=environment, capture_output=True)
        assert done.stdout, done.stderr
        return done.stdout.strip()

    return run


def agree(page, command, name, **source):
    distance = "23" if "weighted" in str(name) else "3"
    state = command("scramble", name, "--distance", distance, "--seed", "1")
    length = json.loads(command("solve", name, state, "--json"))["length"]
    visit(page, state, **source)
    press(page, "Find the shortest")
    says(page, "verdict", re.compile(f"^{length} moves?[ ,].*proved"))

    press(page, "Count them")
    page.wait_for_function(COUNT, arg=MOST_STATES, polling=20, timeout=60_000)
    counts = page.locator("#chart").evaluate(READ_CHART)
    options = [] if page.is_visible("#origin") else ["--wildcards", "0"]
    if "interrupted" in page.inner_text("#summary"):
        counts = counts[:5]
        options += ["--max-depth", str(len(counts) - 1)]
    else:
        expect(page.locator("#summary")).to_contain_text(f"{sum(counts):,} state")
    assert len(counts) > 1, name
    assert counts == json.loads(command("explore", name, "--json", *options))["counts"], name


def test_built_ins(page, command):
    for line in command("list").splitlines():
        stem, _, size = line.split()[0].partition(":")
        name = "cube:2" if stem == "cube" else f"{stem}:{SMALL.get(size, size)}".rstrip(":")
        agree(page, command, name, puzzle=name)


def test_examples(page, command):
    paths = sorted((ROOT / "examples").glob("*.toml"))
    assert paths
    for path in paths:
        agree(page, command, path, definition=path.read_text())
