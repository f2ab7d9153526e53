//! Every kernel against the plain model.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::IteratorRandom;

use super::*;
use crate::testing::{Case, Reference, layers_from, seeded};

/// Some of the states that the start reaches, from near and far.
fn sample(Case { puzzle, start, .. }: &Case, count: usize) -> Vec<State> {
    let rng = &mut seeded(0);
    let step = |state: &State| plain::successors(puzzle, state).choose(rng).map(|own| own.1);
    std::iter::successors(Some(start.clone()), step).step_by(3).take(count).collect()
}

/// The least cost of an edge to each other node.
fn cheapest(from: &[u64], edges: impl Iterator<Item = (Vec<u64>, u64)>) -> BTreeMap<Vec<u64>, u64> {
    let mut edges = Vec::from_iter(edges.filter(|edge| edge.0 != from));
    edges.sort_by_key(|edge| std::cmp::Reverse(edge.1));
    edges.into_iter().fold(BTreeMap::new(), |mut all, (node, cost)| {
        all.insert(node, cost);
        all
    })
}

fn edges(graph: &dyn Graph, node: &[u64]) -> BTreeMap<Vec<u64>, u64> {
    let mut all = Successors::default();
    graph.expand(node, &mut all);
    let each = all.states.chunks(graph.words()).zip(&all.links);
    cheapest(node, each.map(|(node, link)| (node.to_vec(), link[1].into())))
}

fn estimate(graph: &dyn Graph, node: &[u64]) -> u64 {
    let mut estimates = Vec::new();
    graph.estimate(node, &mut estimates);
    estimates[0]
}

fn cases(seeds: std::ops::Range<u64>) -> impl Iterator<Item = (u64, Case)> {
    seeds
        .map(|seed| (seed, Case::pictured(seed)))
        .filter(|(_, case)| case.puzzle.successions().are_free())
}

#[test]
fn edges_are_the_moves_of_the_plain_model_and_estimates_are_consistent() {
    let mut kernels = BTreeMap::<_, usize>::new();
    for (seed, case) in
        cases(0..600).chain((0..100).map(|seed| (seed, Case::pictured_of_size(seed, true))))
    {
        let Case { puzzle, goal, .. } = &case;
        if !puzzle.successions().are_free() {
            continue;
        }
        let states = sample(&case, 4);
        for graph in [for_search(puzzle, goal), for_listing(puzzle, goal, Way::Forward)] {
            let graph = &*graph;
            *kernels.entry((graph.description(), graph.words() > 1)).or_default() += 1;
            for state in &states {
                let node = graph.pack(state);
                assert_eq!(graph.pack(&graph.unpack(&node)), node, "seed {seed}");
                assert_eq!(goal.accepts(&graph.unpack(&node)), goal.accepts(state), "seed {seed}");
                let plain = Vec::from_iter(
                    plain::successors(puzzle, state).map(|(step, next)| (step, graph.pack(&next))),
                );
                let named = BTreeSet::from_iter(graph.moves(puzzle, state, None));
                assert_eq!(named, BTreeSet::from_iter(plain.clone()), "seed {seed}");
                let plain = cheapest(
                    &node,
                    plain.into_iter().map(|(step, next)| (next, puzzle.cost(&[step]))),
                );
                assert_eq!(edges(graph, &node), plain, "seed {seed}");
                let here = estimate(graph, &node);
                assert!(here == 0 || !goal.accepts(state), "seed {seed}");
                for (next, cost) in plain {
                    assert!(here <= estimate(graph, &next).saturating_add(cost), "seed {seed}");
                    assert!(
                        !graph.is_reversible() || edges(graph, &next).get(&node) == Some(&cost),
                        "seed {seed}"
                    );
                }
            }
        }
    }
    assert!(kernels.len() >= 7, "{kernels:?}");
}

#[test]
fn the_states_of_a_node_are_equally_far_from_the_goal() {
    for (seed, case) in cases(2000..2400) {
        let (Case { puzzle, goal, .. }, graph) = (&case, for_search(&case.puzzle, &case.goal));
        for state in &sample(&case, 2) {
            let cost = |state: &State| Reference::new(puzzle, state, goal).cost();
            assert_eq!(cost(&graph.unpack(&graph.pack(state))), cost(state), "seed {seed}");
        }
    }
}

#[test]
fn the_edges_backward_are_those_forward_turned_round() {
    for (seed, case) in cases(3000..3500) {
        let [forward, backward] =
            [Way::Forward, Way::Backward].map(|way| for_listing(&case.puzzle, &case.goal, way));
        for (one, other) in [(&*forward, &*backward), (&*backward, &*forward)] {
            for state in &sample(&case, 3) {
                for (next, cost) in edges(one, &one.pack(state)) {
                    let back = edges(other, &other.pack(&one.unpack(&next)));
                    assert_eq!(back.get(&other.pack(state)), Some(&cost), "seed {seed}");
                }
            }
        }
    }
}

#[test]
fn the_arrangements_of_a_goal_are_legal_and_include_all_that_moves_reach() {
    for (seed, Case { puzzle, start, goal }) in cases(4000..4600) {
        let (graph, mut listed) = (for_listing(&puzzle, &goal, Way::Forward), BTreeSet::new());
        let ended = arrangements(&puzzle, &goal, &goal, |state| {
            assert!(
                state.is_none_or(|own| goal.accepts(own) && puzzle.check_state(own).is_ok()),
                "seed {seed}"
            );
            listed.extend(state.map(|state| graph.pack(state)));
            if listed.len() < 5000 { Ok(()) } else { Err(()) }
        });
        let reached = layers_from(&puzzle, &start).concat();
        let is_listed = |state: &State| !goal.accepts(state) || listed.contains(&graph.pack(state));
        assert!(ended.is_err() || reached.iter().all(is_listed), "seed {seed}");
    }
}
