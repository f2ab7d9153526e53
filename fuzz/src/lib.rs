//! What the fuzz targets do with their bytes. Any error is a right answer; a panic, a hang or a
//! reading that does not survive being written is a fault.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use permutant::{
    Cache, Collection, Columns, Format, Input, InputKind, InputOptions, InputReader, Metric,
    Options, Origin, Puzzle, Scale, Solver, Submission, parse_size,
};
use tempfile::TempDir;

/// Larger puzzles and longer sequences are read, but not written back, to keep the runs short.
const SMALL: usize = 300;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// One for each way of writing states and moves.
static PUZZLES: LazyLock<Vec<Puzzle>> = LazyLock::new(|| {
    let names = ["slide:3x3", "magic-square", "burnt-pancake:4", "cube:2", "cube:4", "pyraminx"];
    let mut puzzles = Vec::from(names.map(|name| Puzzle::builtin(name).unwrap()));
    puzzles.push(puzzles[0].with_metric(Metric::Multi).unwrap());
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    let files = ["twsearch/a.tws", "ksolve/a.def", "json/kpuzzle.json", "gap/a.g", "kaggle/a.csv"];
    puzzles.extend(files.map(|file| Puzzle::load(seeds.join(file)).unwrap()));
    puzzles
});

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

/// The first byte picks a puzzle.
fn split(bytes: &[u8]) -> (&'static Puzzle, &[u8]) {
    let (first, rest) = bytes.split_first().unwrap_or((&0, &[]));
    (&PUZZLES[usize::from(*first) % PUZZLES.len()], rest)
}

fn survives(puzzle: &Puzzle) {
    if puzzle.cells() <= SMALL && puzzle.search_moves().len() <= SMALL {
        let text = puzzle.export(Format::Toml).unwrap();
        let copy = Puzzle::from_definition(&text).unwrap_or_else(|e| panic!("{e}\n{text}"));
        assert_eq!((copy.solved(), copy.goal()), (puzzle.solved(), puzzle.goal()), "{text}");
        assert_eq!(copy.export(Format::Toml).unwrap(), text);
        drop([Format::Tws, Format::KPuzzle, Format::Gap].map(|format| puzzle.export(format)));
    }
}

/// A file whose ending chooses its reader.
pub fn definition(ending: &str, bytes: &[u8]) {
    let path = saved(&format!("puzzle.{ending}"), bytes);
    Puzzle::load(&path).iter().for_each(survives);
    if let ("csv", Ok(Some(all))) = (ending, Collection::load(&path)) {
        all.types().iter().take(4).flat_map(|name| all.puzzle(name)).for_each(|p| survives(&p));
    }
}

/// A built-in's name, and the values of options.
pub fn names(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u64>);
    // These sizes are sound, and slow to make.
    if !numbers.any(|number| (8..1 << 16).contains(&number)) {
        Puzzle::builtin(&text).iter().for_each(survives);
    }
    drop((parse_size(&text), text.parse::<Columns>()));
}

pub fn state(bytes: &[u8]) {
    let (puzzle, bytes) = split(bytes);
    let text = String::from_utf8_lossy(bytes);
    if let Ok(state) = puzzle.parse_state(&text) {
        assert_eq!(puzzle.parse_state(&puzzle.format_state(&state)).as_ref(), Ok(&state));
        assert_eq!(puzzle.parse_state(&puzzle.draw_state(&state)), Ok(state));
    }
    puzzle.parse_goal(&text).iter().for_each(|goal| drop(puzzle.format_goal(goal)));
    drop((Puzzle::slide_for(&[&text]), puzzle.with_labels_for(None, &[&text], None)));
}

/// The first byte picks a family, or a puzzle with stacks. The rest is read as one state, and as a batch.
pub fn picture(bytes: &[u8]) {
    let names = ["klotski", "rush-hour", "tilt", "ball-sort", "water-sort", "hanoi:3,4"];
    let Some((&first, bytes)) = bytes.split_first() else { return };
    let family = Puzzle::builtin(names[usize::from(first) % names.len()]).unwrap();
    let text = String::from_utf8_lossy(bytes);
    let own = family.with_labels_for::<&str>(None, &[], Some(&text)).ok().flatten();
    own.iter().for_each(survives);
    let puzzle = own.as_ref().unwrap_or(&family);
    if let Ok(state) = puzzle.parse_state(&text) {
        assert_eq!(puzzle.parse_state(&puzzle.format_state(&state)), Ok(state));
    }
    puzzle.parse_goal(&text).iter().for_each(|goal| drop(puzzle.format_goal(goal)));
    InputReader::new(bytes, InputOptions::default()).inputs(&family).for_each(drop);
}

pub fn moves(bytes: &[u8]) {
    let (puzzle, bytes) = split(bytes);
    if let Ok(moves) = puzzle.parse_moves(&String::from_utf8_lossy(bytes))
        && moves.len() <= SMALL
    {
        assert_eq!(puzzle.parse_moves(&puzzle.format_moves(&moves)).as_ref(), Ok(&moves));
        drop(puzzle.apply(puzzle.solved(), &moves));
    }
}

/// The second byte picks the kind of input, the lines to skip and the columns.
pub fn batch(bytes: &[u8]) {
    let (puzzle, bytes) = split(bytes);
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let mut options = InputOptions::default();
    let kinds = [InputKind::States, InputKind::Goals, InputKind::Moves, InputKind::Pairs];
    (options.kind, options.skip) = (kinds[usize::from(choice % 4)], usize::from(choice >> 2 & 1));
    options.columns = "2-10".parse().ok().filter(|_| choice & 8 != 0);
    let mut reader = InputReader::new(bytes, options);
    let shaped = (choice & 128 != 0).then(|| reader.slide().ok()).flatten();
    let puzzle = shaped.as_ref().unwrap_or(puzzle);
    for input in reader.inputs(puzzle).flatten() {
        match input {
            Input::State(state) => drop(puzzle.apply(&state, &[]).unwrap()),
            Input::Problem(problem) => drop(problem.puzzle.apply(&problem.state, &[]).unwrap()),
            _ => {}
        }
    }
}

pub fn submission(bytes: &[u8]) {
    if let Ok(submission) = Submission::load(saved("submission.csv", bytes)) {
        let text = submission.to_csv();
        let copy = Submission::load(saved("submission.csv", text.as_bytes()));
        assert_eq!(copy.unwrap().to_csv(), text);
    }
}

pub fn table(bytes: &[u8]) {
    saved(&format!("dense1-{:032}.table", 0), bytes);
    let tables = Cache::Folder(FOLDER.path().into()).tables().unwrap();
    drop(tables[0].verify());
}

/// The bytes follow the start of one file of a sound work folder; the first two say which file, and
/// how much of it stays.
pub fn work(bytes: &[u8]) {
    let Some(([which, kept], bytes)) = bytes.split_first_chunk().map(|(a, b)| (*a, b)) else {
        return;
    };
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/permutant-cli/tests/stored");
    let (is_count, folder) = (which < 128, TempDir::new().unwrap());
    let sample = stored.join("work-1").join(if is_count { "blocks" } else { "journal" });
    let mut files: Vec<_> =
        fs::read_dir(sample).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    for (index, file) in files.iter().enumerate() {
        let mut content = fs::read(file).unwrap();
        if index == usize::from(which) % files.len() {
            content.truncate(content.len() * usize::from(kept) / 255);
            content.extend(bytes);
        }
        fs::write(folder.path().join(file.file_name().unwrap()), content).unwrap();
    }
    let (mut scale, mut options) = (Scale::default(), Options::default());
    (scale.work, options.max_depth) = (Some(folder.path().into()), Some(3));
    if is_count {
        let puzzle = Puzzle::builtin("lrx:9").unwrap();
        let census = puzzle.explore_at_scale(Origin::From(puzzle.solved()), 1, &options, &scale);
        census.iter().for_each(|census| assert_eq!(census.counts, [1, 3, 6, 12]));
    } else {
        drop(Solver::at_scale(&Puzzle::builtin("slide:4x4").unwrap(), options, &scale));
    }
}
