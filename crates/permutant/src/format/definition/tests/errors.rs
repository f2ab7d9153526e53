use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::error::ErrorKind;
use crate::puzzle::Puzzle;
use crate::puzzle::limits::{MAX_CELLS, MAX_DEFINITION_TOKENS};

/// `§` marks the character at which the error must point.
#[track_caller]
fn refuses(marked: &str, message: &str) {
    let (before, after) = marked.split_once('§').unwrap();
    let error = Puzzle::from_definition(&format!("{before}{after}")).unwrap_err();
    assert!(error.to_string().contains(message), "{error}");
    assert!(error.kind() == ErrorKind::Definition && error.help().is_some(), "{error:?}");
    let (place, last) = (error.place().unwrap(), before.rsplit('\n').next().unwrap());
    let marked_place = (before.matches('\n').count() + 1, last.chars().count() + 1);
    assert_eq!((place.line, place.column), marked_place, "{error}");
}

#[track_caller]
fn refuses_key(marked: &str, message: &str) {
    refuses(&format!("{marked}\n[moves]\nA = '(1 2 3)'"), message);
}

#[test]
fn unknown_and_misplaced_keys() {
    refuses_key("name = 'é'\n§sloved = '1 2 3'", "nearest known key is `solved`");
    refuses("[§move]\nA = '(1 2)'", "`moves`");
    refuses("[moves]\nA = { perm = '(1 2)', §cots = 2 }", "`cost`");
    refuses("[slide]\n§blanc = 0", "`blank`");
    refuses("[slide]\n§layout = '1 2'", "move it above");
    refuses("[moves]\nA = '(1 2)'\n§solved = [2, 1]", "move it above");
    refuses("§", "no moves");
    refuses("solved = '1 2'\n[§moves]", "no moves");
}

#[test]
fn bad_rules_rotations_and_colours() {
    refuses_key("blocks = [[1, 2], §[3, 4]]", "no piece is labelled 4");
    refuses_key("blocks = [§1, 2]", "a list of lists");
    refuses_key("forbidden_pairs = [§['A']]", "two moves");
    refuses_key("forbidden_pairs = [§['A', 'B']]", "no move B");
    refuses_key("forbidden_groups = [['A'], §['A', 'A2']]", "no move A2");
    refuses_key(&format!("forbidden_groups = [§{:?}]", ["A"; 2049]), "too large");
    refuses_key("metric = §'quarter'", "closure is `powers`");
    refuses_key("rotations = §['x']", "no move x");
    refuses_key("colours = { §4 = 'red' }", "no piece is labelled 4");
    refuses_key("colours = { 1 = §'#12' }", "or digits");
}

#[test]
fn bad_toml() {
    refuses("[moves]\nA = '(1 2)'\n§A = '(1 2)'", "rename one");
    refuses("[moves]\nA = §(1 2)", "cycles in quotes");
    refuses("```toml§\nname = 'x'\n```", "backticks");
    refuses("name = §“x”", "straight quotes");
    let error = Puzzle::from_definition("[moves]\nR' = '(1 2)'").unwrap_err();
    assert!(error.to_string().contains("needs quotes"), "{error}");
}

#[test]
fn bad_moves() {
    for (marked, message) in [
        ("A = [1, §1, 2]", "lists 1 twice, and 3 is missing"),
        ("A = [1, 2, §4]", "from 1 to 3"),
        ("A = [0, 1, §3]", "from 0 to 2"),
        ("A = [§-1, 2, 3]", "out of range"),
        ("A = §[2, 1]", "lists 2 cells, but the puzzle has 3"),
        ("A = §[[1, 2]]", "cycles such as"),
        ("A = §7", "cannot take a number"),
        ("A = §''", "empty"),
        ("A = '§2 3 1'", "out of place"),
        ("A = '(§0 1)'", "counted from 1"),
        ("A = '(1 2)(§2 3)'", "cell 2 appears twice"),
        ("A = '(1 2)§(3'", "never closed"),
        ("A = '(1 §(2))'", "out of place"),
        ("A = '(1 §2^x)'", "twist"),
        ("§A = '(1 2^1)'", "twists cell 2 by 1"),
        ("§A = '(1 4)'", "uses cell 4"),
        ("§A = { perm = '(1 4)', twist = [0, 0, 0] }", "uses cell 4"),
        ("§A = { cost = 2 }", "no `perm`"),
        ("A = { perm = '(1 2)', cost = §0 }", "from 1 to"),
        ("A = { perm = '(1 2)', cost = §1.5 }", "a fraction"),
        ("A = { perm = '(1 2^1)', §twist = [0, 0, 0] }", "both"),
        ("§'a b' = '(1 2)'", "without spaces"),
    ] {
        refuses(&format!("solved = 'a b c'\n[moves]\nZ = '(1 3)'\n{marked}"), message);
    }
}

#[test]
fn bad_states_and_options() {
    refuses_key("solved = 'a §? c'", "cannot hold `?`");
    refuses_key("solved = 'a §. / b c'", "a gap or a label");
    refuses_key("solved = '''\n§a\nb c'''\nlayout = '1 2 / 3'", "this row has 1 cells");
    refuses_key("solved = §'a / b / c'\nlayout = '1 2 / 3'", "3 rows");
    refuses_key("solved = '8 9 / §10'\nlayout = '1 2 / 3 4'", "this row has 1 cells");
    refuses_key("layout = '1 2 §x'", "not the number of a cell");
    refuses_key("layout = §'1 2 2'", "twice");
    refuses_key("goals = ['1 2 3', §'1 2']", "2 cells");
    refuses_key("goals = ['1 2 3', §'1 1 ?']", "appears twice");
    refuses_key("goals = §'1 2 3'", "a list of states");
    refuses_key("goals = §[]", "empty");
    refuses_key("closure = §'inverse'", "\"inverses\"");
    refuses_key("orientations = §256", "from 1 to 255");
    refuses_key("solved = 'a b c'\norientations = §[]", "for 0 cells");
    refuses_key("piece_orientations = { §x = 1 }", "no piece is labelled x");
    refuses_key("forbidden = [{ 1 = 2 }, §{ 1 = 1 }]", "forbids the solved state");
    refuses_key("forbidden = [{ §a = 2 }]", "not the number of a cell");
    refuses_key("search_moves = §['a']", "the nearest is A");
    refuses("solved = '1 0'\n[slide]\nedges = [[1, 2], §[2, 3]]", "no edge");
    refuses("solved = '1 0'\n[slide]\nedges = [§1, 2]", "a pair");
    refuses("solved = '1 / 2'\n[§slide]", "the blank is 0");
}

#[test]
fn limits_hold() {
    refuses("[moves]\nA = '(1 §4000000000)'", "at most 65535");
    refuses("[slide]\nedges = [[1, §4000000000]]", "to 65535");
    refuses_key(&format!("§solved = '{}'", "a ".repeat(MAX_CELLS + 1)), "too long");
    refuses(
        &format!("§goals = [{}]\n[moves]\nA = '(1 65535)'", "'solved',".repeat(65)),
        "too many",
    );
    let error = Puzzle::from_definition(&",".repeat(MAX_DEFINITION_TOKENS + 1)).unwrap_err();
    assert!(error.cause().contains("tokens"), "{error}");
    assert!(Puzzle::from_definition(&format!("a = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn a_damaged_file_is_read_or_refused_with_a_place() {
    let sound = "solved = 'a -b/0 c'\ngoals = ['? b^? 0 ?']\nlayout = '1 . 2/3 4'\norientations = 2
        forbidden = [{ 1 = 'c' }]\n[moves]\nA = '(1 2^1)'\nB = { perm = [2, 1, 3, 4], cost = 2 }
        [slide]\nedges = [[1, 2], [3, 4]]";
    super::read(sound);
    let marks: Vec<char> = "0129 ./^?-é()[]{},'\\\n".chars().collect();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for _ in 0..5000 {
        let mut text: Vec<char> = sound.chars().collect();
        for _ in 0..rng.random_range(1..3) {
            let at = rng.random_range(0..text.len());
            let removed = at..at + rng.random_range(0..2);
            text.splice(removed, marks.choose(&mut rng).copied().filter(|_| rng.random()));
        }
        let text = String::from_iter(text);
        if let Err(error) = Puzzle::from_definition(&text) {
            assert!(error.place().is_some() && error.help().is_some(), "{error}\n{text}");
        }
    }
}

#[test]
fn facets_need_outlines_labels_and_polygons() {
    let drawn = |facets: &str| {
        format!("outlines = ['0,0 1,0 0,1', '1,0 2,0 1,1', '2,0 3,0 2,1']\n{facets}")
    };
    refuses_key("§facets = { 1 = [] }", "placed by the outlines");
    refuses_key(&drawn("facets = { §4 = [] }"), "no piece 4");
    refuses_key(&drawn("facets = { 1 = [['red', §'0,0 1,0']] }"), "no polygon");
    refuses_key(&drawn("facets = { 1 = [§['red']] }"), "cannot take");
    refuses_key(
        &drawn(&format!("facets = {{ §1 = [['red', '{}']] }}", "0,0 ".repeat(65))),
        "at most 64",
    );
}
