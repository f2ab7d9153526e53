//! The requests that need no search: opening a puzzle, and making moves.

use std::sync::Arc;

use axum::Json;
use axum::extract::State as Extract;
use permutant::{Builtin, Format, Move, Puzzle, State, Token};
use serde::Deserialize;
use serde_json::{Value, json};

use super::problem::{Posted, Problem};
use super::puzzles::Source;
use super::{Shared, texts};
use crate::output::answer::Names;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Open {
    puzzle: Source,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Play {
    puzzle: Source,
    state: String,
    /// The move that led to `state`, which may bar the next.
    after: Option<String>,
    #[serde(default)]
    moves: String,
    /// The cell that was pressed, and the one where the press ended.
    gesture: Option<(usize, usize)>,
}

pub async fn builtins() -> Json<Value> {
    let entry = |Builtin { pattern, example, summary, .. }: &Builtin| json!({ "pattern": pattern, "example": example, "summary": summary });
    Json(permutant::builtins().iter().map(entry).collect())
}

pub async fn open(
    Extract(shared): Extract<Arc<Shared>>,
    body: Posted<Open>,
) -> Result<Json<Value>, Problem> {
    let (Json(Open { puzzle }), own) = (body?, shared.clone());
    let work = move || {
        let puzzle = own.puzzles.get(puzzle)?;
        let figure = puzzle.figure();
        Ok(Json(json!({
            "name": puzzle.name(),
            "definition": puzzle.export(Format::Toml)?,
            "stack": figure.is_stack,
            "places": figure.places,
            "links": figure.links,
            "goal": puzzle.draw_goal(puzzle.goal()),
            "moves": Names(&puzzle, &puzzle.search_moves()),
        })))
    };
    shared.jobs.quick(work).await
}

pub async fn play(
    Extract(shared): Extract<Arc<Shared>>,
    body: Posted<Play>,
) -> Result<Json<Value>, Problem> {
    let (Json(Play { puzzle, state, after, moves, gesture }), own) = (body?, shared.clone());
    let work = move || {
        let puzzle = own.puzzles.get(puzzle)?;
        let (start, mut moves) = (texts::state(&puzzle, &state)?, texts::moves(&puzzle, &moves)?);
        let after = texts::after(&puzzle, after)?;
        if let Some((last, &first)) = after.zip(moves.first())
            && !puzzle.may_follow(after, first)
        {
            let [last, first] = [last, first].map(|step| puzzle.move_name(step));
            let cause = format!("{first} may not follow {last}");
            return Err(Problem::bad_input(cause, "make one of the legal moves"));
        }
        let latest = |moves: &[Move]| moves.last().copied().or(after);
        let named = gesture.is_none().then(|| moves.pop()).flatten();
        let before = puzzle.apply(&start, &moves)?;
        let last =
            gesture.map_or(named, |gesture| meant(&puzzle, &before, latest(&moves), gesture));
        moves.extend(last);
        let state = puzzle.apply(&start, &moves)?;
        let journeys = last.map(|step| puzzle.journeys(&before, step)).transpose()?;
        let is_legal = |&step: &Move| {
            puzzle.may_follow(latest(&moves), step)
                && puzzle.apply(&state, &[step]).is_ok()
                && puzzle.priced(&state, &[step]) == [step]
        };
        let legal = Vec::from_iter(puzzle.search_moves().into_iter().filter(is_legal));
        Ok(Json(json!({
            "state": puzzle.format_state(&state),
            "pieces": Value::from_iter(puzzle.tokens(&state)?.into_iter().map(piece)),
            "solved": puzzle.goal().accepts(&state),
            "legal": Names(&puzzle, &legal),
            "last": last.map(|step| puzzle.move_name(step)),
            "journeys": journeys.unwrap_or_default(),
        })))
    };
    shared.jobs.quick(work).await
}

fn piece(Token { word, turned, label, rank, turn, colour, is_blank, .. }: Token) -> Value {
    json!({
        "word": word, "label": label, "rank": rank, "turn": turn, "colour": colour,
        "blank": is_blank, "turned": turned,
    })
}

/// The move whose piece goes most nearly the way of a drag. A tap slides a tile into the blank, or
/// flips a stack from there.
fn meant(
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
    let dragged = way(from, to)?;
    let misfit = |step: Move| {
        let journeys = puzzle.journeys(state, step).ok()?;
        let &(_, end) = journeys.iter().find(|journey| journey.0 == from)?;
        let went = way(from, end)?;
        let length = |[x, y]: [f32; 2]| x.hypot(y);
        let cosine =
            (went[0] * dragged[0] + went[1] * dragged[1]) / (length(went) * length(dragged));
        match (from == to, figure.is_stack) {
            (true, true) => (end == 0).then_some(0.0),
            (true, false) => (tokens[end].is_blank && !tokens[from].is_blank).then_some(0.0),
            _ if end == to => Some(0.0),
            _ => (cosine > 0.7).then(|| 1.0 + length(went) + 100.0 * (1.0 - cosine)),
        }
    };
    let allowed = puzzle.search_moves().into_iter().filter(|&step| puzzle.may_follow(after, step));
    let fits = allowed.filter_map(|step| Some((misfit(step)?, step)));
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, step)| step)
}
