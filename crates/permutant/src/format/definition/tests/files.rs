use std::fs;
use std::path::{Path, PathBuf};

use crate::puzzle::Puzzle;
use crate::puzzle::setup::Setup;

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

#[test]
fn the_examples_of_builtins_are_those_puzzles() {
    for (file, name) in [("magic-square.toml", "magic-square"), ("fifteen.toml", "slide:4x4")] {
        let unnamed = |p: Puzzle| Setup { name: String::new(), ..p.setup().clone() };
        let (file, builtin) = (Puzzle::load(example(file)), Puzzle::load(name));
        assert_eq!(unnamed(file.unwrap()), unnamed(builtin.unwrap()));
    }
}

#[test]
fn every_example_loads_however_it_is_saved() {
    let copy = tempfile::NamedTempFile::new().unwrap();
    let paths = fs::read_dir(example("")).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|e| e == "toml")) {
        let clean = Puzzle::load(&path).unwrap();
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let pasted = text.replace(' ', "\u{a0}");
        for text in
            [text.replace('\n', "\r"), format!("\u{feff}{}", text.replace('\n', "\r\n")), pasted]
        {
            assert_eq!(super::read(&text).setup(), clean.setup());
            let marked = format!("\u{feff}{text}");
            let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
            for bytes in [wide(u16::to_le_bytes), wide(u16::to_be_bytes), text.as_bytes().to_vec()]
            {
                fs::write(&copy, bytes).unwrap();
                assert_eq!(Puzzle::load(&copy).unwrap().setup(), clean.setup());
            }
        }
    }
}

#[test]
fn a_file_gives_its_name_to_the_puzzle_and_to_errors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rings.toml");
    fs::write(&path, "[moves]\nA = '(1 2)'").unwrap();
    assert_eq!(Puzzle::load(&path).unwrap().name(), "rings");
    fs::write(&path, "[moves]\rA = '(1 1)'").unwrap();
    let error = Puzzle::load(&path).unwrap_err();
    assert_eq!((error.file(), error.place().unwrap().line), (Some(&*path), 2));
}

#[test]
fn what_cannot_be_loaded_gets_a_hint() {
    for (name, hint) in [
        (example("knight.toml"), "knights.toml?"),
        (example("knights"), "knights.toml?"),
        (example(""), "a folder"),
        ("no-such-file.toml".into(), "there is no such file"),
        ("pancakes:9".into(), "the nearest is pancake:N"),
        ("slide:4.4".into(), "slide:RxC"),
    ] {
        let error = Puzzle::load(name).unwrap_err().to_string();
        assert!(error.contains(hint), "{error}");
    }
}

#[test]
fn the_manual_shows_sound_definitions() {
    let manual = fs::read_to_string(example("../docs/definitions.md")).unwrap();
    let blocks = manual.split("```toml").skip(1).filter_map(|rest| rest.split("```").next());
    let cells = blocks.map(|block| {
        // A fragment gets what it lacks.
        let solved = if block.contains("solved =") { "" } else { "solved = 'a b c'" };
        let moves = if block.contains("[moves]") { "" } else { "[moves]\nA = '(1 2)'" };
        super::read(&format!("{solved}{block}{moves}")).cells()
    });
    assert_eq!(cells.collect::<Vec<_>>(), [8, 4, 6, 4, 4, 5, 3, 4, 4]);
}

#[test]
fn bytes_that_are_not_utf8_never_become_a_label() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let load = |start: &[u8]| {
        fs::write(&file, [start, b"[moves]\nA = '(1 2)'"].concat()).unwrap();
        Puzzle::load(&file)
    };
    assert!(load(b"# by K\xe5re\n").is_ok());
    for start in [&b"# K\xe5re\nsolved = '\xe9 \xe8'\n"[..], b"\nsolved\xa0= 'a b'\n"] {
        let error = load(start).unwrap_err();
        assert_eq!((error.place().unwrap().line, error.cause()), (2, "this is not text in UTF-8"));
    }
}
