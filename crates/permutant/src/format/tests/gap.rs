use super::*;

pub const SCRIPT: &str = "\
# The symmetric group
a := (1,2,3,4);;
b := ( 1, 2)
     ( 3, 5);
target := a^-1 * b;
G := Group(a, b, (4,5));
Print(\"size; \", Size(G));
";

pub const STATES: &str = "(1,2,3,4)\n()\n# a comment\n(1,2)(3,\n 5);\na^2*b\n2 1 3 4 5\n";

#[test]
fn a_group_names_the_moves() {
    let puzzle = load("a.g", SCRIPT).unwrap();
    assert_eq!(searched(&puzzle), "a a' b g3");
    assert_eq!(shown(&puzzle, "a"), "4 1 2 3 5");
    assert_eq!(shown(&puzzle, "target"), shown(&puzzle, "a' b"));
    assert_eq!(puzzle.parse_moves("a^-1*b*(a*g3^3)^-2"), puzzle.parse_moves("a' b (g3 a')2"));
}

#[test]
fn each_way_to_list_generators_is_read() {
    for text in [
        "Group((1,2,3), (1,2));",
        "gap> G := Group([ (1,2,3), (1,2) ]);",
        "gens := [PermList([2,3,1]), (2,3)^(1,3)];",
        "g1 := (1,2)*(1,3)\ng2 := (1,2)",
        "r := rec(g1 := (1,2,3), g2 := (1,2)); Group(r.g1, r.g2);",
    ] {
        let puzzle = load("a.gap", text).unwrap();
        assert_eq!(searched(&puzzle), "g1 g1' g2", "{text}");
        assert_eq!([shown(&puzzle, "g1"), shown(&puzzle, "g2")], ["3 1 2", "2 1 3"], "{text}");
    }
}

#[test]
fn a_state_may_be_an_element() {
    let puzzle = load("a.g", SCRIPT).unwrap();
    let state = |moves| Ok(Input::State(after(&puzzle, moves)));
    let found = inputs(&puzzle, STATES);
    assert_eq!(found[..4], ["a", "", "b", "a a b"].map(state));
    assert_eq!(found[4], Ok(Input::State(puzzle.parse_state("(1,2)").unwrap())));
    let cycle = puzzle.parse_state("5 1 2 3 4").unwrap();
    assert_eq!(
        inputs(&puzzle, "solved\n(1,2,3,4,5)\n()"),
        [state(""), Ok(Input::State(cycle)), state("")]
    );
    assert_fault(&puzzle.parse_state("(1,6)").unwrap_err(), 1, "point 6");
}

#[test]
fn a_backslash_carries_a_word_on_to_the_next_line() {
    for split in ["\\\n", "\\\r\n", "\\\n> "] {
        let text = format!("# no\\\nlong := (5,1{split}2);\nGroup(lo{split}ng, (1,{split}2));");
        let puzzle = load("a.g", &text).unwrap();
        let swapped = "1 2 3 4 12 6 7 8 9 10 11 5";
        assert_eq!(shown(&puzzle, "long"), swapped);
        let state = puzzle.parse_state(swapped).unwrap();
        assert_eq!(puzzle.parse_state(&format!("(5,1{split}2)")), Ok(state.clone()));
        assert_eq!(inputs(&puzzle, format!("(5,1{split}2)\n")), [Ok(Input::State(state))]);
        assert_fault(&load("a.g", format!("{text}\n(0,1);")).unwrap_err(), 7, "0 is no point");
    }
}

#[test]
fn faults_have_their_lines() {
    assert_faults(
        "a.g",
        SCRIPT,
        &[
            ("( 3, 5)", "( 3, 1)", 4, "point 1 appears twice"),
            ("(1,2,3,4)", "(0,1,2,3)", 2, "0 is no point"),
            ("(1,2,3,4)", "(1,65536)", 2, "65536 is no point"),
            ("(1,2,3,4)", "(1,2,3,4", 2, "a point is needed"),
            ("a^-1", "a^99999999999999999999", 5, "up to 18 digits"),
            ("a^-1", "c^-1", 5, "c is not defined"),
            ("a^-1", &"(".repeat(100), 5, "nested too deeply"),
            ("Group(a, b, (4,5))", "SymmetricGroup(5)", 6, "only GAP itself"),
            ("Print", "H := Group(a); Print", 7, "a second set"),
            ("target", "a", 5, "defined twice"),
            ("(1,2,3,4)", "(12)(34)", 2, "a cycle of digits"),
            ("a^-1", "a^(1/2)", 5, "no permutation or whole number"),
            ("a^-1 * b;\nG := Group(a,", "Random(a);\nG := Group(target,", 5, "can run Random"),
            ("Print", "Add(gens, a); Print", 7, "can run Add"),
            ("Print", "ip := [[1, 2], [2]]; Print", 7, "point 2 is listed twice"),
        ],
    );
}

#[test]
fn a_number_in_brackets_is_an_exponent() {
    for (exponent, times) in [("(2)", 2), ("(-2)", 3), ("-(1)", 4), ("(2*n-3)", 3), ("(2^2)", 4)] {
        let text = format!("a := (1,2,3,4,5); n := 3; b := a^{exponent}; Group(a);");
        let puzzle = load("a.g", text).unwrap();
        assert_eq!(after(&puzzle, "b"), after(&puzzle, &format!("a{times}")), "{exponent}");
    }
    let puzzle = load("a.g", SCRIPT).unwrap();
    assert_eq!(puzzle.parse_state("a^(2)"), Ok(after(&puzzle, "a^(2)")));
    assert_eq!(puzzle.parse_state("a^(1,2)"), puzzle.parse_state("(2,1,3,4)"));
}

#[test]
fn queries_and_replies_change_nothing() {
    let start = "gap> a := (1,2,3);\n(1,2,3)\ngap> b :=\n> (1,2);;\n";
    for rest in [
        "gap> a*b;\n(2,3)\ngap> Order(a) = 3;\ntrue\n",
        "gap> G := Group(a,\n b);\nGroup([ (1,2,3), (1,2) ])\ngap> G;\nGroup([ (1,2,3),\n (1,2) ])\n",
        "gap> G := Group(a, b);;\ngap> H := Stabilizer(G, 1);\nGroup([ (2,3) ])\ngap> (1,3) in G;\n",
        "gap> Print(\"\\\"; c := (4,5);\"); # ;\n\"; c := (4,5)\ngap> quit;\n",
    ] {
        let puzzle = load("a.txt", format!(" GAP 4.12\n{start}{rest}")).unwrap();
        assert_eq!((searched(&puzzle).as_str(), puzzle.cells()), ("a a' b", 3), "{rest}");
    }
}

#[test]
fn an_open_bracket_spoils_only_its_own_input() {
    let puzzle = load("a.g", SCRIPT).unwrap();
    let found = inputs(&puzzle, "(1,2\n(1,2,3,4)\na^2\n");
    assert_eq!(Vec::from_iter(found.iter().map(Result::is_ok)), [false, true, true]);
}
