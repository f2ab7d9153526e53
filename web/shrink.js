// Makes a module a tenth smaller once it is compressed.

import { readFileSync, writeFileSync } from "node:fs";

import binaryen from "binaryen";

/** A panic ends in a trap and prints nothing, so what only describes it can go. */
const PANICS = /^<?(core|alloc)\b.*::(panicking::|\w+_fail|panic_|capacity_overflow|handle_error)/;
/** The usual levels of optimisation take longer, and what they make compresses less well. */
const PASSES = [
  ...["dae-optimizing", "remove-unused-module-elements", "simplify-locals", "vacuum"],
  ...["coalesce-locals", "reorder-locals", "remove-unused-brs", "optimize-instructions"],
  ...["precompute", "rse", "dce", "remove-unused-names", "merge-blocks", "vacuum"],
  // Copies of one generic function then lie within reach of gzip.
  ...["duplicate-function-elimination", "reorder-functions-by-name"],
];

/** @param {string} path */
export function shrink(path) {
  const module = binaryen.readBinary(readFileSync(path));
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(2);
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const own = module.getFunctionByIndex(index);
    if (!PANICS.test(binaryen.getFunctionInfo(own).name)) continue;
    // @ts-expect-error Its types leave this out.
    binaryen.Function.setBody(own, module.unreachable());
  }
  module.runPasses(PASSES);
  if (!module.validate()) throw new Error(`${path} is not valid after shrinking`);
  writeFileSync(path, module.emitBinary());
  module.dispose();
}
