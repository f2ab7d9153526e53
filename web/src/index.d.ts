/** Text in any spelling that the command reads, a list in cell order, or a list of rows. */
export type StateLike = string | ArrayLike<Piece> | readonly ArrayLike<Piece>[];
type Piece = number | string | null;
/** Text such as "R U R'", or a list of names. */
export type MovesLike = string | readonly string[];

export interface MoveOptions {
  metric?: "half" | "quarter" | "single" | "multi" | "piece";
  /** Solutions use only these. */
  moves?: MovesLike;
}

export interface GoalOptions extends MoveOptions {
  /** Where moves start. A state that is given beside it is then the target. */
  from_?: StateLike;
  /** A state with `?` for any piece, a name such as "cross", or moves such as "<U,R>". */
  to?: StateLike;
  to_any?: readonly StateLike[];
  wildcards?: number;
}

export interface Limits {
  /** For each state: seconds, or text such as "500ms". */
  time?: number | string;
  /** Bytes, or text such as "512M". The default is 1G, and the most 3G. */
  memory?: number | string;
  /** No table is read or saved. */
  no_cache?: boolean;
  /** Ends the work as a limit does, so a search answers with what it has found. */
  signal?: AbortSignal;
  /** Called ten times a second. */
  progress?: (progress: Progress) => void;
}

export interface SearchOptions extends GoalOptions, Limits {
  max_depth?: number;
  /** A limit in counted work, in place of `time`. */
  effort?: number;
  engine?: string;
}

export interface SolveOptions extends SearchOptions {
  /** Goals that are solved in turn after `to`. */
  then?: string | readonly StateLike[];
  /** Moves that cost nothing before and after the solution. */
  free?: MovesLike;
  /** A short solution soon, without the proof. */
  fast?: boolean;
  first?: boolean;
  all?: boolean;
  limit?: number;
  slack?: number;
}

export interface DealOptions extends GoalOptions, Limits {
  seed?: number;
  /** The length of the shortest solution, or the least and the greatest. */
  distance?: number | readonly [number, number];
  unique?: boolean;
  unsolvable?: boolean;
  hardest?: boolean;
  rising?: boolean;
  walk?: number;
  /** The number of shortest solutions. */
  solutions?: number;
}

export interface Progress {
  activity: "searching" | "building tables" | "counting";
  /** The lower bound so far, or the distance being counted. */
  depth: number;
  /** The cost of the best solution known. */
  best: number | null;
  states: number;
  /** Whether a proof looks out of reach. */
  hopeless: boolean;
}

export interface Stage {
  goal: string;
  status: "optimal" | "found";
  moves: string[];
  length: number;
  cost: number;
}

export interface Solution {
  /** Only "optimal" is proved cheapest. "stopped" means that a limit came before any solution. */
  status: "optimal" | "found" | "unsolvable" | "stopped";
  moves: string[] | null;
  length: number | null;
  cost: number | null;
  /** No solution costs less. */
  lower_bound: number | null;
  reason: string | null;
  /** With `all`, every solution. Otherwise just the one, if there is one. */
  solutions: string[][];
  /** With `then`. */
  stages: Stage[];
}

export interface Census {
  /** At distance 0, 1, 2 and so on. */
  counts: number[];
  states: number;
  depth: number;
  farthest: string[];
  complete: boolean;
  reason: string | null;
}

export interface Check {
  solves: boolean;
  length: number;
  cost: number;
  reason: string | null;
}

/** All puzzles share one worker, which answers one call at a time. States come back as text. */
export class Puzzle {
  private constructor();
  /** A built-in, such as "slide:4x4". Plain "slide" takes its shape from each board. */
  static open(name: string, options?: MoveOptions): Promise<Puzzle>;
  /** A definition in any format that the command reads. The name of its `file` may tell which. */
  static from_definition(text: string, options?: MoveOptions & { file?: string }): Promise<Puzzle>;

  readonly name: string;
  readonly cells: number;
  /** Those that solutions may use. */
  readonly moves: string[];
  readonly solved: string;
  readonly cell_names: (string | null)[];
  readonly goal_names: string[];
  definition(): string;

  /** The shortest solution, or the proof that there is none. Reaching a limit is no error. */
  solve(
    state?: StateLike | null,
    options?: SolveOptions & { scramble?: MovesLike },
  ): Promise<Solution>;
  solve_many(states: Iterable<StateLike>, options?: SolveOptions): Promise<Solution[]>;
  /** The cost of each cheapest solution: -1 if there is none, and -2 if a limit came first. */
  distances(states: Iterable<StateLike>, options?: SearchOptions): Promise<number[]>;
  shorten(
    state: StateLike,
    solution: MovesLike,
    options?: GoalOptions & Limits & { effort?: number },
  ): Promise<Solution>;
  check(state: StateLike, solution: MovesLike, options?: GoalOptions): Promise<Check>;
  apply(moves: MovesLike, options?: Pick<GoalOptions, "metric" | "from_">): Promise<string>;
  explore(
    options?: GoalOptions & Limits & { max_depth?: number; farthest?: number },
  ): Promise<Census>;
  /** Worked out from the moves; null if that cannot be done. */
  count_states(options?: MoveOptions & Limits & { from_?: StateLike }): Promise<bigint | null>;
  scramble(n?: null, options?: DealOptions & { as_?: "states" }): Promise<string>;
  scramble(n: number, options?: DealOptions & { as_?: "states" }): Promise<string[]>;
  scramble(n: null, options: DealOptions & { as_: "moves" }): Promise<string[]>;
  scramble(n: number, options: DealOptions & { as_: "moves" }): Promise<string[][]>;
}

/** A bad definition, state, move or option. */
export class PuzzleError extends Error {
  readonly line: number | null;
  readonly column: number | null;
}

/** `scramble` or `count_states` met a limit before it had its answer. */
export class LimitError extends Error {}

/** The names of the built-in puzzles, with a capital letter for each size, and what each is. */
export function builtin_puzzles(): Promise<Record<string, string>>;

/** Ends the worker, which frees its memory. A later call starts another. */
export function close(): Promise<void>;
