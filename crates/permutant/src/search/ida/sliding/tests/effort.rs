//! Which tables a search gets, and how much work it then does.

use super::*;

/// Any change in the tables, the pruning or the order of a search shows here.
#[test]
fn one_thread_visits_a_fixed_number_of_nodes() {
    let fifteen = "2 5 3 8/9 0 14 4/13 6 1 7/10 15 12 11";
    let colours = "3 4 1 2/4 0 3 1/2 1 3 2/3 2 1 4";
    let cases = [
        ("slide:4x4", fifteen, "solved", Method::Distances, 0, 0),
        ("slide:4x4", fifteen, "solved", Method::Ways, 4, 1),
        ("slide:3x4", "0 11 10 9/8 7 6 5/4 3 1 2", "solved", Method::Ways, 4, 3),
        ("colours", colours, "solved", Method::Kinds, 4, 1),
        ("slide:4x4", fifteen, "4 3 2 1/8 ? ? ?/? ? ? ?/? ? ? ?", Method::NonAdditive, 3, 1),
        ("lines", fifteen, "solved", Method::NonAdditive, 3, 1),
    ];
    let count = |(name, start, goal, method, largest, partitions): (&str, &str, &str, _, _, _),
                 cpu,
                 is_unranked| {
        let fifteen = Puzzle::builtin("slide:4x4").unwrap();
        let puzzle = match name {
            "lines" => by_lines(&fifteen).unwrap(),
            "colours" => {
                let labels = [1, 1, 2, 2, 1, 1, 2, 2, 3, 3, 4, 4, 3, 3, 4, 0];
                let solved = labels.map(NamedPiece::upright).to_vec();
                Puzzle::new(Setup { solved, ..fifteen.setup().clone() }).unwrap()
            }
            name => Puzzle::builtin(name).unwrap(),
        };
        let (start, goal) = (puzzle.parse_state(start).unwrap(), puzzle.parse_goal(goal).unwrap());
        let options = Options { threads: NonZeroUsize::new(1), ..Options::default() };
        let engine = Sliding { cpu, ..engine(&puzzle, options) };
        assert_eq!(engine.board.verdict(&start, &goal), Verdict::Solvable, "{name}");
        let Finding::Solved(found) = solve_forced(
            &engine,
            &start,
            &goal,
            Forced { method, largest, partitions, is_unranked },
        ) else {
            panic!("{name}")
        };
        // The states of the tables count too.
        (found[0].len(), engine.context.options.control.progress().states)
    };
    let pinned =
        [(34, 35_148), (34, 185_768), (49, 179_093), (36, 45_881), (29, 264_530), (22, 467_304)];
    for cpu in CpuLevel::available() {
        assert_eq!(cases.map(|case| count(case, cpu, false)), pinned, "{cpu:?}");
        assert_eq!(count(cases[2], cpu, true), pinned[2], "{cpu:?}");
    }
}

#[test]
fn each_kind_of_goal_gets_its_method() {
    let puzzle = Puzzle::builtin("slide:5x5").unwrap();
    let method = |puzzle: &Puzzle, goal: &Goal| {
        let engine = engine(puzzle, Options::default());
        assert!(engine.suits(goal));
        engine.method(goal)
    };
    let with_open = |open: usize| {
        let words =
            (0..25).map(|cell| if cell < 25 - open { cell.to_string() } else { "?".into() });
        method(&puzzle, &puzzle.parse_goal(&words.collect::<Vec<_>>().join(" ")).unwrap())
    };
    assert_eq!(
        [0, 5, 9, 15].map(with_open),
        [Method::Ways, Method::Ways, Method::Kinds, Method::NonAdditive]
    );
    assert_eq!(method(&by_lines(&puzzle).unwrap(), puzzle.goal()), Method::NonAdditive);
}

#[test]
fn tables_are_earned_by_work_and_kept_within_memory() {
    let puzzle = Puzzle::builtin("slide:4x4").unwrap();
    let largest_after = |start: &str, memory| {
        let engine = engine(&puzzle, Options { memory, ..Options::default() });
        let (start, context) = (puzzle.parse_state(start).unwrap(), &engine.context);
        let _busy = context.threads.occupy();
        let query = Query::new(&start, puzzle.goal(), context.deadline());
        let finding = run_alone(
            &mut *engine.start(engine.aim(query.goal).unwrap(), query),
            query.deadline,
            u64::MAX,
        );
        assert!(matches!(finding, Some(Finding::Solved(_))));
        engine.homes[15].get().unwrap().tiers.current().map(|all| all[0].groups[0].count_ones())
    };
    assert_eq!(largest_after("moves:U L U R D L L U", None), None);
    let hard = "0 15 14 13/12 11 10 9/8 7 6 5/4 3 2 1";
    assert_eq!(largest_after(hard, None), Some(6));
    assert_eq!(largest_after(hard, Some(9 << 20)), Some(5));
}

#[test]
fn a_long_line_is_walked_without_keeping_its_states() {
    let puzzle = Puzzle::builtin("slide:1x20000").unwrap();
    assert!(engine(&puzzle, Options::default()).suits(puzzle.goal()));
}

#[test]
fn weighted_passes_save_nodes_and_change_no_length() {
    let puzzle = Puzzle::builtin("slide:4x4").unwrap();
    for partitions in [1, 3] {
        let [weighted, plain] = [Grain::default().weighted, u64::MAX].map(|weighted| {
            let options = Options { threads: NonZeroUsize::new(1), ..Options::default() };
            let (mut engine, rng) = (engine(&puzzle, options), &mut seeded(1));
            engine.grain.weighted = weighted;
            let is_solvable =
                |start: &State| engine.board.verdict(start, puzzle.goal()) == Verdict::Solvable;
            let starts = std::iter::repeat_with(|| shuffled(rng, &puzzle)).filter(is_solvable);
            let forced =
                Forced { method: Method::Ways, largest: 5, partitions, is_unranked: false };
            let length = |start| match solve_forced(&engine, &start, puzzle.goal(), forced) {
                Finding::Solved(found) => found[0].len(),
                other => panic!("{other:?}"),
            };
            (
                Vec::from_iter(starts.take(30).map(length)),
                engine.context.options.control.progress().states,
            )
        });
        assert_eq!(weighted.0, plain.0);
        assert!(weighted.1 < plain.1, "{} nodes, against {}", weighted.1, plain.1);
    }
}
