//! Which of several blanks walks, and where it ends.

use crate::analysis::SlidingBoard;
use crate::puzzle::{Label, Move, Pattern};

/// The label of the blanks that count as tiles.
pub(super) const OTHER_BLANK: Label = Label::MAX;
/// The blanks of the start, and of the goal, that are tried.
const MOST_TRIED: usize = 4;

#[derive(Debug)]
pub(super) struct BlankRoles {
    /// A slide that is made before the walk.
    pub first: Option<Move>,
    /// For each cell, after that slide.
    pub labels: Vec<Label>,
    pub wants: Vec<Option<Label>>,
}

impl BlankRoles {
    /// With two blanks, half of the choices cannot be solved. A slide of the other blank changes which half.
    pub fn choices<'a>(
        board: &'a SlidingBoard,
        labels: &'a [Label],
        pattern: &'a Pattern,
    ) -> impl Iterator<Item = Self> + 'a {
        let (blank, cells) = (board.blank, 0..labels.len());
        let blanks =
            Vec::from_iter(cells.clone().filter(|&cell| labels[cell] == blank).take(MOST_TRIED));
        let mut ends =
            Vec::from_iter(cells.filter(|&cell| pattern[cell].label() == Some(blank)).map(Some));
        ends.resize(ends.len().clamp(1, MOST_TRIED), None);
        let mut starts = Vec::from_iter(blanks.iter().map(|&walker| (walker, None)));
        for &to in &blanks[1..] {
            let slides = board.neighbours[to]
                .iter()
                .zip(&board.moves[to])
                .filter(|own| labels[*own.0] != blank);
            let slides = slides.flat_map(|(&from, &step)| {
                [blanks[0], from].map(|walker| (walker, Some((step, from, to))))
            });
            starts.extend(slides);
        }
        let all = starts
            .into_iter()
            .flat_map(move |start| ends.clone().into_iter().map(move |end| (start, end)));
        all.map(move |((walker, slide), end)| {
            let role = |label, is_walker: bool| {
                if label == blank && !is_walker { OTHER_BLANK } else { label }
            };
            let mut labels = labels.to_vec();
            slide.iter().for_each(|&(_, from, to)| labels.swap(from, to));
            Self {
                first: slide.map(|slide| slide.0),
                labels: labels
                    .iter()
                    .enumerate()
                    .map(|(cell, &label)| role(label, cell == walker))
                    .collect(),
                wants: pattern
                    .iter()
                    .enumerate()
                    .map(|(cell, want)| Some(role(want.label()?, Some(cell) == end)))
                    .collect(),
            }
        })
    }
}
