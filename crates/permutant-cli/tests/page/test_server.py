import json
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

EIGHT = {"puzzle": {"builtin": "slide:3x3"}}
HOPELESS = {"puzzle": {"builtin": "slide:6x6"}, "state": str([0, *range(35, 0, -1)])}


def post(address, route, body, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    headers = {"Content-Type": "application/json", **headers}
    connection.request("POST", f"/api/{route}", json.dumps(body), headers)
    return connection.getresponse()


def last_line(response):
    return json.loads(response.read().splitlines()[-1])


def test_the_first_line_is_a_local_address(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    assert post(address, "open", EIGHT, Origin=address.rstrip("/")).status == 200


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Host": "localhost:1"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_and_hosts_are_refused(address, header):
    assert post(address, "open", EIGHT, **header).status == 403


def test_a_request_can_name_no_file(address, tmp_path):
    (tmp_path / "puzzle.toml").write_text('[moves]\nA = "(1 2)"')
    (tmp_path / "state.txt").write_text("1 2 3 4 5 6 7 8 0")
    puzzle, state = (str(Path(tmp_path, name)) for name in ("puzzle.toml", "state.txt"))
    for source in ({"builtin": puzzle}, {"definition": puzzle}, {"file": puzzle}):
        assert post(address, "open", {"puzzle": source}).status == 422
    for text in (state, f"@{state}"):
        assert post(address, "play", {**EIGHT, "state": text}).status == 422


def test_what_is_too_large_or_malformed_is_refused(address):
    assert post(address, "open", {"puzzle": {"definition": "#" * 300_000}}).status == 413
    assert post(address, "open", EIGHT, **{"Content-Type": "text/plain"}).status == 415
    for name in ("pancake:4000", "slide:40x40", "cube:" + "9" * 30):
        refusal = last_line(post(address, "open", {"puzzle": {"builtin": name}}))
        assert "the page takes" in refusal["error"]
    astray = last_line(post(address, "play", {**EIGHT, "state": "solved", "gesture": [99, 0]}))
    assert astray["last"] is None


@pytest.mark.parametrize("moves", ["(L R)49000000", "L49000000", "[[[L, R], R], R]"])
def test_a_few_characters_cannot_ask_for_millions_of_moves(address, moves):
    ring = {"puzzle": {"builtin": "lrx:5"}}
    assert post(address, "play", {**ring, "state": "solved", "moves": moves}).status == 422
    for route in ("play", "solve"):
        assert (
            "plain" in last_line(post(address, route, {**ring, "state": f"moves:{moves}"}))["error"]
        )
    assert last_line(post(address, "play", {**ring, "state": "moves:L2"}))["state"] == "3 4 5 1 2"


def test_searches_are_capped_in_number_time_and_memory(serve):
    with serve("--searches", "1", "--time", "4s", "--memory", "64M") as address:
        first = post(address, "solve", HOPELESS)
        assert post(address, "solve", HOPELESS).status == 429
        assert "limit was reached" in last_line(first)["result"]["reason"]
        census = last_line(post(address, "explore", {"puzzle": {"builtin": "pancake:12"}}))[
            "result"
        ]
        assert not census["complete"] and "memory" in census["reason"]
