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

/// Each with its limit, and a size far beyond it.
const CASES: [(usize, usize, Case); 13] = [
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
        defined(format!(
            "Set P 2 1\nSolved\nEnd\nMove A\nP\n2 1\nEnd\nForbiddenPairs\n{words}End\n"
        ))
    }),
    (4_194_304, 1 << 25, |bytes| {
        ("solve lrx:3 --length".into(), format!("1 2{}3\n", " ".repeat(bytes - 4)))
    }),
    (20, 1 << 16, |lines| {
        ("solve lrx:3 --length".into(), "Some title\n".repeat(lines) + "1 2 3\n")
    }),
];

/// Those whose largest input takes seconds to read, and so is not tried.
const COSTLY: [(usize, Case); 3] = [
    (4096, |cells| named(format!("apply pancake:{cells} \"\""))),
    (104, |layers| named(format!("apply cube:{layers} R"))),
    (100_000_000, |moves| named(format!("apply lrx:4 (L){moves}"))),
];

/// The shell's limits on memory and time turn a run that tries anyway into a failure.
fn status(sandbox: &Sandbox, (line, text): (String, String)) -> (Option<i32>, String) {
    sandbox.write("f", &text);
    let caps = ["sh", "-c", "ulimit -d 500000 && ulimit -t 20 && exec \"$@\"", "sh"];
    let run = crate::support::Run::of(sandbox.launched(&caps, &line), text.as_bytes());
    (run.code, format!("{line}: {:.400}", run.err))
}

#[test]
fn input_within_a_limit_is_taken_and_input_past_it_is_refused() {
    let sandbox = Sandbox::new();
    for (limit, far, case) in CASES {
        for (size, expected) in [(limit, 0), (limit + 1, 2), (far, 2)] {
            let (code, said) = status(&sandbox, case(size));
            assert_eq!(code, Some(expected), "size {size}, {said}");
        }
    }
    for (limit, case) in COSTLY {
        for size in [limit + 1, 1 << 50] {
            let (code, said) = status(&sandbox, case(size));
            assert_eq!(code, Some(2), "{said}");
        }
    }
}
