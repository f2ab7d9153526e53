mod template;

use std::io::{self, Read};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::source::MAX_LINE_BYTES;
use super::{Input, InputKind, InputOptions, InputReader};
use crate::error::{ErrorKind, Result};
use crate::format::state::tests::{BOARD, SPELLINGS, awkward_puzzle, builtin, mutated};
use crate::puzzle::Puzzle;

const ROWS: &str = "4 1 3\n0 2 6\n7 5 8\n";
const OTHER_ROWS: &str = "8 6 7\n2 5 4\n3 0 1\n";
const OTHER: &str = "8 6 7 2 5 4 3 0 1";

fn describe(puzzle: &Puzzle, input: Result<Input>) -> String {
    match input {
        Ok(Input::State(state)) => puzzle.format_state(&state),
        Ok(Input::Goal(goal)) => puzzle.format_goal(&goal),
        Ok(Input::Pair(start, target)) => {
            format!("{} to {}", puzzle.format_state(&start), puzzle.format_goal(&target))
        }
        Ok(Input::Problem(problem)) => problem.puzzle.format_state(&problem.state),
        Ok(Input::Note(_)) => "note".into(),
        Err(error) if error.kind() == ErrorKind::Usage => error.cause().into(),
        Err(error) => format!("bad line {}", error.place().map_or(0, |place| place.line)),
    }
}

/// Each item of `bytes`, described when it is asked for.
fn items(name: &str, bytes: impl Read, options: InputOptions) -> impl Iterator<Item = String> {
    let mut reader = InputReader::new(bytes, options);
    let puzzle = if name == "slide" { reader.slide().unwrap() } else { builtin(name) };
    reader.inputs(&puzzle).map(move |input| describe(&puzzle, input))
}

fn read_with(name: &str, text: &str, options: InputOptions) -> Vec<String> {
    items(name, text.as_bytes(), options).collect()
}

fn read(name: &str, text: &str) -> Vec<String> {
    read_with(name, text, InputOptions::default())
}

fn of_kind(kind: InputKind) -> InputOptions {
    InputOptions { kind, ..InputOptions::default() }
}

fn in_columns(columns: &str) -> InputOptions {
    InputOptions { columns: Some(columns.parse().unwrap()), ..InputOptions::default() }
}

/// Gives one byte at a time.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// A program that has sent its input and awaits the answer.
struct Waiting;

impl Read for Waiting {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        panic!("waited for more input")
    }
}

#[test]
fn every_spelling_is_read_in_every_encoding_however_it_arrives() {
    for text in SPELLINGS {
        let wide = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
        };
        for bytes in [text.as_bytes().to_vec(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            for name in ["slide:3x3", "slide"] {
                let whole = items(name, &bytes[..], InputOptions::default());
                assert_eq!(whole.collect::<Vec<_>>(), [BOARD], "{name} {text}");
                let trickled = items(name, Trickle(&bytes), InputOptions::default());
                assert_eq!(trickled.collect::<Vec<_>>(), [BOARD], "{name} {text}");
            }
        }
    }
}

#[test]
fn one_line_may_list_many_states() {
    for name in ["slide:3x3", "slide"] {
        for text in [
            "[[[4,1,3],[0,2,6],[7,5,8]], [[8,6,7],[2,5,4],[3,0,1]]]",
            "[(4, 1, 3, None, 2, 6, 7, 5, 8), (8, 6, 7, 2, 5, 4, 3, None, 1)]\r\n",
            r#"["4 1 3/0 2 6/7 5 8","867254301"]"#,
        ] {
            assert_eq!(read(name, text), [BOARD, OTHER], "{name} {text}");
        }
        let spoilt = "\n['413026758', '41302675', '867254301']";
        assert_eq!(read(name, spoilt), [BOARD, "bad line 2", OTHER], "{name}");
    }
    assert_eq!(read("pancake:3", "[[3,1,2],[2,1,3]]"), ["3 1 2", "2 1 3"]);
    assert_eq!(read("slide", "[[1,2,3,0],[5,6,7,4]]"), ["1 2 3 0 5 6 7 4"]);
    let pair = read_with("slide", "[[[1,2],[0,3]],[[1,2],[3,0]]]", of_kind(InputKind::Pairs));
    assert_eq!(pair, ["1 2 0 3 to 1 2 3 0"]);
}

#[test]
fn an_input_is_given_without_waiting_for_the_next() {
    for (text, expected) in [
        (ROWS, BOARD),
        ("4 1 3\r0 2 6\r7 5 8\r", BOARD),
        ("3\r\n4 1 3\r\n0 2 6\r\n7 5 8\r\n", BOARD),
        ("100\n413026758\n", BOARD),
        ("4 1 3 x 2 6 7 5 8\n", BOARD),
        ("7 4 1 3 0 2 6 7 5 8\n", BOARD),
        ("[[4,1,3],[0,2,6],[7,5,8]]\n", BOARD),
        ("4 1 3\n0 2 6\n7 5 5\n", "bad line 3"),
        ("4 1 3 0 2 6 7 5 5\n", "bad line 1"),
    ] {
        for name in ["slide:3x3", "slide"] {
            let mut inputs = items(name, text.as_bytes().chain(Waiting), InputOptions::default());
            assert_eq!(inputs.next().unwrap(), expected, "{name} {text}");
        }
    }
}

#[test]
fn a_bad_input_costs_only_itself() {
    for bad in [
        "1 2 3\n4 5\n7 8 0\n",
        "1 2\n4 5 6\n7 8 0\n",
        "1 2 3\n4 5 6\n7\n",
        "1 2 3\n4 5 6 6\n7 8 0\n",
        "1 2 3\n4 five 6\n7 8 0\n",
        "1 2 3\n4 5 6\n7 7 0\n",
        "1 2 3\n4 5 6\n",
        "1 2 3\n",
        "1 2 3\n4 5 6\n4 5 6\n7 8 0\n",
        "1 2 3 4 5 6 7 8\n",
        "[1,2,3,4,5,6,7\n",
        "12345678\n",
        "hello\n",
        "#REF!,2,3,4,5,6,7,8,0\n",
        "moves:Q\n",
        "\0\n",
    ] {
        for (good, gap) in [(OTHER_ROWS, ""), (OTHER_ROWS, "\n"), ("867254301\n", "")] {
            let text = [ROWS, bad, good, ROWS].join(gap);
            let found = read("slide:3x3", &text);
            assert_eq!(found.len(), 4, "{text}: {found:?}");
            assert!(found[1].starts_with("bad line"), "{text}: {found:?}");
            assert_eq!([&found[0], &found[2], &found[3]], [BOARD, OTHER, BOARD], "{text}");
        }
    }
}

#[test]
fn a_title_is_skipped_but_a_mistyped_state_is_not() {
    for title in ["Puzzle 1", "state", "scrambles", "a,b,c,d,e,f,g,h,i", "sep=;", "8-puzzle boards"]
    {
        for name in ["slide:3x3", "slide"] {
            assert_eq!(read(name, &format!("{title}\n{ROWS}")), ["note", BOARD], "{title}");
        }
    }
    for slip in ["4 1 3 O 2 6 7 5 8", "413o26758", "41302675", "4130267", "solvd", "10 11 12 13"] {
        for name in ["slide:3x3", "slide"] {
            assert_eq!(read(name, &format!("{slip}\n{BOARD}")), ["bad line 1", BOARD], "{slip}");
        }
    }
    assert_eq!(read("slide:2x2", "1 o\n2 3\n1 2\n3 0"), ["bad line 1", "1 2 3 0"]);
    assert_eq!(read("slide:3x3", "hello"), ["bad line 1"]);
    assert_eq!(read("slide:3x3", "# nothing\n\n"), ["the input is empty"]);
    let cases = format!("Case 1:\n{ROWS}Case 2:\n{ROWS}");
    assert_eq!(read("slide", &cases), ["note", BOARD, "note", BOARD]);
}

#[test]
fn a_count_is_checked() {
    let read = |text: String| read("slide", &text);
    assert_eq!(read(format!("2\n\n{ROWS}\n{ROWS}")), [BOARD, BOARD]);
    assert_eq!(read(format!("3\n{ROWS}3\n{ROWS}")), [BOARD, BOARD]);
    assert_eq!(read(format!("2\n3\n{ROWS}3\n{ROWS}")), [BOARD, BOARD]);
    assert_eq!(read(format!("3\n{ROWS}{ROWS}")), [BOARD, BOARD, "note"]);
    assert_eq!(read(format!("2\n{ROWS}")), [BOARD, "the count is 2, but there is 1 input"]);
    assert_eq!(read(format!("1\n{ROWS}{ROWS}"))[2], "the count is 1, but there are 2 inputs");
    for board in [ROWS, "413026758\n", "413\n026\n758\n"] {
        for count in [12, 100, 123, 1230] {
            assert_eq!(read(format!("{count}\n{}", board.repeat(count))), vec![BOARD; count]);
        }
    }
}

#[test]
fn an_index_is_told_from_a_tile_by_the_lines_around() {
    assert_eq!(read("slide:3x3", &format!("7 {BOARD}\n8 {BOARD}")), [BOARD, BOARD]);
    assert_eq!(read("slide:3x3", &format!("8 {BOARD}\n9 {BOARD}")), [BOARD, BOARD]);
    assert_eq!(read("slide:3x3", &format!("8 {BOARD}\n{BOARD}")), ["bad line 1", BOARD]);
    let lacks_seven = format!("6 {BOARD}\n7 4 1 3 0 2 6 5 8\n8 {BOARD}");
    assert_eq!(read("slide:3x3", &lacks_seven), [BOARD, "bad line 2", BOARD]);
}

#[test]
fn columns_and_lines_can_be_picked() {
    for (columns, line) in [
        ("2-10", "1 4 1 3 0 2 6 7 5 8 5"),
        ("2-10", "1\t4 1 3 0 2 6 7 5 8\t5"),
        ("2", "1\t4 1 3 0 2 6 7 5 8\t5"),
        ("2", "1,\"4,1,3,0,2,6,7,5,8\",5"),
        ("2", "1;4,1,3,0,2,6,7,5,8;5"),
        ("4", "0,slide/3,,4;1;3;0;2;6;7;5;8,0"),
        ("3-", "a b 4 1 3 0 2 6 7 5 8 # five"),
    ] {
        for name in ["slide:3x3", "slide"] {
            assert_eq!(read_with(name, line, in_columns(columns)), [BOARD], "{line}");
        }
    }
    let text = format!("id tiles length\n1 {BOARD} 5\n2 4 1 3\n# end");
    assert_eq!(read_with("slide", &text, in_columns("2-10")), ["note", BOARD, "bad line 3"]);
    let options = InputOptions { skip: 2, ..InputOptions::default() };
    assert_eq!(read_with("slide", "1 2 3\n7\n413026758\n1", options), [BOARD, "bad line 4"]);
    assert!(["0-3", "5-2", "a", ""].iter().all(|bad| bad.parse::<super::Columns>().is_err()));
}

#[test]
fn goals_pairs_and_scrambles_are_read() {
    let goals = read_with("slide", "1 2 ?\n? ? ?\n? ? 0\nsnail", of_kind(InputKind::Goals));
    assert_eq!(goals, ["1 2 ? ? ? ? ? ? 0", "1 2 3 8 0 4 7 6 5"]);
    let pair = format!("{BOARD} to {OTHER}");
    for text in [
        "413X26758\n8672543X1\n".to_owned(),
        "413026758 867254301\n".to_owned(),
        format!("{BOARD} -> {OTHER}\n"),
        "4 1 3/0 2 6/7 5 8, 8 6 7/2 5 4/3 0 1\n".to_owned(),
        format!("{ROWS}\n{OTHER_ROWS}"),
    ] {
        let text = format!("2\n{text}{text}");
        assert_eq!(read_with("slide", &text, of_kind(InputKind::Pairs)), [&*pair, &pair], "{text}");
    }
    let text = format!("41302675\n{OTHER}\n{BOARD}\n{OTHER}\n{BOARD}");
    let pairs = read_with("slide:3x3", &text, of_kind(InputKind::Pairs));
    assert_eq!(pairs, ["bad line 1", &pair, "bad line 5"]);
    let text = "Scrambles\n4\n# two ways\nL U U L D\n\n\"luuld\" # again\nL Q\nD";
    let scrambles = read_with("slide:3x3", text, of_kind(InputKind::Moves));
    assert_eq!(scrambles, ["note", BOARD, BOARD, "bad line 7", "bad line 8"]);
}

#[test]
fn the_shape_of_any_board_in_rows_is_found() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for round in 0..1500 {
        let (height, width) = (random.random_range(2..=10), random.random_range(2..=10));
        let puzzle = builtin(&format!("slide:{height}x{width}"));
        let mut state = puzzle.named_goals().choose(random).unwrap().1.clone();
        if round % 3 > 0 {
            state.pieces.shuffle(random);
        }
        let text = (puzzle.draw_state(&state) + ["\n", "\n\n"][round % 2]).repeat(1 + round % 4);
        assert_eq!(
            read("slide", &text),
            vec![puzzle.format_state(&state); 1 + round % 4],
            "{text}"
        );
    }
    let large = builtin("slide:100x100");
    assert_eq!(
        read("slide", &large.draw_state(large.solved())),
        [large.format_state(large.solved())]
    );
    assert_eq!(read("slide", &format!("1 2 3\n4 5 6\n\n{ROWS}")), ["bad line 2", BOARD]);
    assert_eq!(read("slide", &format!("1 2 3\n4 2 1\n7 8 0\n{ROWS}")), ["bad line 2", BOARD]);
    assert_eq!(read("slide", "1 2 3\n4 6 5\n\n1 2 3\n6 4 5"), ["1 2 3 4 0 5", "1 2 3 0 4 5"]);
    assert_eq!(read("slide", "1 2 3 0\n1 2 0 3"), ["1 2 3 0", "1 2 0 3"]);
    assert_eq!(read("slide", "2 3\n1 2 3 0 4 5"), ["1 2 3 0 4 5"]);
    assert_eq!(read("slide", &format!("{ROWS}1 2/3 0")), [BOARD, "bad line 4"]);
    let mut flat = InputReader::new("1 2 3 0 4 5\n1 2 3 4 0 5".as_bytes(), InputOptions::default());
    assert!(flat.slide().unwrap_err().to_string().contains("slide:RxC"));
}

#[test]
fn the_first_input_tells_new_labels_from_a_slip() {
    let (puzzle, goal) = (builtin("slide:3x3"), ["1 1 ?/? ? ?/? ? 0"]);
    let mut reader = InputReader::new("Boards\n1\n1 2 2\n2 1 0\n3 3 3".as_bytes(), <_>::default());
    let shared = reader.with_labels_of(&puzzle, &goal).unwrap().unwrap();
    let found: Vec<_> = reader.inputs(&shared).map(|input| describe(&shared, input)).collect();
    assert_eq!(found, ["note", "1 2 2 2 1 0 3 3 3"]);
    let error = InputReader::new(ROWS.as_bytes(), <_>::default()).with_labels_of(&puzzle, &goal);
    assert_eq!(error.unwrap_err().cause(), "tile 1 appears twice");
}

#[test]
fn a_line_past_the_limit_is_refused_at_once_and_the_next_is_read() {
    let mut endless = items("slide:3x3", io::repeat(b'1'), InputOptions::default());
    assert_eq!(endless.next().unwrap(), "bad line 1");
    let text = format!("{}\r\n{BOARD}\r\n?", "1".repeat(MAX_LINE_BYTES + 1));
    assert_eq!(read("slide:3x3", &text), ["bad line 1", BOARD, "bad line 3"]);
}

#[test]
fn no_stream_causes_a_panic_and_every_bad_input_has_a_line() {
    let random = &mut ChaCha8Rng::seed_from_u64(4);
    let kinds = [InputKind::States, InputKind::Goals, InputKind::Moves, InputKind::Pairs];
    for round in 0..6000 {
        let puzzle = if round % 2 == 0 { builtin("slide:3x3") } else { awkward_puzzle(random) };
        let drawn = puzzle.draw_state(puzzle.solved());
        let parts = [SPELLINGS.choose(random).unwrap(), drawn.as_str(), drawn.as_str()];
        let text = mutated(&parts[round % 3..].join("\n"), random);
        let columns = ["1-", "2-4", "2"].get(round % 11).map(|text| text.parse().unwrap());
        let options = InputOptions { columns, ..of_kind(*kinds.choose(random).unwrap()) };
        let mut reader = InputReader::new(text.as_bytes(), options);
        let shaped = reader.slide().ok().filter(|_| round % 5 == 0).unwrap_or(puzzle);
        let puzzle = reader.with_labels_of(&shaped, &[&drawn]).ok().flatten().unwrap_or(shaped);
        let mut inputs = reader.inputs(&puzzle).map(|input| describe(&puzzle, input));
        assert!(inputs.all(|item| item != "bad line 0"), "{text}");
    }
}

#[test]
fn published_boards_are_read() {
    let Some(data) = std::env::var_os("PERMUTANT_TEST_DATA").map(std::path::PathBuf::from) else {
        return eprintln!("skipped: PERMUTANT_TEST_DATA is not set");
    };
    for entry in std::fs::read_dir(data.join("algs4")).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let tiles: Vec<_> = text.split_whitespace().skip(1).collect();
        assert_eq!(read("slide", &text), [tiles.join(" ")]);
    }
    for (file, cells) in
        [("korf100.txt", 16), ("korf_felner50.txt", 25), ("fifteen_depth80.txt", 16)]
    {
        let text = std::fs::read_to_string(data.join(file)).unwrap();
        let tiles = |line: &str| line.split(' ').collect::<Vec<_>>()[1..=cells].join(" ");
        let boards: Vec<_> = text.lines().filter(|l| !l.starts_with('#')).map(tiles).collect();
        assert_eq!(read_with("slide", &text, in_columns(&format!("2-{}", cells + 1))), boards);
        let refusal = InputReader::new(text.as_bytes(), InputOptions::default()).slide();
        assert!(refusal.unwrap_err().to_string().contains("--columns"));
    }
}

#[test]
fn a_row_without_values_keeps_its_place() {
    let nans = ["NaN"; 9].join(",");
    for missing in [
        &nans,
        "nan",
        "N/A,N/A",
        "<NA>",
        "None",
        "\"\"",
        "[]",
        "#SPILL!",
        "3,error",
        "o o o o o o o o o",
    ] {
        let found = read("slide:3x3", &format!("{missing}\n{BOARD}\n{missing}\n{BOARD}"));
        assert_eq!(found, ["bad line 1", BOARD, "bad line 3", BOARD], "{missing}");
    }
    for missing in ["NaN", "\"\"", "null"] {
        let found = read_with("pancake:3", &format!("{missing}\nR2"), of_kind(InputKind::Moves));
        assert_eq!(found, ["bad line 1", "2 1 3"], "{missing}");
    }
    let text = format!("id,board\n1,oops\n2,{BOARD}\n,\n3,");
    assert_eq!(
        read_with("slide:3x3", &text, in_columns("2")),
        ["note", "bad line 2", BOARD, "bad line 5"]
    );
    assert_eq!(
        read("slide:3x3", &format!("2,{BOARD}\n3,,,\n4,{BOARD}")),
        [BOARD, "bad line 2", BOARD]
    );
    let cube = builtin("cube:2");
    let text = format!("{}\n{}", "Q".repeat(23), cube.format_state(cube.solved()));
    assert_eq!(read("cube:2", &text)[0], "bad line 1");
    assert_eq!(read("pancake:3", "the first of them 3 1 2\n1 2 3"), ["bad line 1", "1 2 3"]);
}

#[test]
fn the_header_of_a_data_frame_is_no_state() {
    assert_eq!(read("pancake:3", ",0,1,2\n0,2,0,1\n1,0,1,2"), ["note", "3 1 2", "1 2 3"]);
    assert_eq!(read("pancake:3", "0,1,2\n3,1,2"), ["note", "3 1 2"]);
    assert_eq!(read("pancake:3", "0,1,2\n2,0,1"), ["1 2 3", "3 1 2"]);
}

#[test]
fn no_word_is_dropped_or_renumbered_against_the_rest_of_a_batch() {
    assert_eq!(
        read("pancake:4", "1 2 3 4\n3 2 1 3 4\n1 2 3 0"),
        ["1 2 3 4", "bad line 2", "bad line 3"]
    );
    assert_eq!(read("pancake:4", "0 2 1 3 4\n1 0 2 3 4"), ["bad line 1", "bad line 2"]);
    assert_eq!(read("pancake:4", "0 2 1 3 4\n1 4 3 2 1"), ["2 1 3 4", "4 3 2 1"]);
    assert_eq!(read_with("pancake:4", "a,9 2 1 3 4", in_columns("2")), ["bad line 1"]);
    assert_eq!(read("slide:3x3", "0,4,1,3,,2,6,7,5,8"), ["bad line 1"]);
    assert_eq!(read("slide:3x3", "0,4,1,3,,2,6,7,5,8\n1,4,1,3,,2,6,7,5,8"), [BOARD, BOARD]);
    let pairs = read_with("pancake:3", "2 0 1\n? 1 ?\n", of_kind(InputKind::Pairs));
    assert_eq!(pairs, ["bad line 2"]);
}

#[test]
fn an_empty_field_is_a_blank_only_where_a_cell_is_lacking() {
    for name in ["slide:3x3", "slide"] {
        for text in [
            "1,2,3\n4,5,6\n7,8,",
            "1,2,3,\n4,5,6,\n7,8,,",
            "1,2,3,4,5,6,7,8,",
            ",1,2,3,\n,4,5,6,\n,7,8,0,",
        ] {
            assert_eq!(read(name, text), ["1 2 3 4 5 6 7 8 0"], "{name} {text}");
        }
        assert_eq!(read(name, ",1,2\n3,4,5\n6,7,8"), ["0 1 2 3 4 5 6 7 8"], "{name}");
    }
    // The first of these has two readings.
    for text in [",1,2,3,4,5,6,7,8,", "1,2,3,4,,6,7,8,0", "[1,2,3,4,5,6,7,8,]"] {
        assert_eq!(read("slide:3x3", text), ["bad line 1"], "{text}");
    }
}

#[test]
fn bytes_that_are_not_utf8_matter_only_where_they_are_read() {
    let bytes = b"Gr\xf6\xdfe Aufgaben\n4 1 3 0 2 6 7 5 8 # sch\xf6n\n4\xa01 3 0 2 6 7 5 8\n";
    let inputs =
        InputReader::new(&bytes[..], InputOptions::default()).inputs(&builtin("slide:3x3"));
    let [Ok(Input::Note(_)), Ok(Input::State(_)), Err(error)] = &Vec::from_iter(inputs)[..] else {
        panic!("they were read otherwise");
    };
    assert!(error.to_string().starts_with("line 3: this is not text in UTF-8; save it"), "{error}");
}
