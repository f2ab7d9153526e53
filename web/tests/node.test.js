// The package in Node.js. test_package.py runs this in a folder where it is installed.

import assert from "node:assert/strict";
import { test } from "node:test";

import { LimitError, Puzzle, PuzzleError, builtin_puzzles, close } from "permutant";

const [eight, cube] = await Promise.all([Puzzle.open("slide:3x3"), Puzzle.open("cube:3")]);

test("solves a state in any form, or says why it cannot be", async () => {
  const rows = [
    [8, 6, 7],
    [2, 5, 4],
    [3, 0, 1],
  ];
  for (const state of ["867254301", rows, rows.flat(), Uint8Array.from(rows.flat())]) {
    const { status, length, moves } = await eight.solve(state);
    assert.deepEqual([status, length], ["optimal", 31]);
    assert.equal(await eight.apply(moves, { from_: state }), eight.solved);
  }
  const { status, moves, reason } = await eight.solve("213456780");
  assert.deepEqual([status, moves], ["unsolvable", null]);
  assert.match(reason, /parity/);
});

test("makes a target from the solved state", async () => {
  const square = await Puzzle.open("magic-square");
  assert.equal((await square.solve("6 4 2 8 1 3 5 7", { from_: "solved" })).length, 5);
});

test("a batch keeps its order, and takes its shape from its boards", async () => {
  assert.deepEqual(await eight.distances(["867254301", "213456780", eight.solved]), [31, -1, 0]);
  const boards = await (await Puzzle.open("slide")).solve_many(["1 2 3/4 0 5", "1 2 3/0 4 5"]);
  assert.deepEqual(
    boards.map(({ moves }) => moves),
    [["R"], ["R", "R"]],
  );
});

test("reads a definition, and counts its states", async () => {
  const puzzle = await Puzzle.from_definition('[moves]\nA = "(1 2 3 4)"\nB = "(1 2)"');
  assert.deepEqual([puzzle.cells, puzzle.moves], [4, ["A", "B"]]);
  assert.equal((await puzzle.explore()).states, 24);
  assert.equal(await cube.count_states(), 43252003274489856000n);
  assert.ok("slide:RxC" in (await builtin_puzzles()));
});

test("solves in stages, lists, checks and shortens", async () => {
  const staged = await cube.solve(null, { scramble: "R U F' L2", to: "cross", then: "solved" });
  assert.deepEqual(
    staged.stages.map(({ goal }) => goal),
    ["cross", "solved"],
  );
  assert.equal((await cube.solve("moves:R L", { all: true })).status, "optimal");
  assert.equal((await eight.solve("867254301", { all: true })).solutions.length, 40);
  assert.equal((await eight.check("413026758", "URDDRLR")).solves, true);
  assert.equal((await eight.shorten("413026758", "URDDRLR")).length, 5);
});

test("deals at a distance, the same for the same seed", async () => {
  const deal = () => eight.scramble(3, { distance: 20, seed: 1 });
  assert.deepEqual(await deal(), await deal());
  assert.deepEqual(await eight.distances(await deal()), [20, 20, 20]);
});

test("a signal or a limit ends a search", async () => {
  const [state, stopping] = [await cube.scramble(null, { seed: 1 }), new AbortController()];
  const answer = await cube.solve(state, {
    signal: stopping.signal,
    progress: () => stopping.abort(),
  });
  // The first report comes long before any table is built that could prove more.
  assert.ok(answer.reason.includes("interrupted") && answer.lower_bound < 14);
  assert.equal((await (await Puzzle.open("pancake:12")).explore({ time: 0.05 })).complete, false);
  await assert.rejects(cube.scramble(null, { distance: 19, time: 0.05 }), LimitError);
});

test("bad input is refused, and the puzzle goes on working", async () => {
  await assert.rejects(eight.solve("1 2 3"), PuzzleError);
  await assert.rejects(eight.solve("867254301", { fats: true }), /no option fats/);
  await assert.rejects(Puzzle.open("cub:3"), /cube/);
  await assert.rejects(Puzzle.from_definition('[moves]\nA = "(1 2"'), { line: 2 });
  await close();
  assert.equal((await eight.solve("123456708")).length, 1);
});
