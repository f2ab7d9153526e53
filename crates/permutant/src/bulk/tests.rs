use crate::testing::{Case, Reference, layers_from};
use crate::{Cache, ErrorKind, Options, Puzzle, Solver, State, States};

fn options() -> Options {
    Options { cache: Cache::Off, ..Options::default() }
}

fn cases() -> impl Iterator<Item = (u64, Case)> {
    (0..400).map(|seed| (seed, if seed < 80 { Case::pictured(seed) } else { Case::random(seed) }))
}

#[test]
fn the_graph_and_the_neighbours_agree_with_plain_search() {
    let mut checked = 0;
    for (seed, Case { puzzle, start, .. }) in cases() {
        let max_depth = (seed % 3 == 0).then_some(2);
        let Ok(graph) = puzzle.graph(&start, &Options { max_depth, ..options() }) else {
            assert!(!puzzle.successions().are_free(), "seed {seed}");
            continue;
        };
        let states = Vec::from_iter(graph.states.iter());
        let again = States::from_codes(&puzzle, graph.states.codes()).unwrap();
        assert!(again.iter().eq(graph.states.iter()), "seed {seed}");
        // Identical shapes may change labels.
        let encoding = crate::Origin::From(&start).encoding(&puzzle);
        let mut known = std::collections::HashMap::new();
        let layers = layers_from(&puzzle, &start);
        for (distance, layer) in (0..=max_depth.unwrap_or(u64::MAX)).zip(&layers) {
            layer
                .iter()
                .for_each(|state| _ = known.entry(encoding.pack(state)).or_insert(distance));
        }
        let distances = Vec::from_iter(states.iter().map(|state| known[&encoding.pack(state)]));
        assert_eq!((&distances, known.len()), (&graph.distances, states.len()), "seed {seed}");
        let mut moves = Vec::new();
        for (from, state) in states.iter().enumerate() {
            let steps = puzzle.search_moves().into_iter();
            let own = steps.filter(|&step| puzzle.priced(state, &[step]) == [step]);
            moves.extend(own.filter_map(|s| Some((from, s, puzzle.apply(state, &[s]).ok()?))));
        }
        let near = graph.states.neighbours().unwrap();
        let made = near.edges.iter().zip(near.states.iter()).map(|(e, to)| (e.from, e.step, to));
        assert!(made.eq(moves.iter().cloned()), "seed {seed}");
        let inside = moves.iter().map(|(from, step, to)| (*from, *step, encoding.pack(to)));
        let edges = graph.edges.iter().map(|e| (e.from, e.step, encoding.pack(&states[e.to])));
        assert!(edges.eq(inside.filter(|own| known.contains_key(&own.2))), "seed {seed}");
        checked += 1;
    }
    assert!(checked > 250, "{checked}");
}

#[test]
fn a_graph_that_cannot_fit_is_refused() {
    for name in ["cube:3", "klotski"] {
        let (puzzle, memory) = (Puzzle::builtin(name).unwrap(), Some(10 << 20));
        let error = puzzle.graph(puzzle.solved(), &Options { memory, ..options() }).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}

#[test]
fn lower_bounds_are_admissible() {
    let (mut telling, mut ruled_out) = (0, 0);
    for (seed, Case { puzzle, start, goal }) in cases() {
        let states = layers_from(&puzzle, &start).concat();
        let states: Vec<State> = states.iter().step_by(1 + states.len() / 4).cloned().collect();
        let solver = Solver::new(&puzzle, options());
        let bounds = solver.lower_bounds(&States::of(&puzzle, &states).unwrap(), &goal).unwrap();
        for (state, bound) in states.iter().zip(bounds) {
            let cost = Reference::new(&puzzle, state, &goal).cost();
            assert!(cost.is_none_or(|cost| bound.is_some_and(|own| own <= cost)), "seed {seed}");
            assert_eq!(bound == Some(0), goal.accepts(state), "seed {seed}");
            telling += usize::from(cost.is_some() && bound > Some(puzzle.least_cost()));
            ruled_out += usize::from(bound.is_none());
        }
    }
    assert!(telling > 100 && ruled_out > 20, "{telling} {ruled_out}");
}

#[test]
fn a_batch_takes_a_list_of_any_length() {
    let puzzle = Puzzle::builtin("pancake:7").unwrap();
    let graph = puzzle.graph(puzzle.solved(), &options()).unwrap();
    let (feeder, answers) = Solver::new(&puzzle, options()).batch::<()>();
    std::thread::spawn(move || feeder.push_states(graph.states));
    assert!(answers.map(|((), outcome)| outcome.unwrap().lower_bound).eq(graph.distances));
}
