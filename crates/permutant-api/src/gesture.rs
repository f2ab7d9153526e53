//! The move that a drag or a tap means.

use permutant::{Move, Puzzle, State};

/// A piece that goes at a wider angle from the drag than this cosine's was not meant.
const LEAST_COSINE: f32 = 0.7;

/// The move whose piece goes most nearly the way of a drag. A tap slides a piece into a blank, flips
/// a stack from there, or presses a light.
pub fn meant(
    puzzle: &Puzzle,
    state: &State,
    after: Option<Move>,
    (from, to): (usize, usize),
) -> Option<Move> {
    let (figure, tokens) = (puzzle.figure(), puzzle.tokens(state).ok()?);
    let way = |from: usize, to: usize| {
        let ([x, y], [u, v]) = (figure.places.get(from)?, figure.places.get(to)?);
        Some([u - x, v - y])
    };
    let length = |[x, y]: [f32; 2]| x.hypot(y);
    let dragged = way(from, to)?;
    let cosine = |went: [f32; 2]| {
        (went[0] * dragged[0] + went[1] * dragged[1]) / (length(went) * length(dragged))
    };
    let stack = |cell: usize| figure.stacks.iter().position(|cells| cells.contains(&cell));
    let misfit = |step: Move| {
        let journeys = puzzle.journeys(state, step).ok()?;
        let tilt = match puzzle.move_name(step) {
            _ if figure.kind != "marbles" => None,
            "D" => Some([0.0, 1.0]),
            "L" => Some([-1.0, 0.0]),
            "R" => Some([1.0, 0.0]),
            "U" => Some([0.0, -1.0]),
            _ => None,
        };
        if let Some(tilt) = tilt {
            return (cosine(tilt) > LEAST_COSINE).then(|| -cosine(tilt));
        } else if !figure.stacks.is_empty() {
            let carries = |&(start, end): &(usize, usize)| {
                !tokens[start].is_blank && (stack(start), stack(end)) == (stack(from), stack(to))
            };
            return (stack(from) != stack(to) && journeys.iter().any(carries)).then_some(0.0);
        }
        let &(_, end) = journeys.iter().find(|journey| journey.0 == from)?;
        let went = way(from, end)?;
        match (figure.kind, from == to) {
            ("lights", true) => {
                journeys.iter().filter_map(|own| way(from, own.0)).map(length).reduce(f32::max)
            }
            ("pancakes", true) => (end == 0).then_some(0.0),
            ("blocks", true) => (!tokens[from].is_blank).then(|| length(went)),
            (_, true) => (tokens[end].is_blank && !tokens[from].is_blank).then_some(0.0),
            ("blocks" | "marbles", _) if tokens[from].is_blank => None,
            _ if end == to => Some(journeys.len() as f32 / (2 * tokens.len()) as f32),
            ("blocks", _) => (cosine(went) > LEAST_COSINE).then_some(1.0 + length(way(end, to)?)),
            _ => (cosine(went) > LEAST_COSINE)
                .then(|| 1.0 + length(went) + 100.0 * (1.0 - cosine(went))),
        }
    };
    let allowed = puzzle.search_moves().into_iter().filter(|&step| puzzle.may_follow(after, step));
    let fits = allowed.filter_map(|step| Some((misfit(step)?, step)));
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, step)| step)
}
