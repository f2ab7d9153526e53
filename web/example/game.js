// The game has its own rules. It asks permutant only for a level and for hints.

import { Puzzle } from "permutant";

const [board, hint, status] = ["board", "hint", "status"].map((id) => document.getElementById(id));

function draw(tiles, hinted) {
  const blank = tiles.indexOf(0);
  const button = (tile, cell) => {
    const steps = Math.abs((cell % 3) - (blank % 3)) + Math.abs(row(cell) - row(blank));
    return Object.assign(document.createElement("button"), {
      textContent: tile || "",
      className: cell === hinted ? "hinted" : "",
      disabled: steps !== 1,
      onclick: () => play(tiles.with(blank, tile).with(cell, 0)),
    });
  };
  board.replaceChildren(...tiles.map(button));
}

const row = (cell) => Math.floor(cell / 3);
const numbers = (state) => state.split(" ").map(Number);
const opening = Puzzle.open("slide:3x3");

function play(tiles) {
  const isSolved = tiles.every((tile, cell) => tile === (cell + 1) % 9);
  draw(tiles);
  status.textContent = isSolved ? "Solved" : "";
  hint.disabled = isSolved;
  hint.onclick = async () => {
    const puzzle = await opening;
    const { moves, length } = await puzzle.solve(tiles);
    // The tile to move is where the blank goes next.
    draw(tiles, numbers(await puzzle.apply([moves[0]], { from_: tiles })).indexOf(0));
    status.textContent = `${length} to go`;
  };
}

opening
  .then((puzzle) => puzzle.scramble(null, { distance: 12 }))
  .then((level) => play(numbers(level)));
