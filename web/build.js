// Builds the WebAssembly into src/wasm/, and the static site into dist/.
//
// --quick       uses one lightly optimised module for both, which is enough for tests
// --if-missing  keeps the WebAssembly if there is a whole build of it

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

import { shrink } from "./shrink.js";

const TARGET = "wasm32-unknown-unknown";
const SIMD = "-C target-feature=+simd128";
const web = fileURLToPath(new URL(".", import.meta.url));
const root = resolve(web, "..");
const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const wasm = join(web, "src/wasm");

/** @type {(program: string, args: string[], more?: object) => unknown} */
const run = (program, args, more = {}) =>
  execFileSync(program, args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...more },
  });

/**
 * @param {string} program
 * @param {string[]} args
 */
function succeeds(program, args) {
  try {
    run(program, args);
    return true;
  } catch {
    return false;
  }
}

/** The compiler that has the target. Where rustup cannot add it, conda-forge has one. */
function compiler() {
  const own = process.env.RUSTC ?? "rustc";
  const library = execFileSync(own, ["--print", "target-libdir", "--target", TARGET]);
  if (existsSync(String(library).trim()) || succeeds("rustup", ["target", "add", TARGET]))
    return own;
  const prefix = join(built, "wasm-toolchain");
  const packages = ["rust=1.94", `rust-std-${TARGET}=1.94`];
  const create = ["create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge"];
  const other = join(prefix, "bin/rustc");
  if (existsSync(other) || succeeds("micromamba", [...create, ...packages])) return other;
  throw new Error(`Rust lacks the target ${TARGET}: run \`rustup target add ${TARGET}\``);
}

/**
 * @param {string} profile
 * @param {string} flags
 * @param {string[]} names Under which it is written.
 */
function buildModule(profile, flags, names) {
  const folder = join(built, "wasm");
  const options = ["--profile", profile, "--target", TARGET, "--target-dir", folder];
  run("cargo", ["build", "--locked", "--package", "permutant-wasm", ...options], {
    RUSTC: compiler(),
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: flags,
  });
  const tool = [
    "--manifest-path",
    "web/bindgen/Cargo.toml",
    "--target-dir",
    join(built, "web-bindgen"),
  ];
  const module = join(folder, TARGET, profile === "dev" ? "debug" : profile, "permutant_wasm.wasm");
  for (const name of names) run("cargo", ["run", "--locked", ...tool, "--", module, wasm, name]);
}

function buildSite() {
  const dist = join(web, "dist");
  /** @type {(path: string) => boolean} */
  const filter = (path) => !/(node[\w-]*\.js|\.d\.ts)$/.test(path);
  rmSync(dist, { recursive: true, force: true });
  cpSync(join(root, "crates/permutant-cli/page"), dist, { recursive: true });
  cpSync(join(web, "src"), join(dist, "src"), { recursive: true, filter });
  cpSync(join(web, "transport.js"), join(dist, "transport.js"));
  const entryPoints = [join(dist, "**/*.js"), join(dist, "*.css")];
  buildSync({ entryPoints, outdir: dist, minify: true, allowOverwrite: true });
}

const modules = ["small", "fast"].map((name) => join(wasm, `${name}_bg.wasm`));
if (!(process.argv.includes("--if-missing") && modules.every(existsSync))) {
  rmSync(wasm, { recursive: true, force: true });
  if (process.argv.includes("--quick")) {
    buildModule("dev", SIMD, ["small", "fast"]);
  } else {
    buildModule("web-small", "", ["small"]);
    buildModule("web", SIMD, ["fast"]);
    modules.forEach(shrink);
  }
}
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(join(root, name), join(web, name));
buildSite();
