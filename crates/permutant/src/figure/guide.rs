//! What a front end tells people of the moves, and lets them choose.

use crate::puzzle::{Closure, Metric, Notation, Puzzle};

/// The choices that a puzzle's moves leave.
///
/// ```
/// let guide = permutant::Puzzle::builtin("cube:3")?.with_moves(&["U", "M"])?.move_guide();
/// assert_eq!((&guide.metrics[..], guide.metric), (&["half", "quarter"][..], Some("half")));
/// assert_eq!(guide.allowed, ["U", "M"]);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveGuide {
    /// The [names](Metric::named) of the metrics that suit it.
    pub metrics: Vec<&'static str>,
    /// The one that it has, if any does.
    pub metric: Option<&'static str>,
    /// The moves as they are written, among which [`Puzzle::with_moves`] chooses. Shapes and stacks have none.
    pub generators: Vec<String>,
    /// Those of them that solutions may use.
    pub allowed: Vec<String>,
    /// What the names of the moves mean, where the kind of puzzle tells.
    pub legend: Option<&'static str>,
}

impl Puzzle {
    /// The choices that its moves leave.
    pub fn move_guide(&self) -> MoveGuide {
        let setup = self.setup();
        let metrics: &[_] = match (&setup.slide, self.shapes()) {
            _ if setup.closure == Closure::Powers && !setup.generators.is_empty() => {
                &["half", "quarter"]
            }
            (Some(slide), _) if slide.glide.is_some() => &[],
            (_, Some(_)) => &["single", "multi", "piece"],
            _ if self.notation().is_some() => &["single", "multi"],
            _ => &[],
        };
        let is_present =
            |name: &&str| setup.metric.is_none_or(|own| Metric::named(name) == Some(own));
        let letters = ["D", "L", "R", "U"].into_iter().filter(|_| self.notation().is_some());
        let is_listed =
            self.stacks().is_none() && (self.board().is_none() || self.notation().is_some());
        let names =
            setup.generators.iter().map(|own| &*own.name).chain(letters).filter(|_| is_listed);
        let is_allowed = |name: &&str| {
            self.moves().named(name).is_some_and(|own| self.moves().rules[own.index()].searched)
        };
        MoveGuide {
            metrics: metrics.into(),
            metric: metrics.iter().copied().find(is_present),
            generators: names.clone().map(Into::into).collect(),
            allowed: names.filter(is_allowed).map(Into::into).collect(),
            legend: match self.notation() {
                Some(Notation::Blank) => Some("each letter is the way that the blank goes"),
                Some(Notation::Tile) => Some("each letter is the way that a tile goes"),
                None => self
                    .explain_moves()
                    .or(self.board().map(|_| "3to5 slides the piece in cell 3 to cell 5")),
            },
        }
    }
}
