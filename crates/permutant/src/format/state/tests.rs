use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::perm::Transform;
use crate::puzzle::setup::{Generator, NamedPiece, Setup, SlideSetup};
use crate::puzzle::{Goal, Layout, Puzzle, Want};

pub(crate) const BOARD: &str = "4 1 3 0 2 6 7 5 8";

pub(crate) const SPELLINGS: &[&str] = &[
    BOARD,
    "4 1 3\n0 2 6\n7 5 8",
    "4 1 3\r\n0 2 6\r\n7 5 8\r\n",
    "4 1 3\r0 2 6\r7 5 8\r",
    "4 1 3\n\n0 2 6\n\n7 5 8\n",
    "4,1,3\n0,2,6\n,,\n7,5,8\n",
    "```text\n4 1 3\n0 2 6\n7 5 8\n```",
    "4.00e+00 1.00e+00 3.00e+00 0.00e+00 2 6 7 5 8",
    "4 1 3/0 2 6/7 5 8",
    "4,1,3,0,2,6,7,5,8",
    "4;1;3;0;2;6;7;5;8;;",
    "4\t1\t3\t0\t2\t6\t7\t5\t8",
    "\"4\",\"1\",\"3\",\"0\",\"2\",\"6\",\"7\",\"5\",\"8\"",
    "\"4,1,3,0,2,6,7,5,8\"",
    "(4, 1, 3, 0, 2, 6, 7, 5, 8)",
    "['4', '1', '3', '_', '2', '6', '7', '5', '8']",
    "413026758",
    "413X26758",
    "413926758",
    "413/026/758",
    "413\n026\n758",
    "413 026 758",
    "[[4,1,3],[0,2,6],[7,5,8]]",
    "[[4,1,3],[null,2,6],[7,5,8]]",
    "((4, 1, 3), (None, 2, 6), (7, 5, 8))",
    "[[4 1 3]\n [0 2 6]\n [7 5 8]]",
    "[[4. 1. 3.]\n [0. 2. 6.]\n [7. 5. 8.]]",
    "[\n [4, 1, 3],\n [0, 2, 6],\n [7, 5, 8]\n]",
    "[\n[\n4,\n1,\n3\n],\n[\n0,\n2,\n6\n],\n[\n7,\n5,\n8\n]\n]",
    "[4, 1, 3, 0, 2,\n 6, 7, 5, 8]",
    "4 1 3 x 2 6 7 5 8",
    "4 1 3 -1 2 6 7 5 8",
    "4 1 3\n- 2 6\n7 5 8",
    "4 1 3 '' 2 6 7 5 8",
    "[[4, 1, 3], [\"\", 2, 6], [7, 5, 8]]",
    "4,1,3\n,2,6\n7,5,8",
    "4;1;3;;2;6;7;5;8",
    "4\t1\t3\n\t2\t6\n7\t5\t8",
    "| 4 | 1 | 3 |\n|-|:-:|--|\n|   | 2 | 6 |\n| 7 | 5 | 8 |",
    "4.0,1.0,3.0,NaN,2.0,6.0,7.0,5.0,8.0",
    "board = [[4, 1, 3], [0, 2, 6], [7, 5, 8]]",
    "int a[3][3] = {{4, 1, 3}, {0, 2, 6}, {7, 5, 8}};",
    "np.array([[4, 1, 3],\n       [0, 2, 6],\n       [7, 5, 8]], dtype=int8)",
    "[np.int64(4), np.int64(1), 3, 0, 2, 6, 7, 5, 8]",
    "4 1 3 * 2 6 7 5 8",
    "4 1 3/. 2 6/7 5 8",
    "4 1 3\n9 2 6\n7 5 8",
    "04 01 03\n00 02 06\n07 05 08",
    "# solvable\n3\n4 1 3 # top\n0 2 6\n7 5 8",
    "3 3\n4 1 3\n0 2 6\n7 5 8",
    "3\n413\n026\n758",
    "7 4 1 3 0 2 6 7 5 8",
    "8: 4 1 3 0 2 6 7 5 8",
    "7 413026758",
    "7 4 1 3/0 2 6/7 5 8",
    "1\n\n4 1 3 x 2 6 7 5 8",
    "1\n3\n4 1 3\n0 2 6\n7 5 8",
    "\u{feff}  4\u{a0}1\u{a0}3 0 2 6 7 5 8  ",
    "４，１，３／０　２　６／７ ５ ８",
    "４１３０２６７５８",
    "+---+---+---+\n| 4 | 1 | 3 |\n+---+---+---+\n| 0 | 2 | 6 |\n| 7 | 5 | 8 |",
];

pub(crate) fn builtin(name: &str) -> Puzzle {
    Puzzle::builtin(name).unwrap()
}

fn read(puzzle: &Puzzle, text: &str) -> String {
    puzzle.parse_state(text).map_or_else(|e| e.to_string(), |state| puzzle.format_state(&state))
}

fn defined(solved: &str, layout: &str) -> Puzzle {
    let text = format!("solved = '{solved}'\nlayout = '{layout}'\n[moves]\nA = '(1 2)'");
    Puzzle::from_definition(&text).unwrap()
}

#[test]
fn every_spelling_is_the_same_board_and_shows_its_shape() {
    let puzzle = builtin("slide:3x3");
    for text in SPELLINGS {
        assert_eq!(read(&puzzle, text), BOARD, "{text}");
        let shaped = Puzzle::slide_for(&[text]).unwrap_or_else(|e| panic!("{text}: {e}")).unwrap();
        assert_eq!(shaped.layout(), puzzle.layout(), "{text}");
    }
    let fifteen = builtin("slide:4x4");
    for text in ["123456789ABCDEF0", "1234/5678/9abc/def0", "123456789ABCDEFx"] {
        assert_eq!(fifteen.parse_state(text).as_ref(), Ok(fifteen.solved()), "{text}");
    }
}

#[test]
fn an_error_gives_the_place_and_the_cause() {
    let puzzle = builtin("slide:3x3");
    for (text, line, column, cause) in [
        ("4 1 3\n0 2 6\n7 5 7", 3, 5, "tile 7 appears twice, and 8 is missing"),
        ("413026757", 1, 9, "tile 7 appears twice, and 8 is missing"),
        ("41302675o", 1, 9, "the puzzle has no tile o"),
        ("4 1 3 0 2 6 7 5 9", 1, 17, "the puzzle has no tile 9"),
        ("4 1 3 0 2 6 7 5 x", 1, 17, "the puzzle has no tile x"),
        ("4 1 3/0 2/6 7 5 8", 1, 7, "row 2 has 2 cells, where the puzzle has 3"),
        ("4 1 3\n0 2 6", 2, 1, "2 rows, where the puzzle has 3"),
        ("4 1 3 0 2 6 7 58", 1, 1, "8 cells, where the puzzle has 9"),
        ("4 1 3 0 2 6 7 5 8 31", 1, 1, "10 cells, where the puzzle has 9"),
        ("4 1 3 0 2 6 7 ? 8", 1, 15, "only a goal may hold `?`"),
        ("solvd", 1, 1, "the puzzle has no tile solvd"),
    ] {
        let error = puzzle.parse_state(text).unwrap_err();
        let place = error.place().unwrap();
        assert_eq!((place.line, place.column, error.cause()), (line, column, cause), "{text}");
    }
    assert_eq!(read(&puzzle, " \n"), "the state is empty");
    assert_eq!(puzzle.parse_state("moves:U Q").unwrap_err().place().unwrap().column, 9);
}

#[test]
fn two_readings_are_refused() {
    assert!(read(&builtin("slide:3x3"), "8 4 1 3 0 2 6 7 5 8").contains("--columns 2-10"));
    assert!(read(&builtin("pancake:4"), "5 2 1 3 4").contains("a larger puzzle"));
    for text in ["1 2 3 0 4 5", "123045", "9 4 1 3 0 2 6 7 5 8", "1 2 3 4 0"] {
        assert!(Puzzle::slide_for(&[text]).unwrap_err().to_string().contains("slide:RxC"));
    }
    let shaped = Puzzle::slide_for(&["solved", "1 2 3 0 4 5", "1 2/3 4/5 0"]).unwrap().unwrap();
    assert_eq!(shaped.layout(), Some(&Layout::grid(3, 2)));
    assert!(Puzzle::slide_for(&["snail", "moves:U"]).unwrap().is_none());
}

#[test]
fn states_have_names() {
    for (puzzle, name, state) in [
        ("slide:3x3", "snail", "1 2 3 8 0 4 7 6 5"),
        ("slide:4x4", "snail", "1 2 3 4 12 13 14 5 11 0 15 6 10 9 8 7"),
        ("slide:2x3", "snail", "1 2 3 0 5 4"),
        ("slide:4x2", "snail", "1 2 0 3 7 4 6 5"),
        ("slide:2x4", "blank-first", "0 1 2 3 4 5 6 7"),
        ("slide:2x2", " solved\n", "1 2 3 0"),
        ("slide:3x3", "moves:L U U L D", "4 1 3 0 2 6 7 5 8"),
        ("magic-square", "moves:C B C C B", "6 4 2 8 1 3 5 7"),
    ] {
        assert_eq!(read(&builtin(puzzle), name), state, "{puzzle} {name}");
    }
    let names = |puzzle| builtin(puzzle).named_goals().iter().map(|g| g.0).collect::<Vec<_>>();
    assert_eq!(names("slide:2x3"), ["solved", "blank-first", "snail"]);
    assert_eq!(names("loopover:3x3"), ["solved"]);
    assert!(read(&builtin("pancake:4"), "snail").contains("only a rectangular sliding board"));
}

#[test]
fn rows_are_read_as_the_layout_draws_them() {
    let square = builtin("magic-square");
    assert_eq!(read(&square, "1 2 3 4/8 7 6 5"), "1 2 3 4 5 6 7 8");
    assert_eq!(read(&square, "1 2 3 4 8 7 6 5"), "1 2 3 4 8 7 6 5");
    assert_eq!(square.draw_state(square.solved()), "1 2 3 4\n8 7 6 5");
    let cross = defined("a b c d e", ". 5 . / 1 2 3 / . 4");
    assert_eq!(cross.draw_state(cross.solved()), ". e .\na b c\n. d");
    for text in [". e ./a b c/. d .", "e/a b c/d", ".e.\nabc\n.d."] {
        assert_eq!(read(&cross, text), "a b c d e");
    }
    assert!(read(&cross, "e . ./a b c/. d .").contains("the gaps of row 1"));
}

#[test]
fn own_labels_win() {
    let puzzle = defined("x # (a) solved 01 1", "1 2 3 / 4 5 6");
    assert_eq!(read(&puzzle, "# x 1 / solved 01 (a)"), "# x 1 solved 01 (a)");
    let knights = "solved = '1 1 1 0 0 0 0 *'\nlayout = '1 2 3 4/5 6 7 8'\n[slide]\nblank = '*'";
    let knights = Puzzle::from_definition(knights).unwrap();
    assert_eq!(read(&knights, "0001/1*10"), "0 0 0 1 1 * 1 0");
}

fn relabel(goals: &[&str], state: Option<&str>) -> String {
    match builtin("slide:3x3").with_labels_of(goals, state) {
        Ok(Some(puzzle)) => {
            assert!(state.is_none_or(|state| puzzle.parse_state(state).is_ok()));
            assert!(puzzle.parse_goal(goals[0]).unwrap().accepts(puzzle.solved()));
            puzzle.format_state(puzzle.solved())
        }
        Ok(None) => "unchanged".into(),
        Err(error) => error.cause().into(),
    }
}

#[test]
fn a_goal_may_bring_its_own_labels() {
    for (goal, state, solved) in [
        ("1 2 3/? ? ?/? ? x", None, "unchanged"),
        ("snail", None, "unchanged"),
        ("1 1 2/3 4 5/6 7 0", Some("1 1 2/3 4 5/7 6 0"), "1 1 2 3 4 5 6 7 0"),
        ("1 2 3/4 5 6/7 _ _", None, "1 2 3 4 5 6 7 0 0"),
        ("a b c/d x f/g h _", Some("a b c/d x f/g _ h"), "a b c d x f g h 0"),
        ("RRR/GGG/BB_", Some("RGBRGBRG_"), "R R R G G G B B 0"),
        ("red red red/go go go/go go 0", None, "red red red go go go go go 0"),
        ("1 1 ?/? ? ?/? ? 0", Some("2 3 1/0 1 4/4 4 1"), "1 1 2 3 4 4 4 1 0"),
    ] {
        assert_eq!(relabel(&[goal], state), solved, "{goal}");
    }
    assert_eq!(relabel(&["1 1 ?/? ? ?/? ? ?", "1 1 1/2 2 2/3 3 0"], None), "1 1 1 2 2 2 3 3 0");
}

#[test]
fn a_slip_in_a_goal_is_not_taken_for_new_labels() {
    let twice = "tile 7 appears twice, and 8 is missing";
    assert_eq!(relabel(&["1 2 3/4 5 6/7 7 0"], Some(BOARD)), twice);
    assert_eq!(relabel(&["1 2 3/4 5 6/7 7 0", "1 2 3/4 5 6/7 8 0"], None), twice);
    assert_eq!(relabel(&["1 2 33/? ? ?/? ? ?"], Some(BOARD)), "the puzzle has no tile 33");
    assert_eq!(relabel(&["1 1 ?/? ? ?/? ? ?"], None), "tile 1 appears twice");
    assert_eq!(relabel(&["1 1 2/3 4 5/6 7 8"], None), "tile 1 appears twice, and 0 is missing");
    assert_eq!(relabel(&["1 1 2 3 0"], None), "5 cells, where the puzzle has 9");
}

/// A puzzle with awkward labels, a ragged layout and perhaps orientations or a blank.
pub(crate) fn awkward_puzzle(random: &mut ChaCha8Rng) -> Puzzle {
    let words = "0 1 2 3 9 01 10 12 a a^1 -a - --- x _ . # #a ( [1] R' \" | solved snail moves: \
                 moves:A ４ é null 4.0 7: to";
    let words: Vec<_> =
        words.split(' ').chain(["light blue", "1 2", "a/b", "x, \"y\"", ""]).collect();
    let cells = random.random_range(1..=7);
    let solved: Vec<_> =
        (0..cells).map(|_| NamedPiece::upright(words.choose(random).unwrap())).collect();
    let mut places: Vec<_> = (0..cells).map(Some).collect();
    places.extend(vec![None; random.random_range(0..3)]);
    places.shuffle(random);
    let rows = places.chunks(random.random_range(1..=8)).map(<[_]>::to_vec).collect();
    let layout = random.random_bool(0.8).then_some(Layout { rows });
    let slides = layout.is_some() && random.random_bool(0.3);
    let setup = Setup {
        slide: slides.then(|| SlideSetup {
            blank: solved[0].label.clone(),
            edges: None,
            ..SlideSetup::default()
        }),
        orientations: vec![random.random_range(1..=3); cells],
        generators: vec![Generator::new("A", Transform::from_changes([]).unwrap())],
        solved,
        layout,
        ..Setup::default()
    };
    Puzzle::new(setup).unwrap()
}

#[test]
fn whatever_is_written_reads_back() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for _ in 0..5000 {
        let puzzle = awkward_puzzle(random);
        let mut state = puzzle.solved().clone();
        state.pieces.shuffle(random);
        for piece in &mut state.pieces {
            let orientations = puzzle.pieces().info(piece.label).orientations;
            piece.orientation = random.random_range(0..orientations);
        }
        for text in [puzzle.format_state(&state), puzzle.draw_state(&state)] {
            assert_eq!(
                puzzle.parse_state(&text),
                Ok(state.clone()),
                "{text}\n{:?}",
                puzzle.setup()
            );
        }
        let loosen = |&piece: &crate::puzzle::Piece| {
            *[Want::Any, Want::Label(piece.label), Want::Piece(piece)].choose(random).unwrap()
        };
        let pattern = puzzle.pieces().pattern(state.pieces.iter().map(loosen).collect()).unwrap();
        let goal = Goal::new(vec![pattern]);
        assert_eq!(puzzle.parse_goal(&puzzle.format_goal(&goal)), Ok(goal), "{:?}", puzzle.setup());
    }
}

/// `text` with a few characters dropped, doubled or replaced.
pub(crate) fn mutated(text: &str, random: &mut ChaCha8Rng) -> String {
    let spare: Vec<char> = "0139x? \n\n\r/,#[]()\"^-.:é４\0".chars().collect();
    let mut text: Vec<char> = text.chars().collect();
    for _ in 0..random.random_range(1..6) {
        let start = random.random_range(0..=text.len());
        let end = text.len().min(start + random.random_range(0..4));
        let count = random.random_range(0..3);
        text.splice(start..end, spare.choose_multiple(random, count).copied());
    }
    text.into_iter().collect()
}

#[test]
fn no_text_causes_a_panic_or_an_unsound_state() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let board = builtin("slide:3x3");
    for round in 0..6000 {
        let (puzzle, text) = match round % 2 {
            0 => (board.clone(), (*SPELLINGS.choose(random).unwrap()).to_owned()),
            _ => {
                let puzzle = awkward_puzzle(random);
                (puzzle.clone(), puzzle.draw_state(puzzle.solved()))
            }
        };
        let text = mutated(&text, random);
        assert!(puzzle.parse_state(&text).iter().all(|state| puzzle.check_state(state).is_ok()));
        if let Ok(Some(relabelled)) = puzzle.with_labels_of(&[&text], None) {
            assert!(relabelled.parse_goal(&text).unwrap().accepts(relabelled.solved()), "{text}");
        }
        assert!(Puzzle::slide_for(&[&text]).iter().flatten().all(|slide| slide.board().is_some()));
    }
}

#[test]
fn a_label_of_several_words_is_read_with_or_without_quotes() {
    let text = "solved = ['light blue', 'red', 'a/b']\norientations = 2\n[moves]\nA = '(1 2)'";
    let puzzle = Puzzle::from_definition(text).unwrap();
    for text in
        ["red, -light blue, a/b", "['red', -'light blue', 'a/b']", r#"red "light blue"^1 "a/b""#]
    {
        assert_eq!(read(&puzzle, text), r#"red -"light blue" "a/b""#, "{text}");
    }
}

#[test]
fn a_mark_for_the_blank_makes_0_a_tile() {
    for (goal, solved) in [
        ("0 1 2/3 4 5/6 7 _", "0 1 2 3 4 5 6 7 _"),
        ("0 1 2/3 4 5/6 7 x", "0 1 2 3 4 5 6 7 _"),
        ("0 1 2/3 4 5/6 7 -1", "0 1 2 3 4 5 6 7 _"),
        ("000/111/22*", "0 0 0 1 1 1 2 2 _"),
        ("a b c/d x f/g h 0", "a b c d x f g h 0"),
        ("1 2 3/* * */* * 0", "1 2 3 * * * * * 0"),
        ("1 2 3/_ _ _/_ _ 0", "either 0 or _ may be the blank, and the other a tile"),
    ] {
        assert_eq!(relabel(&[goal], None), solved, "{goal}");
    }
}

#[test]
fn numbers_may_count_from_0() {
    let stack = builtin("pancake:5");
    assert_eq!(read(&stack, "3,2,0,1,4"), "4 3 1 2 5");
    assert_eq!(read(&builtin("burnt-pancake:3"), "-0 2 -1"), "-1 3 -2");
    assert!(read(&stack, "3 2 0 1 5").contains("no piece 0"));
    for text in ["0 2 1 3 4 5", "5 0 2 1 3 4", "6 2 1 3 4 5"] {
        assert!(read(&stack, text).contains("one piece too many"), "{text}");
    }
    // A goal with `?` cannot show where it starts, so it follows the state.
    let from_zero = stack.with_labels_of(&["? 1 ? ? ?"], Some("3 2 0 1 4")).unwrap().unwrap();
    assert!(from_zero.parse_goal("? 1 ? ? ?").unwrap().accepts(from_zero.solved()));
    assert!(stack.with_labels_of(&["? 1 ? ? ?"], Some("3 2 5 1 4")).unwrap().is_none());
}

#[test]
fn a_net_may_be_in_colours_or_in_lower_case() {
    // Each list has the colours of U, R, F, D, L and B.
    let painted = |text: &str, colours: &str| -> String {
        let colour = |c| "URFDLB".find(c).map_or(c, |face| colours.as_bytes()[face].into());
        text.chars().map(colour).collect()
    };
    for (name, colours) in [
        ("cube:3", "WRGYOB"),
        ("cube:3", "yogwrb"),
        ("cube:3", "BRVJOA"),
        ("cube:3", "urfdlb"),
        ("cube:5", "GWOBYR"),
        ("cube:2", "WRGYOB"),
        ("skewb", "wrgyob"),
    ] {
        let puzzle = builtin(name);
        let state = puzzle.parse_state("moves:R U' L").unwrap();
        let flat = puzzle.format_state(&state);
        for text in [flat.replace(' ', ""), flat, puzzle.draw_state(&state)] {
            assert_eq!(puzzle.parse_state(&painted(&text, colours)).as_ref(), Ok(&state), "{text}");
        }
    }
    let cube = builtin("cube:3");
    let slip = painted(&cube.format_state(cube.solved()), "WRGYOB").replacen('Y', "X", 1);
    assert!(read(&cube, &slip).contains("no piece X"));
}
