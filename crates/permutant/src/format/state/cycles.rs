//! A state as cycles of named cells, such as `(UFR UBL RDF)`. A sticker takes the rest of its piece along.

use std::collections::{BTreeMap, HashMap};

use super::words::separates_words;
use crate::error::{Error, ErrorKind, Result, suggestion};
use crate::format::text::place;
use crate::puzzle::{Puzzle, State};

const FORM: &str = "write names in brackets, as in cycles:(UFR UBL RDF)";

impl Puzzle {
    /// The solved state after the cycles of `text`, from left to right.
    pub(super) fn cycled(&self, text: &str) -> Result<State> {
        let names = &self.setup().cell_names;
        let fault = |part: &str, cause: String, help: &str| {
            let start = part.as_ptr() as usize - text.as_ptr() as usize;
            Error::new(ErrorKind::State, cause)
                .with_help(help)
                .at(place(text, start..start + part.len()))
        };
        if names.is_empty() {
            return Err(fault(
                text,
                "this puzzle does not name its cells".into(),
                "give its definition `[cell_names]`",
            ));
        }
        let (mut pieces, mut rest) =
            (self.solved().pieces.clone(), text.trim_matches(separates_words));
        loop {
            let Some((cycle, later)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'))
            else {
                return Err(fault(rest, "this is no cycle".into(), FORM));
            };
            let mut stops = Vec::new();
            for word in cycle.split(separates_words).filter(|word| !word.is_empty()) {
                let (name, twist) = word.split_once('^').unwrap_or((word, "0"));
                let Some(&(_, cell)) = names.iter().find(|own| own.0 == name) else {
                    let help = suggestion(name, names.iter().map(|own| &*own.0));
                    return Err(fault(word, format!("no cell is named {name}"), &help));
                };
                let turns = self.pieces().cell_orientations[cell];
                let Some(twist) = twist.parse().ok().filter(|&twist| twist < turns) else {
                    return Err(fault(
                        word,
                        format!("{word} has no sound twist"),
                        &format!("the highest is {}", turns - 1),
                    ));
                };
                if stops.iter().any(|&(other, _)| other == cell) {
                    return Err(fault(
                        word,
                        format!("{name} appears twice in the cycle"),
                        "name each cell once",
                    ));
                }
                stops.push((cell, twist));
            }
            let arrivals = self.arrivals(&stops).ok_or_else(|| {
                let help = "name cells that can take each other's places, and one for each piece";
                fault(cycle, "this cycle would take a piece apart".into(), help)
            })?;
            let before = pieces.clone();
            arrivals.into_iter().for_each(|(to, (from, twist))| {
                pieces[to] = self.pieces().turned(before[from], twist)
            });
            rest = later.trim_start_matches(separates_words);
            if rest.is_empty() {
                return self
                    .state(pieces)
                    .map_err(|own| fault(text, own.error.cause().into(), FORM));
            }
        }
    }

    /// For each cell that a cycle changes, the one whose piece it gets, and the twist. `None` if the
    /// pieces would not stay whole.
    fn arrivals(&self, stops: &[(usize, u8)]) -> Option<BTreeMap<usize, (usize, u8)>> {
        let mut arrivals = BTreeMap::new();
        for (&(from, _), &(to, twist)) in stops.iter().zip(stops.iter().cycle().skip(1)) {
            let (own, theirs) = (self.companions(from), self.companions(to));
            (own.len() == theirs.len()).then_some(())?;
            let others =
                own.iter().map(|companion| Some((*companion.get(&to)?, (companion[&from], 0))));
            for arrival in others.chain([Some((to, (from, twist)))]) {
                let (to, source) = arrival?;
                (*arrivals.entry(to).or_insert(source) == source).then_some(())?;
            }
        }
        Some(arrivals)
    }

    /// For each other cell of the piece in `cell`: where that lies, for each place to which `cell` can go.
    fn companions(&self, cell: usize) -> Vec<HashMap<usize, usize>> {
        let transforms = || self.setup().generators.iter().map(|generator| &generator.transform);
        let moving =
            transforms().find(|own| own.touches(cell)).filter(|_| self.capabilities().permutes);
        let goes_along = |other: usize| {
            let (mut places, mut open) = (HashMap::from([(cell, other)]), vec![(cell, other)]);
            while let Some(pair) = open.pop() {
                for transform in transforms() {
                    let [own, other] =
                        [pair.0, pair.1].map(|cell| transform.change_into(cell).from);
                    ((own == pair.0) == (other == pair.1)).then_some(())?;
                    match places.insert(own, other) {
                        None => open.push((own, other)),
                        Some(known) => (known == other).then_some(())?,
                    }
                }
            }
            Some(places)
        };
        moving
            .iter()
            .flat_map(|own| own.cells())
            .filter(|&other| other != cell)
            .filter_map(goes_along)
            .collect()
    }
}
