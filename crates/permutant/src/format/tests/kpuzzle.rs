use super::*;

pub const SQUARE: &str = r#"{
  "name": "Square",
  "orbits": [{ "orbitName": "C", "numPieces": 4, "numOrientations": 4 }],
  "defaultPattern": {
    "C": { "pieces": [0, 1, 2, 3], "orientation": [0, 0, 0, 0], "orientationMod": [0, 0, 2, 1] }
  },
  "moves": {
    "T": { "C": { "permutation": [1, 0, 2, 3], "orientationDelta": [3, 1, 0, 0] } },
    "y": { "C": { "permutation": [1, 2, 3, 0], "orientationDelta": [0, 0, 0, 0] } }
  },
  "derivedMoves": { "B": "[Uv: R]", "R": "[y: T]", "Uv": "y", "K": "([T, R]2)'" }
}
"#;

pub const PATTERN: &str = r#"{
  "C": {
    "pieces": [1, 0, 2, 3],
    "orientation": [3, 1, 2, 3]
  }
}
"#;

#[test]
fn derived_moves_are_searched_unless_they_are_rotations() {
    let puzzle = load("a.json", SQUARE).unwrap();
    assert_eq!(searched(&puzzle), "T B R K K'");
    assert_eq!(shown(&puzzle, "T"), "2^3 1^1 3 4");
    assert_eq!(shown(&puzzle, "B"), shown(&puzzle, "y2 T y2"));
    assert_eq!(shown(&puzzle, "K"), shown(&puzzle, "[R, T]2"));
}

#[test]
fn patterns_are_states_alone_and_in_batches() {
    let puzzle = load("a.json", SQUARE).unwrap();
    let state = after(&puzzle, "T");
    assert_eq!(puzzle.parse_state(PATTERN).as_ref(), Ok(&state));
    let batch = [PATTERN, &PATTERN.replace("1, 0", "1, 1"), &PATTERN.replace('\n', "")].concat();
    let found = inputs(&puzzle, batch);
    assert_eq!([&found[0], &found[2]], [&Ok(Input::State(state)); 2]);
    assert_fault(found[1].as_ref().unwrap_err(), 9, "piece 2 appears twice");
    let plain = Puzzle::builtin("pancake:4").unwrap();
    assert!(plain.parse_state(PATTERN).unwrap_err().cause().contains("the puzzle has none"));
}

#[test]
fn a_goal_may_merge_labels_and_ignore_orientations() {
    let puzzle = load("a.json", SQUARE).unwrap();
    let goal = r#"{"C": {"pieces": [1, 0, 0, 0], "orientation": [3, 0, 0, 0],
        "orientationMod": [0, 1, 1, 1]}}"#;
    let merged = puzzle.with_labels_of(&[goal], Some(PATTERN)).unwrap().unwrap();
    assert_eq!(merged.format_state(merged.solved()), "1 2 1 1");
    assert!(merged.parse_goal(goal).unwrap().accepts(&merged.parse_state(PATTERN).unwrap()));
    assert_eq!(merged.parse_state(PATTERN), Ok(after(&merged, "T")));
    assert!(puzzle.parse_state(goal).is_err());
}

#[test]
fn competition_notations_reach_their_reserved_names() {
    let derived = r#""U_SQ_": "y", "D_SQ_": "T", "_SLASH_": "R", "R_PLUSPLUS_": "y",
        "UR_PLUS_": "y", "W": "(1, -1) / R-- UR2+", "B""#;
    let puzzle = load("a.json", SQUARE.replace(r#""B""#, derived)).unwrap();
    assert_eq!(shown(&puzzle, "W"), shown(&puzzle, "y T R y"));
    assert_eq!(shown(&puzzle, "(1,0)/ R++ UR3- (0, 3)"), shown(&puzzle, "y R y2 T"));
}

#[test]
fn faults_have_their_lines() {
    assert_faults(
        "a.json",
        SQUARE,
        &[
            ("[1, 0, 2, 3]", "[1, 1, 2, 3]", 8, "move T is no permutation"),
            ("[1, 0, 2, 3]", "[1, 0, 2]", 8, "has 3 numbers, but C has 4"),
            ("[3, 1, 0, 0]", "[4, 1, 0, 0]", 8, "4 is no orientation"),
            ("[3, 1, 0, 0]", "[0.5, 1, 0, 0]", 8, "a whole number"),
            ("orientationDelta", "orientation", 8, "this key is unknown"),
            ("[0, 0, 2, 1]", "[0, 0, 3, 1]", 5, "3 does not divide"),
            ("[y: T]", "[y: B]", 11, "B → R → B"),
            ("[y: T]", "[y: T", 11, "never closed"),
            ("\"y\": {", "\"T\": {", 9, "T is given twice"),
            ("\"Square\",", "\"Square\"", 3, "not valid JSON"),
            ("\"numPieces\": 4", "\"numPieces\": 4000000000", 3, "has 4000000000 pieces"),
        ],
    );
}

#[test]
fn a_negative_twist_turns_the_other_way() {
    let puzzle = load("a.json", SQUARE.replace("[3, 1, 0, 0]", "[-1, 1, -0, 0]")).unwrap();
    assert_eq!(puzzle.setup(), load("a.json", SQUARE).unwrap().setup());
}

#[test]
fn a_clock_is_solved_either_way_up() {
    let clock = r#"{"orbits": [{"orbitName": "D", "numPieces": 2, "numOrientations": 12}],
        "defaultPattern": {"D": {"pieces": [0, 1]}},
        "moves": {"U_PLUS_": {"D": {"permutation": [0, 1], "orientationDelta": [1, 0]}},
            "y2": {"D": {"permutation": [1, 0]}}},
        "derivedMoves": {"BU_PLUS_": "[y2: U_PLUS_']", "UR": "."}}"#;
    let puzzle = load("a.json", clock).unwrap();
    let found = Problem::new(None, &puzzle, after(&puzzle, "U4+ y2 U1- UR"));
    assert_eq!(solution(&found).as_deref(), Some("U_PLUS_ BU_PLUS_4"));
}

#[test]
fn a_pattern_that_is_cut_short_spoils_no_other() {
    let (puzzle, line) = (load("a.json", SQUARE).unwrap(), PATTERN.replace('\n', "") + "\n");
    let found = inputs(&puzzle, format!("{}\n{line}{line}", &line[..25]));
    assert_eq!(Vec::from_iter(found.iter().map(Result::is_ok)), [false, true, true]);
}
