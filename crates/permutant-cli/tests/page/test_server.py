import itertools
import json
import random
import subprocess
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import BINARY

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
        {"Host": "other.example:9000"},
        {"Host": "localhost:9000.other.example"},
        {"Host": "localhost:9000", "Origin": "http://localhost:9001"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_and_hosts_are_refused(address, header):
    assert post(address, "open", EIGHT, **header).status == 403


@pytest.mark.parametrize(
    "host", ["localhost:9000", "127.0.0.1:1", "[::1]:9000", "[::1]", "localhost"]
)
def test_a_forwarded_port_is_served(address, host):
    assert post(address, "open", EIGHT, Host=host, Origin=f"http://{host}").status == 200


@pytest.mark.parametrize("puzzle", ["cube:2", "pyraminx", "skewb", "ring.toml"])
def test_rotations_are_counted_as_the_command_counts_them(address, tmp_path, puzzle):
    ring = 'rotations = ["L"]\n[moves]\nL = "(1 2 3 4 5)"\nX = "(1 2)"'
    (tmp_path / "ring.toml").write_text(ring)
    source = {"definition": ring} if puzzle == "ring.toml" else {"builtin": puzzle}
    census = last_line(post(address, "explore", {"puzzle": source}))["result"]
    command = [Path(BINARY).resolve(), "explore", puzzle, "--json", "--farthest", "6"]
    assert census.pop("origin") == "solved"
    assert census.pop("chart").count("listitem") == len(census["counts"])
    assert census == json.loads(subprocess.check_output(command, cwd=tmp_path))


@pytest.mark.parametrize("seed", range(8))
def test_a_solution_after_a_move_is_the_shortest_that_may_follow_it(address, seed):
    chance = random.Random(seed)
    moves = {"A": [1, 2, 0, 3], "B": [0, 1, 3, 2], "C": [1, 0, 2, 3]}
    pairs = chance.sample(list(itertools.product(moves, repeat=2)), 2 + seed // 2)
    lines = [f"forbidden_pairs = {json.dumps(pairs)}", "[moves]"]
    puzzle = {"definition": "\n".join(lines + [f"{name} = {moves[name]}" for name in moves])}
    for start, after in itertools.product(itertools.permutations("1234"), moves):
        layer, seen, distance = {(start, after)}, set(), 0
        while layer and all(state != tuple("1234") for state, _ in layer):
            seen, distance = seen | layer, distance + 1
            layer = {
                (tuple(state[cell] for cell in moves[name]), name)
                for (state, last), name in itertools.product(layer, moves)
                if (last, name) not in pairs
            } - seen
        request = {"puzzle": puzzle, "state": " ".join(start), "after": after}
        answer = last_line(post(address, "solve", request))["result"]
        if layer:
            assert (answer["status"], answer["length"]) == ("optimal", distance)
            played = post(address, "play", {**request, "moves": " ".join(answer["moves"])})
            assert last_line(played)["solved"]
        else:
            assert answer["status"] == "unsolvable"


@pytest.mark.parametrize(
    ("fields", "length"),
    [
        ({"state": "2 8 3/1 0 4/7 6 5", "to": "snail"}, 4),
        ({"state": "solved", "to": "0 ? ?/? ? ?/? ? ?"}, 4),
        ({"state": "1 1 1/2 2 2/0 3 3", "to": "1 1 1/2 2 2/3 3 0"}, 2),
        ({"state": "1 2 3/4 5 6/0 7 8", "wildcards": 2}, 1),
        ({"state": "1 2 3/4 5 6/0 7 8", "to": None}, 2),
    ],
)
def test_a_solve_takes_a_goal(address: str, fields: dict[str, object], length: int) -> None:
    answer = last_line(post(address, "solve", {**EIGHT, **fields}))["result"]
    assert (answer["status"], answer["length"]) == ("optimal", length)


def test_a_goal_holds_after_a_barred_move(address: str) -> None:
    definition = 'forbidden_pairs = [["A", "A"]]\n[moves]\nA = "(1 2)"\nB = "(3 4)"'
    request = {"puzzle": {"definition": definition}, "state": "solved", "to": "2 1 3 4"}
    answer = last_line(post(address, "solve", {**request, "after": "A"}))["result"]
    assert (answer["status"], answer["moves"]) == ("optimal", ["B", "A", "B"])
    assert "error" in last_line(post(address, "solve", {**request, "to": "2 1"}))


def test_a_move_bars_the_next(address):
    definition = 'forbidden_pairs = [["A", "A"]]\n[moves]\nA = "(1 2 3)"\nB = "(3 4)"'
    request = {"puzzle": {"definition": definition}, "state": "solved"}
    assert last_line(post(address, "play", {**request, "moves": "A"}))["legal"] == ["B"]
    for after, made in [(None, "A"), ("A", None)]:
        dragged = post(address, "play", {**request, "after": after, "gesture": [0, 1]})
        assert last_line(dragged)["last"] == made
    refusal = last_line(post(address, "play", {**request, "after": "A", "moves": "A"}))
    assert refusal["error"] == "A may not follow A"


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
    for state, to in [("solved", f"moves:{moves}"), (f"moves:{moves}", "1 ? ? ? ?")]:
        refusal = last_line(post(address, "solve", {**ring, "state": state, "to": to}))
        assert "plain" in refusal["error"]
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
