// test_package.py has the compiler check this against the installed package.

import { Puzzle } from "permutant";

const puzzle = await Puzzle.open("slide:3x3");
export const length: number | null = (
  await puzzle.solve([
    [1, 2, 3],
    [4, 5, 6],
    [7, 0, 8],
  ])
).length;
export const levels: string[] = await puzzle.scramble(3, { distance: [5, 9] });
// @ts-expect-error There is no such option.
await puzzle.solve("867254301", { fats: true });
