//! A puzzle as a twsearch definition, within that program's limits.

use crate::format::sets::plan::{Numbered, PlannedSet, SetPlan};
use crate::format::writing::{Unsupported, joined, plain};
use crate::puzzle::{Action, Puzzle};

const MOST_ORIENTATIONS: u8 = 127;
/// `Illegal` keeps the labels of a slot as the bits of a word.
const MOST_ILLEGAL_LABELS: usize = 64;

pub(crate) fn write(puzzle: &Puzzle, lacks: &mut Unsupported) -> String {
    let plan = SetPlan::of(puzzle, lacks);
    let name = Some(plain(puzzle.name())).filter(|name| !name.is_empty());
    let mut lines = vec![format!("Name {}\n", name.as_deref().unwrap_or("Unnamed"))];
    for PlannedSet { name, cells, orientations, .. } in &plan.sets {
        lines.push(format!("Set {name} {} {orientations}", cells.len()));
    }
    let turns_too_often = plan.sets.iter().any(|set| set.orientations > MOST_ORIENTATIONS);
    lacks.add_if(turns_too_often, &format!("more than {MOST_ORIENTATIONS} orientations"));
    lines.extend(solved(&plan, lacks));
    for &(name, transform) in &plan.moves {
        lines.push(format!("\nMove {name}"));
        for set in &plan.sets {
            let arrivals = plan.arrivals(set, transform);
            if arrivals.iter().enumerate().all(|(to, &arrival)| arrival == (to, 0)) {
                continue;
            }
            lines
                .extend([set.name.clone(), joined(arrivals.iter().map(|(from, _)| from + 1), " ")]);
            let mut twists = vec![0; arrivals.len()];
            arrivals.iter().for_each(|&(from, twist)| twists[from] = twist);
            lines.extend((set.orientations > 1).then(|| joined(twists.iter(), " ")));
        }
        lines.push("End".into());
    }
    let mut left_out = Vec::new();
    for &(name, transform) in &plan.others {
        let same = puzzle.moves().doing(&Action::Permute(transform.clone()));
        let same = same.map(|step| puzzle.move_name(step));
        match same.filter(|same| plan.moves.iter().any(|(written, _)| written == same)) {
            Some(same) => lines.push(format!("MoveAlias {name} {same}")),
            None => left_out.push(name),
        }
    }
    lines.extend(illegal(puzzle, &plan, lacks));
    let remarks = plan.remarks(&left_out).into_iter().map(|remark| format!("# {remark}"));
    joined(remarks.chain(lines), "\n") + "\n"
}

fn solved(plan: &SetPlan, lacks: &mut Unsupported) -> Vec<String> {
    let (mut lines, mut is_partial) = (vec!["\nSolved".to_owned()], false);
    for set in &plan.sets {
        let pieces = plan.solved(set);
        is_partial |=
            pieces.iter().any(|piece| piece.shown != 1 && piece.shown != set.orientations);
        lines.extend([set.name.clone(), joined(pieces.iter().map(|piece| piece.number + 1), " ")]);
        let turn = |&Numbered { orientation, shown, .. }: &Numbered| match shown {
            1 => "?".into(),
            _ => orientation.to_string(),
        };
        lines.extend((set.orientations > 1).then(|| joined(pieces.iter().map(turn), " ")));
    }
    lacks.add_if(is_partial, "pieces that show only some of their orientations");
    lines.push("End".into());
    lines
}

fn illegal(puzzle: &Puzzle, plan: &SetPlan, lacks: &mut Unsupported) -> Vec<String> {
    let (mut lines, mut is_joint, mut is_high) = (Vec::new(), false, false);
    for rule in &puzzle.setup().forbidden {
        let [(cell, label)] = &rule[..] else {
            is_joint = true;
            continue;
        };
        let (set, place) = plan.places[*cell];
        let PlannedSet { name, numbers, .. } = &plan.sets[set];
        // A piece of another set never comes here.
        if let Some(number) = numbers.get(label.as_str()) {
            is_high |= *number >= MOST_ILLEGAL_LABELS;
            lines.push(format!("Illegal {name} {} {}", place + 1, number + 1));
        }
    }
    lacks.add_if(is_joint, "a forbidden state that depends on several cells");
    lacks.add_if(
        is_high,
        &format!("a forbidden state of a piece after the {MOST_ILLEGAL_LABELS}th"),
    );
    lines
}
