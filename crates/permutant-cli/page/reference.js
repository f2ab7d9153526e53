// The keys of a definition, as docs/definitions.md and docs/pictures.md give them.

import { button, find, make, part } from "./dom.js";

/** An example of each key, which starts with its name, and what it means. */
const KEYS = [
  ['name = "Magic square"', "What the puzzle is called."],
  [
    'solved = "a a b / c c b"',
    "A label for each cell, with / or a line break between rows. Pieces with equal labels are identical. Cells are numbered from 1.",
  ],
  ['layout = "1 2 3 / . 4 ."', "Where each cell is drawn, with . for a gap."],
  ['outlines = ["0,0 1,0 0.5,0.9", …]', "A polygon for each cell, to draw it as."],
  [
    'facets = { a = [["red", "0,0 1,0 0.5,0.4"]] }',
    "For labels: polygons of their own. The first two corners of the cell's outline are at 0,0 and 1,0.",
  ],
  [
    'colours = { a = "red", b = "#8700af" }',
    "For labels: white, yellow, red, orange, green, blue, or digits.",
  ],
  [
    'goals = ["solved", "b ? ? / b ? ?"]',
    "States, any of which solves the puzzle. ? matches any piece.",
  ],
  [
    "alike = [[1, 2], [3, 4]]",
    'Groups of cells, each of which must end with one label; or "rows", or "stacks".',
  ],
  [
    'rotations = ["y"]',
    "Moves that turn the whole puzzle, which may then be solved in any orientation.",
  ],
  [
    'closure = "inverses"',
    'The moves derived from each move A: "none" (the default), "inverses" (A\'), or "powers" (A2, A\' and so on).',
  ],
  [
    'metric = "quarter"',
    'What counts as one move: "half" or "quarter" for turns; "single", "multi" or "piece" for slides.',
  ],
  ['search_moves = ["U", "R"]', "The only moves that solutions may use."],
  ["layers = 3", "The size of a cube, for the notation of its inner layers."],
  [
    "orientations = [3, 3, 2]",
    "In how many ways a piece can lie: one number, or one for each cell. In a state, a^2 is a turned by 2.",
  ],
  ["piece_orientations = { c = 1 }", "Labels that show fewer ways than their cells have."],
  [
    'forbidden = [{ 2 = "a", 3 = "b" }]',
    "States that no move may lead to: those with all the cells and labels of an entry.",
  ],
  ['blocks = [["a", "b"]]', "Pieces that move together or not at all."],
  ['forbidden_pairs = [["B", "A"]]', "The second move may not directly follow the first."],
  ['forbidden_groups = [["A", "B"]]', "No move of a group may directly follow one of that group."],
  [
    '[moves]\nA = "(1 2 3)(4 5)"\nB = [3, 1, 2, 5, 4]',
    "In cycles, each piece goes to the next cell. A list gives the cell that each new piece comes from. Keys above this go before any heading.",
  ],
  [
    'perm = "(1 2)"',
    "In a move written as a table, A = { perm = …, cost = 3 }: its cycles or list.",
  ],
  ["cost = 3", "In a move: a whole number from 1. The best solution is the cheapest."],
  ["twist = [0, 1, 2]", "In a move: how far the piece that arrives in each cell turns."],
  ["searched = false", "In a move: scrambles may use it, but solutions may not."],
  ['when = { 4 = "0", 2 = ["b", "c"] }', "In a move: what some cells must hold before it."],
  ["[slide]", "Adds moves that slide a piece into a blank cell that it touches."],
  ['blank = "0"', "In [slide]: the label of the blank."],
  [
    "edges = [[1, 2], [2, 3]]",
    "In [slide]: the cells that touch. By default, neighbours in the layout.",
  ],
  [
    'notation = "tile"',
    'In [slide]: whether letters name the way that the "blank" (the default) or the "tile" goes.',
  ],
  ["costs = { a = 5 }", "In [slide] or [stacks]: what moving each label costs."],
  ["shapes = true", "In [slide]: all the cells of a label are one rigid piece."],
  [
    'walls = ["x", [3, 4]]',
    "In [slide]: a label never moves, and a pair of cells has a wall between them.",
  ],
  ['lanes = { A = "row", B = "column" }', "In [slide]: the piece never leaves its line."],
  [
    'glide = "all"',
    'In [slide]: "each" piece by itself, or "all" together, go on until they are stopped.',
  ],
  [
    'holes = { O = ["R"] }',
    "In [slide]: O is a hole, into which every R must fall, and nothing else may.",
  ],
  [
    "[stacks]",
    "The rows of solved are stacks, from the bottom up, with - for an empty place. A move takes a top piece to another stack.",
  ],
  ["height = 4", "In [stacks]: what a stack holds; one number, or one for each."],
  [
    'onto = "larger"',
    'In [stacks]: what a piece may be put on: "any", "same", "larger", or a table such as { a = ["b", "c"] }.',
  ],
  ["pour = true", "In [stacks]: a move takes the whole top run of one label, as far as it fits."],
  ['homes = ["A", "B", "C"]', "In [stacks]: the only label that each stack may hold in the goal."],
  [
    '[named_goals]\ncorner = "a ? ? / ? ? ?"',
    "Targets that can be chosen by name. Each is a goal, or a list of goals.",
  ],
  ["[cell_names]\nmiddle = 5", "Names for cells, each with the cell's number."],
].map(([example, meaning]) => ({
  key: example.split(/\s/)[0],
  entry: make("div", { tabindex: -1 }, make("dt", {}, example), make("dd", {}, meaning)),
}));

export const showReference = () => part("keys").append(...KEYS.map(({ entry }) => entry));

/**
 * A button for each key that a definition uses, which leads to its entry.
 * @param {string} definition
 */
export function keyLinks(definition) {
  const used = new Set(definition.match(/^\[\w+\]|\b[a-z_]{4,}(?= *=)/gm));
  return KEYS.filter(({ key }) => used.has(key)).map(({ key, entry }) =>
    button(key, () => {
      find("reference", HTMLDetailsElement).open = true;
      entry.focus();
    }),
  );
}
