// Builds the WebAssembly into src/wasm/, and the static site into dist/.
//
// --simd-only   leaves out the module for browsers without SIMD, which halves the time
// --if-missing  does nothing if there is a whole build

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const web = fileURLToPath(new URL(".", import.meta.url));
const root = resolve(web, "..");
const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const wasm = join(web, "src/wasm");

/** @type {(program: string, args: string[], more?: object) => unknown} */
const run = (program, args, more = {}) =>
  execFileSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], env: { ...process.env, ...more } });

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
  if (existsSync(String(library).trim()) || succeeds("rustup", ["target", "add", TARGET])) return own;
  const prefix = join(built, "wasm-toolchain");
  const packages = ["rust=1.94", `rust-std-${TARGET}=1.94`];
  const create = ["create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge"];
  const other = join(prefix, "bin/rustc");
  if (existsSync(other) || succeeds("micromamba", [...create, ...packages])) return other;
  throw new Error(`Rust lacks the target ${TARGET}: run \`rustup target add ${TARGET}\``);
}

/** @param {"simd" | "portable"} name */
function buildModule(name) {
  const folder = join(built, `web-${name}`);
  const profile = ["--profile", "web", "--target", TARGET, "--target-dir", folder];
  run("cargo", ["build", "--locked", "--package", "permutant-wasm", ...profile], {
    RUSTC: compiler(),
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: name === "simd" ? "-C target-feature=+simd128" : "",
  });
  const tool = ["--manifest-path", "web/bindgen/Cargo.toml", "--target-dir", join(built, "web-bindgen")];
  const module = join(folder, TARGET, "web/permutant_wasm.wasm");
  run("cargo", ["run", "--locked", ...tool, "--", module, wasm, name]);
}

function buildSite() {
  const dist = join(web, "dist");
  /** @type {(path: string) => boolean} */
  const filter = (path) => !/(node[\w-]*\.js|\.d\.ts)$/.test(path);
  rmSync(dist, { recursive: true, force: true });
  cpSync(join(root, "crates/permutant-cli/page"), dist, { recursive: true });
  cpSync(join(web, "src"), join(dist, "src"), { recursive: true, filter });
  cpSync(join(web, "transport.js"), join(dist, "transport.js"));
}

if (!(process.argv.includes("--if-missing") && existsSync(join(wasm, "portable_bg.wasm")))) {
  rmSync(wasm, { recursive: true, force: true });
  buildModule("simd");
  if (!process.argv.includes("--simd-only")) buildModule("portable");
  else for (const end of [".js", "_bg.wasm"]) cpSync(join(wasm, `simd${end}`), join(wasm, `portable${end}`));
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(join(root, name), join(web, name));
  buildSite();
}
