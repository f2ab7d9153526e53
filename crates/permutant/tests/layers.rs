//! The sources keep to the table of modules in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

/// The modules in each row of the table.
fn layers() -> Vec<Vec<String>> {
    let page = fs::read_to_string(Path::new(CRATE).join("../../docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| module |")).skip(2);
    let cells = table.map_while(|row| row.split('|').nth(1));
    cells.map(|cell| cell.split('`').skip(1).step_by(2).map(String::from).collect()).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The numbered lines of a file, without their comments.
fn code(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code)))
}

/// The path of the module that `file` holds.
fn module_of(file: &Path) -> Vec<String> {
    let stem = file.with_extension("");
    let names = stem.iter().map(|name| name.to_string_lossy().into_owned());
    names.filter(|name| name != "mod").collect()
}

/// What a line takes from the crate's root, in a module that lies `depth` below it.
fn taken_from_root(line: &str, depth: usize) -> Vec<&str> {
    let upwards = "super::".repeat(depth);
    let paths = line.split("crate::").skip(1).chain(line.split(&upwards).skip(1));
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let (layers, root) = (layers(), Path::new(CRATE).join("src"));
    let row = |name: &str| layers.iter().position(|layer| layer.iter().any(|own| own == name));
    let mut faults = Vec::new();
    for file in sources(&root) {
        let module = module_of(file.strip_prefix(&root).unwrap());
        let top = module[0].as_str();
        // Tests may use anything.
        if matches!(top, "lib" | "testing") || module.iter().any(|name| name == "tests") {
            continue;
        }
        let own = row(top).unwrap_or_else(|| panic!("`{top}` is not in the table"));
        let text = fs::read_to_string(&file).unwrap();
        for (number, line) in code(&text).take_while(|(_, line)| !line.ends_with("mod tests {")) {
            // A re-export or a list in braces is in no row, so neither can hide a module.
            for used in taken_from_root(line, module.len()) {
                if used != top && row(used).is_none_or(|other| other >= own) {
                    faults.push(format!("{}:{number}: {}", file.display(), line.trim()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "these name no module above their own:\n{}", faults.join("\n"));
}

#[test]
fn only_runtime_has_unsafe_code() {
    let (crates, mut faults) = (Path::new(CRATE).parent().unwrap(), Vec::new());
    let folders = fs::read_dir(crates).unwrap().map(|entry| entry.unwrap().path().join("src"));
    let files = folders.filter(|folder| folder.is_dir()).flat_map(|folder| sources(&folder));
    for file in files.filter(|file| !file.starts_with(Path::new(CRATE).join("src/runtime"))) {
        for (number, line) in code(&fs::read_to_string(&file).unwrap()) {
            if ["unsafe ", "unsafe(", "unsafe_code"].iter().any(|word| line.contains(word)) {
                faults.push(format!("{}:{number}: {}", file.display(), line.trim()));
            }
        }
    }
    assert!(faults.is_empty(), "these are outside `runtime`:\n{}", faults.join("\n"));
}

/// What names the system, or asks it about a path.
const SYSTEM: &str = "std::fs std::env std::process std::thread std::os std::net tempfile:: File::open File::create File::options \
    SystemTime .exists() .try_exists() .is_file() .is_dir() .is_symlink() metadata() .read_dir() \
    .read_link() .canonicalize()";

#[test]
fn only_runtime_has_the_clock_threads_files_and_environment() {
    let (root, mut faults) = (Path::new(CRATE).join("src"), Vec::new());
    for file in sources(&root) {
        let module = module_of(file.strip_prefix(&root).unwrap());
        if module.iter().any(|name| ["runtime", "testing", "tests"].contains(&name.as_str())) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        for (number, line) in code(&text).take_while(|(_, line)| !line.ends_with("mod tests {")) {
            // A list in braces could hide a module.
            if SYSTEM.split(' ').chain(["std::{"]).any(|word| line.contains(word))
                || (line.contains("std::time") && line.contains("Instant"))
            {
                faults.push(format!("{}:{number}: {}", file.display(), line.trim()));
            }
        }
    }
    assert!(faults.is_empty(), "these are outside `runtime`:\n{}", faults.join("\n"));
}
