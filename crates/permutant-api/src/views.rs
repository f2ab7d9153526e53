//! Listing puzzles, opening one, and making moves.

use permutant::{Builtin, Format, Move, Notation, Puzzle, Token};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::record::Names;
use crate::{Problem, Puzzles, Result, Source, gesture, texts};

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
    /// The goal, in place of the puzzle's own.
    to: Option<String>,
}

pub fn builtins() -> Value {
    let entry = |Builtin { pattern, example, summary, title, .. }: &Builtin| json!({ "pattern": pattern, "example": example, "summary": summary, "title": title });
    permutant::builtins().iter().map(entry).collect()
}

impl Open {
    pub(crate) fn answer(self, puzzles: &Puzzles) -> Result<Value> {
        let puzzle = puzzles.get(&self.puzzle)?;
        let (figure, guide, solved) =
            (puzzle.figure(), puzzle.move_guide(), puzzle.format_state(puzzle.solved()));
        let mut labels = Vec::new();
        for Token { label, colour, .. } in puzzle.tokens(puzzle.solved())? {
            let entry = json!({ "label": label, "colour": colour });
            labels.extend((!labels.contains(&entry)).then_some(entry));
        }
        let states =
            puzzle.named_goals().into_iter().map(|(name, _)| name).filter(|_| !puzzle.is_family());
        let mut moves =
            Vec::from_iter(puzzle.search_moves().into_iter().map(|step| puzzle.move_name(step)));
        // Where pieces have costs, a move is there once for each.
        moves.dedup();
        Ok(json!({
            "name": puzzle.name(),
            "definition": puzzle.export(Format::Toml)?,
            "goal": puzzle.draw_goal(puzzle.goal()),
            "goals": Vec::from_iter(states.chain(puzzle.goal_names())),
            "start": solved,
            "solved": solved,
            "family": puzzle.is_family(),
            "kind": figure.kind,
            "stack": figure.is_stack,
            "places": figure.places,
            "links": figure.links,
            "outlines": Some(&figure.outlines).filter(|outlines| !outlines.is_empty()),
            "stacks": figure.stacks,
            "lanes": Map::from_iter(figure.lanes.iter().map(|(label, lane)| (label.clone(), json!(lane)))),
            "walls": figure.walls,
            "pours": figure.pours,
            "labels": labels,
            "cell_names": Vec::from_iter((0..puzzle.cells()).map(|cell| puzzle.cell_name(cell))),
            "metrics": guide.metrics,
            "metric": guide.metric,
            "generators": guide.generators,
            "allowed": guide.allowed,
            "legend": sentence(guide.legend.unwrap_or(legend(&self.puzzle))),
            "gestures": !moves.is_empty(),
            "arrows": arrows(&puzzle, figure.kind, &moves),
            "moves": moves,
        }))
    }
}

/// Where the kind of puzzle does not tell.
fn legend(source: &Source) -> &'static str {
    let name = source.builtin.as_deref().unwrap_or_default();
    match name.split(':').next().unwrap_or_default() {
        "magic-square" if name.ends_with("ioi") => {
            "A swaps the rows, B shifts them right, and C turns the middle four clockwise"
        }
        "magic-square" => {
            "A swaps the rows, B shifts them right, C turns the middle four anticlockwise, and D swaps the top left with the bottom right"
        }
        "pancake" => "R3 reverses the top three pancakes",
        "burnt-pancake" => "R3 turns the top three pancakes over together",
        "lrx" | "lx" => {
            "L shifts the ring anticlockwise, R clockwise where there is one, and X swaps the piece at the top with the next"
        }
        "topspin" => {
            "L shifts the ring anticlockwise and R clockwise, and X reverses the shaded pieces"
        }
        "loopover" => {
            "L2 and R2 shift row 2 left and right, and U2 and D2 shift column 2 up and down"
        }
        "lights-out" => {
            "r2c3 presses the light in row 2 and column 3, which switches it and its neighbours"
        }
        "megaminx" | "fto" => {
            "a name turns that face clockwise as you look at it; ' turns it back, and 2 turns it twice"
        }
        "cube" => {
            "a letter turns that face clockwise as you look at it; ' turns it back, 2 turns it twice, and w takes the next layer along"
        }
        "skewb" => "a letter turns that corner clockwise as you look at it, and ' turns it back",
        "pyraminx" => {
            "a letter turns that corner clockwise as you look at it, and ' turns it back; a small letter turns only a tip"
        }
        "square-1" => {
            "(a,b) turns the top by a twelfths and the bottom by b, clockwise as you look at each; / turns the right half over"
        }
        _ => {
            "each word is a move of the definition; a number after it repeats it, and ' undoes it where that is allowed"
        }
    }
}

fn sentence(clause: &str) -> String {
    // The name of a move keeps its case.
    let is_word = ["a ", "each "].iter().any(|word| clause.starts_with(word));
    let (first, rest) = clause.split_at(usize::from(is_word));
    format!("{}{rest}.", first.to_uppercase())
}

/// For each arrow key, the move that sends pieces its way.
fn arrows(puzzle: &Puzzle, kind: &str, moves: &[&str]) -> Option<Map<String, Value>> {
    let mut letters = ["D", "L", "R", "U"];
    match puzzle.notation() {
        Some(Notation::Blank) => letters.reverse(),
        None if kind != "marbles" => return None,
        _ => {}
    }
    let keys = ["ArrowDown", "ArrowLeft", "ArrowRight", "ArrowUp"].into_iter().zip(letters);
    let arrows = Map::from_iter(
        keys.filter(|own| moves.contains(&own.1)).map(|(key, name)| (key.into(), name.into())),
    );
    Some(arrows).filter(|arrows| !arrows.is_empty())
}

impl Play {
    pub(crate) fn answer(self, puzzles: &Puzzles) -> Result<Value> {
        let Self { puzzle, state, after, moves, gesture, to } = self;
        let request = texts::request(puzzles.get(&puzzle)?, Some(&state), to.as_deref(), None)?;
        let puzzle = &request.puzzle;
        let (start, mut moves) = (texts::state(puzzle, &state)?, texts::moves(puzzle, &moves)?);
        let after = texts::after(puzzle, after)?;
        if let Some((last, &first)) = after.zip(moves.first())
            && !puzzle.may_follow(after, first)
        {
            let [last, first] = [last, first].map(|step| puzzle.move_name(step));
            return Err(Problem::bad_input(
                format!("{first} may not follow {last}"),
                "make one of the legal moves",
            ));
        }
        let latest = |moves: &[Move]| moves.last().copied().or(after);
        let named = gesture.is_none().then(|| moves.pop()).flatten();
        let before = puzzle.apply(&start, &moves)?;
        let last = gesture
            .map_or(named, |gesture| gesture::meant(puzzle, &before, latest(&moves), gesture));
        moves.extend(last);
        let state = puzzle.apply(&start, &moves)?;
        let journeys = last.map(|step| puzzle.journeys(&before, step)).transpose()?;
        let is_legal = |&step: &Move| {
            puzzle.may_follow(latest(&moves), step)
                && puzzle.apply(&state, &[step]).is_ok()
                && puzzle.priced(&state, &[step]) == [step]
        };
        let legal = Vec::from_iter(puzzle.search_moves().into_iter().filter(is_legal));
        Ok(json!({
            "state": puzzle.format_state(&state),
            "pieces": Value::from_iter(puzzle.tokens(&state)?.into_iter().map(piece)),
            "solved": request.goal.accepts(&state),
            "legal": Names(puzzle, &legal),
            "last": last.map(|step| puzzle.move_name(step)),
            "journeys": journeys.unwrap_or_default(),
        }))
    }
}

fn piece(
    Token { word, turned, label, rank, turn, colour, is_blank, role, facets, .. }: Token,
) -> Value {
    json!({
        "word": word, "label": label, "rank": rank, "turn": turn, "colour": colour,
        "blank": is_blank, "turned": turned, "role": role, "facets": facets,
    })
}
