// Runs a test that was built for wasm32-unknown-unknown: node .ci/wasm.mjs FILE.
import { readFileSync } from "node:fs";
import process from "node:process";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
