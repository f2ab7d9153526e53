//! The stated limits on input: just inside each, just past it, and far beyond.

use crate::support::{Sandbox, spaced};

/// Makes a command line, and the text of the file `f` that it may name, for a size.
type Case = fn(usize) -> (String, String);

fn named(line: String) -> (String, String) {
    (line, String::new())
}

fn defined(text: String) -> (String, String) {
    ("apply f \"\"".into(), text)
}

fn nested(depth: usize, inner: &str) -> String {
    format!("{}{inner}{}", "(".repeat(depth), ")".repeat(depth))
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn swaps(count: usize) -> String {
    "[moves]\n".to_owned() + &each(count, |number| format!("A{number}='(1 2)'\n"))
}

fn cycle(cells: usize) -> String {
    format!("({})", spaced(1..=cells).replace(' ', ","))
}

const PAIR: &str = "Set P 2 1\nSolved\nEnd\nMove A\nP\n2 1\nEnd\n";
const TYPES: &str = "puzzle_type,allowed_moves\n";

/// Each with its limit, and a size far beyond it.
const CASES: &[(usize, usize, Case)] = &[
    (65_535, 1 << 40, |cells| named(format!("apply lrx:{cells} L"))),
    (65_535, 1 << 40, |cells| named(format!("apply slide:1x{cells} L"))),
    (65_535, 1 << 40, |cell| defined(format!("[moves]\nA = '(1 {cell})'"))),
    (65_535, 1 << 40, |cell| defined(format!("G := Group((1,{cell}));"))),
    (65_535, 1 << 20, |cells| {
        defined(format!("solved = '{}'\n[moves]\nA = '(1 2)'", spaced(0..cells)))
    }),
    (1_000_000_000, 1 << 60, |cost| {
        defined(format!("[moves]\nA = {{ perm = '(1 2)', cost = {cost} }}"))
    }),
    (100, 1 << 22, |bytes| defined(format!("[moves]\n{} = '(1 2)'", "A".repeat(bytes)))),
    (100, 1 << 22, |bytes| {
        let set = "S".repeat(bytes);
        defined(format!("Set {set} 2 1\nSolved\nEnd\nMove A\n{set}\n2 1\nEnd\n"))
    }),
    (255, 1 << 40, |turns| defined(format!("orientations = {turns}\n[moves]\nA = '(1^1 2)'"))),
    (64, 1 << 20, |depth| ("check lrx:4 moves:X -".into(), nested(depth, "X"))),
    (262_144, 1 << 21, |pairs| {
        let words = "A A\n".repeat(pairs.div_ceil(2));
        defined(format!("{PAIR}ForbiddenPairs\n{words}End\n"))
    }),
    (4_194_304, 1 << 25, |bytes| {
        ("solve lrx:3 --length".into(), format!("1 2{}3\n", " ".repeat(bytes - 4)))
    }),
    (20, 1 << 16, |lines| {
        ("solve lrx:3 --length".into(), "Some title\n".repeat(lines) + "1 2 3\n")
    }),
    (1 << 20, 1 << 23, |places| {
        defined(format!("layout = '1 2{}'\n{}", " .".repeat(places - 2), swaps(1)))
    }),
    (2048, 1 << 16, |moves| {
        let names = each(moves, |number| format!("'A{number}',"));
        defined(format!("forbidden_groups = [[{names}]]\n{}", swaps(moves)))
    }),
    (4096, 1 << 18, |goals| {
        defined(format!("goals = [{}]\n[moves]\nA = '(1 1024)'", "'solved',".repeat(goals)))
    }),
    (64, 1 << 20, |depth| defined(format!("a := (1,2);\nG := Group({});", nested(depth - 1, "a")))),
    (64, 1 << 20, |depth| defined(format!("{PAIR}MoveSequence B {}\n", nested(depth, "A")))),
    (64, 1 << 14, |depth| {
        let chain = each(depth, |n| format!("MoveAlias B{}_ B{}_\n", n, n + 1));
        defined(format!("{PAIR}{chain}MoveAlias B{depth}_ A\n"))
    }),
    (19, 1 << 16, |lines| defined("Title\n".repeat(lines) + TYPES + "a,\"{'s': [1, 0]}\"")),
    (7, 1 << 10, |boards| {
        ("solve slide --json".into(), "1 2 3 4 5\n\n".repeat(boards) + "1 2\n3 0\n")
    }),
];

/// Those whose largest input takes seconds to read, or hundreds of megabytes.
const COSTLY: &[(usize, usize, Case)] = &[
    (4096, 1 << 50, |cells| named(format!("apply pancake:{cells} \"\""))),
    (104, 1 << 50, |layers| named(format!("apply cube:{layers} R"))),
    (100_000_000, 1 << 50, |moves| named(format!("apply lrx:4 (L){moves}"))),
    (5017, 65_535, |cells| defined(format!("closure = 'powers'\n[moves]\nA = '{}'", cycle(cells)))),
];

/// Those for which even an input past the limit is large.
const BULKY: &[(usize, usize, Case)] = &[
    (1 << 18, 1 << 20, |moves| defined(swaps(moves))),
    (1 << 18, 1 << 21, |moves| {
        defined(format!("G := Group([(1,2){}]);", ",(1,2)".repeat(moves - 1)))
    }),
    (1 << 18, 1 << 21, |moves| {
        let others = each(moves - 1, |number| format!(r#","a{number}":[1,0]"#));
        defined(format!(r#"{{"central_state":[0,1],"generators":{{"a":[1,0]{others}}}}}"#))
    }),
    (1 << 18, 1 << 20, |types| {
        let rows = each(types, |number| format!("t{number},\"{{'s': [1, 0]}}\"\n"));
        ("apply f s --type t0".into(), TYPES.to_owned() + &rows)
    }),
    (1 << 27, 1 << 29, |bytes| defined(swaps(1) + "#" + &"-".repeat(bytes - 20))),
    (1 << 23, 1 << 26, |tokens| defined(swaps(1) + &"\n".repeat(tokens - 9))),
    (1 << 28, 1 << 29, |bytes| ("apply lrx:4 -".into(), " ".repeat(bytes))),
    (98_304, 120_000, |elements| {
        // Longer cycles would bring their inverses, and so pass the limit on changed cells first.
        let swaps = each(128, |pair| format!("({},{})", 2 * pair + 1, 2 * pair + 2));
        let named = each(elements, |number| format!("a{number} := {swaps};\n"));
        defined(named + "G := Group(a0);")
    }),
    (682, 1 << 20, |products| {
        defined(format!("a := {};\nG := Group(a{});", cycle(1 << 15), "*a".repeat(products)))
    }),
    (65_535, 1 << 31, |cells| {
        let limits = format!("MoveLimits\nR2 {}\nEnd\nScrambleAlg s\nR2\nEnd\n", cells - 4);
        ("solve pancake:2 --length".into(), limits)
    }),
];

/// The shell's caps on memory and time turn a run that tries anyway into a failure.
fn is_taken(case: Case, size: usize, megabytes: usize) -> bool {
    let (sandbox, (line, text)) = (Sandbox::new(), case(size));
    sandbox.write("f", &text);
    let caps = format!("ulimit -d {megabytes}000 && ulimit -t 60 && exec \"$@\"");
    let command = sandbox.launched(&["sh", "-c", &caps, "sh"], &line);
    let run = crate::support::Run::of(command, text.as_bytes());
    println!("{size}, {line}: {:.300}", run.err);
    assert!(matches!(run.code, Some(0 | 2)));
    run.code == Some(0) || run.out.contains("optimal")
}

fn verdicts(cases: &[(usize, usize, Case)], megabytes: usize) -> Vec<[bool; 3]> {
    let of = |&(limit, far, case)| [limit, limit + 1, far].map(|n| is_taken(case, n, megabytes));
    cases.iter().map(of).collect()
}

#[test]
fn input_within_a_limit_is_taken_and_input_past_it_is_refused() {
    assert_eq!(verdicts(CASES, 500), vec![[true, false, false]; CASES.len()]);
    for &(limit, far, case) in COSTLY {
        assert!(!is_taken(case, limit + 1, 500) && !is_taken(case, far, 500));
    }
}

#[test]
#[ignore = "it takes minutes, and some gigabytes"]
fn so_it_is_with_the_largest_limits() {
    let cases = [COSTLY, BULKY].concat();
    assert_eq!(verdicts(&cases, 4000), vec![[true, false, false]; cases.len()]);
}

/// Past these limits a puzzle only loses a method. Each case has a scramble of two moves.
#[test]
fn a_puzzle_past_the_limits_of_a_method_is_still_solved() {
    let ring = |cells: usize, cost: usize| {
        format!(
            "closure = 'inverses'\n[moves]\nA = '{}'\nB = '(1 2)'\nC = {{ perm = '(2 3)', cost = {cost} }}",
            cycle(cells)
        )
    };
    let transpositions = |moves: usize| {
        let others = each(moves - 3, |n| format!("C{n} = '({} {})'\n", 3 + n % 30, 33 + n / 30));
        format!("closure = 'inverses'\n[moves]\nA = '{}'\nB = '(1 2)'\n{others}", cycle(32))
    };
    let star = |arms: usize| {
        let edges = each(arms, |arm| format!("[1, {}],", arm + 2));
        format!("solved = '0 {}'\n[slide]\nedges = [{edges}[2, 3]]", spaced(1..=arms))
    };
    let sandbox = Sandbox::new();
    let solve = |puzzle: &str, scramble: &str| {
        for way in ["", "--fast"] {
            let line = format!(r#"solve {puzzle} --scramble "{scramble}" --length {way}"#);
            assert_eq!(
                sandbox.run(&format!("{line} --memory 200M --time 60s")).text(),
                "2",
                "{line}"
            );
        }
    };
    let turning = [160, 161, 256, 257, 5000].map(|cells| ring(cells, 1)).into_iter();
    let costly = [10_000, 10_001, 1_000_000_000].map(|cost| ring(20, cost));
    for text in turning.chain(costly).chain([128, 129, 256, 257, 2000].map(transpositions)) {
        sandbox.write("f", text);
        solve("f", "A B");
    }
    for text in [8, 9, 100].map(star) {
        sandbox.write("f", text);
        solve("f", "2to1 3to2");
    }
    for board in ["4x8", "3x11", "50x101"] {
        solve(&format!("slide:{board}"), "U L");
        solve(&format!("slide:{board} --metric multi"), "U L");
    }
}
