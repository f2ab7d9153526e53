//! Other tools' own samples, from the folder that `PERMUTANT_TEST_DATA` names.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::export::survives;
use super::*;
use crate::read_text;
use crate::testing::layers_from;
use crate::{Collection, Format, Options, Solver, Status};

fn data(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("PERMUTANT_TEST_DATA").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        // The test runner would hide `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped {name}: PERMUTANT_TEST_DATA is not set");
    }
    Some(Path::new(&folder?).join(name))
}

fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect()
}

fn twsearch_definitions(folder: &Path) -> impl Iterator<Item = (PathBuf, Puzzle)> {
    let paths = ["main", "symm"].map(|part| files(&folder.join(part), ".tws")).concat();
    assert_eq!(paths.len(), 134);
    paths.into_iter().map(|path| (path.clone(), Puzzle::load(path).unwrap()))
}

#[test]
fn each_twsearch_sample_undoes_two_moves() {
    let Some(folder) = data("twsearch") else { return };
    for (path, puzzle) in twsearch_definitions(&folder) {
        let steps = |state: &State| {
            let next = |&step| puzzle.apply(state, &[step]).ok();
            Vec::from_iter(puzzle.search_moves().iter().filter_map(next))
        };
        let near = steps(puzzle.solved());
        let mut further = near.iter().flat_map(steps);
        let start =
            further.find(|state| state != puzzle.solved() && !near.contains(state)).unwrap();
        let outcome =
            Solver::new(&puzzle, Options::default()).solve(&start, puzzle.goal()).unwrap();
        let length = outcome.moves().map(<[_]>::len);
        assert_eq!((outcome.status, length), (Status::Optimal, Some(2)), "{path:?}");
    }
}

#[test]
fn each_twsearch_sample_survives_export() {
    let Some(folder) = data("twsearch") else { return };
    for (path, puzzle) in twsearch_definitions(&folder) {
        assert!(
            survives(&puzzle, Format::Toml).and(survives(&puzzle, Format::Tws)).is_some(),
            "{path:?}"
        );
        let is_held = survives(&puzzle, Format::KPuzzle).is_some();
        assert_eq!(is_held, puzzle.forbidden().is_empty(), "{path:?}");
        survives(&puzzle, Format::Gap);
    }
}

#[test]
fn twsearch_scrambles_read_and_nautilus_is_counted() {
    let Some(folder) = data("twsearch/main") else { return };
    let puzzle = |name| Puzzle::load(folder.join(name)).unwrap();
    let scrambles = files(&folder, ".scr");
    assert_eq!(scrambles.len(), 5);
    for path in scrambles {
        let text = read_text(&path).unwrap();
        let cube = puzzle(if text.contains("DEDGE") { "4x4x4.tws" } else { "3x3x3.tws" });
        assert_ne!(problems(inputs(&cube, text))[0].state, *cube.solved());
    }
    let nautilus = puzzle("nautilus.tws");
    assert_eq!(layers_from(&nautilus, nautilus.solved()).concat().len(), 4032);
}

#[test]
fn kpuzzle_samples_load_and_survive_export() {
    let Some(folder) = data("kpuzzle") else { return };
    let cube = Puzzle::load(folder.join("3x3x3-Reid.def.json")).unwrap();
    let paths = files(&folder, ".json");
    assert_eq!(paths.len(), 14);
    for path in paths {
        let text = read_text(&path).unwrap();
        if text.contains("orbits") {
            let puzzle = Puzzle::load(&path).unwrap();
            for format in [Format::Toml, Format::Tws, Format::KPuzzle, Format::Gap] {
                assert!(
                    survives(&puzzle, format).is_some(),
                    "{path:?}: {:?}",
                    puzzle.export(format)
                );
            }
        } else {
            let own = cube.with_labels_of(&[&text], None).unwrap().unwrap_or(cube.clone());
            assert!(own.parse_goal(&text).unwrap().accepts(&own.parse_state(&text).unwrap()));
        }
    }
    let text = |name| read_text(folder.join(name)).unwrap();
    let goal = text("ELS-FR.target-pattern.json");
    let own = cube.with_labels_of(&[goal], None).unwrap().unwrap();
    let unsound = own.parse_state(&text("ELS-E3.search-pattern.json")).unwrap_err();
    assert_eq!(unsound.cause(), "the goal has no piece CORNERS.9");
}

#[test]
fn all_of_santa_reads() {
    let Some(folder) = data("santa2023") else { return };
    let collection = Collection::load(folder.join("puzzle_info.csv")).unwrap().unwrap();
    let largest = collection.puzzle("cube_33/33/33").unwrap();
    assert_eq!((largest.cells(), largest.search_moves().len()), (6534, 198));
    for name in collection.types() {
        let puzzle = collection.puzzle(name).unwrap();
        assert!(survives(&puzzle, Format::Toml).is_some());
        assert!(puzzle.cells() > 1000 || survives(&puzzle, Format::Gap).is_some(), "{name}");
    }
    let file = std::fs::File::open(folder.join("puzzles.csv")).unwrap();
    let rows = InputReader::new(file, InputOptions::default()).inputs(&largest);
    let ids =
        problems(rows.of_every_type(collection)).into_iter().map(|problem| problem.id.unwrap());
    assert!(ids.eq((0..398).map(|id| id.to_string())));
}
