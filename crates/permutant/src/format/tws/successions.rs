//! ksolve+ never puts two powers of one move side by side, and makes moves that commute in one order
//! only. That changes an answer only together with other rules, so only then is it a rule here.

use std::collections::HashSet;

use crate::error::{Error, ErrorKind, Result};
use crate::format::writing::permutations;
use crate::perm::{Change, Transform};
use crate::puzzle::Puzzle;
use crate::puzzle::dialect::Dialect;
use crate::puzzle::limits::MAX_FORBIDDEN_PAIRS;

/// `puzzle` with those rules, if they matter. They always do where moves are counted.
pub(super) fn implied(puzzle: &Puzzle, is_counted: bool) -> Result<Puzzle> {
    let has_pairs = is_counted || !puzzle.successions().are_free();
    let sets = puzzle.sets().filter(|sets| sets.is_ksolve && sets.written_rules.is_none());
    let Some(sets) = sets.filter(|_| has_pairs || !puzzle.blocks().is_empty()) else {
        return Ok(puzzle.clone());
    };
    let (setup, rules) = (puzzle.setup(), &puzzle.moves().rules);
    if rules.len() > MAX_FORBIDDEN_PAIRS.isqrt() {
        let cause =
            format!("with rules, a ksolve+ puzzle may have {} moves", MAX_FORBIDDEN_PAIRS.isqrt());
        return Err(
            Error::new(ErrorKind::Definition, cause).with_help("list fewer; each power counts")
        );
    }
    let moves = Vec::from_iter(permutations(puzzle).map(|(rule, turn)| (&rule.name, turn)));
    let written: HashSet<_> = setup.generators.iter().map(|generator| &generator.name).collect();
    let families = Vec::from_iter(moves.chunk_by(|_, (name, _)| !written.contains(name)));

    let (marked, shown) = (&puzzle.pieces().cell_orientations, sets.orientations());
    let unmarked = |turn: &Transform| {
        let changes = turn.changes().iter().map(|&c| Change { twist: c.twist % shown[c.to], ..c });
        Transform::from_changes(changes).expect("only twists changed")
    };
    let plain = Vec::from_iter(families.iter().map(|family| unmarked(family[0].1)));
    let pairs = (0..families.len()).flat_map(|later| (0..later).map(move |first| (first, later)));
    let parallel =
        Vec::from_iter(pairs.filter(|&(a, b)| plain[a].commutes_with(&plain[b], &shown)));

    // Moves that change the same cells split the same blocks, and so do those that commute, in any order.
    let are_alike = |family: &&[(_, &Transform)]| {
        family.iter().all(|(_, power)| power.cells().eq(family[0].1.cells()))
    };
    let keep_marks =
        |&(a, b): &(usize, usize)| families[a][0].1.commutes_with(families[b][0].1, marked);
    if !has_pairs && families.iter().all(are_alike) && parallel.iter().all(keep_marks) {
        return Ok(puzzle.clone());
    }
    let step = |name: &str| puzzle.moves().named(name).expect("it is the puzzle's");
    puzzle.edited(|setup| {
        if let Dialect::Sets(sets) = &mut setup.dialect {
            sets.written_rules = Some((setup.forbidden_pairs.len(), setup.forbidden_groups.len()));
        }
        let names = |family: usize| families[family].iter().map(|&(name, _)| name.clone());
        setup.forbidden_groups.extend((0..families.len()).map(|family| names(family).collect()));
        for (first, later) in parallel {
            let pairs = names(first).flat_map(|a| names(later).map(move |b| (a.clone(), b)));
            let pairs = pairs.filter(|(a, b)| puzzle.successions().allows(step(b), step(a)));
            setup.forbidden_pairs.extend(pairs);
        }
    })
}
