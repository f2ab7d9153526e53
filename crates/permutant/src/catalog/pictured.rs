//! The built-ins whose moves depend on the position. All but the Tower of Hanoi make their definition
//! from a picture: rows of words.

use std::iter::repeat_n;

use super::families::SizeText;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::{MAX_HEIGHT, MAX_STACKS};
use crate::puzzle::setup::{
    Colour, Family, Glide, Lane, Metric, NamedPiece, NamedWant, Onto, Setup, SlideSetup,
    StacksSetup,
};
use crate::puzzle::{EMPTY, Layout};

const BLANK: &str = ".";
const MOST_PEGS: usize = 16;

/// The row and the column of a word at fault.
type Place = (usize, usize);
type Made<T> = Result<T, (Place, Error)>;

/// The place of a fault that is in no one word.
pub(crate) const MISSING: Place = (usize::MAX, 0);

fn fault<T>(at: Place, cause: String, help: &str) -> Made<T> {
    Err((at, Error::new(ErrorKind::State, cause).with_help(help)))
}

pub(super) fn hanoi(size: SizeText) -> Result<Setup> {
    let (pegs, discs) = size.two_counts(("P", 3..=MOST_PEGS), ("N", 1..=MAX_HEIGHT))?;
    let tower = (1..=discs).rev().map(NamedPiece::upright);
    Ok(Setup {
        name: size.name(format_args!("{pegs},{discs}")),
        solved: repeat_n(NamedPiece::upright(EMPTY), (pegs - 1) * discs).chain(tower).collect(),
        layout: Some(Layout::grid(pegs, discs)),
        stacks: Some(StacksSetup { onto: Onto::Larger, ..StacksSetup::default() }),
        ..Setup::default()
    })
}

/// The puzzle that a family is until an input brings another.
pub(super) fn sample(family: Family) -> Result<Setup> {
    let picture = match family {
        Family::Klotski => "BAAC/BAAC/DFFE/DGHE/I..J",
        Family::RushHour => "BB...H/E..G.H/EAAG.H/E..G../F...CC/F.DDD.",
        Family::Tilt => "#######/#...RB#/#.#####/#.....#/#####.#/#O....#/#######",
        Family::BallSort | Family::WaterSort => "rgbr/gbrg/brgb//",
    };
    let rows = Vec::from_iter(picture.split('/').map(|row| Vec::from_iter(row.matches(|_| true))));
    setup(family, &rows).map_err(|(_, error)| error)
}

/// The rows of a board that is written as so many cells in one line.
pub(crate) fn usual_height(family: Family, cells: usize) -> Option<usize> {
    match family {
        Family::Klotski => (cells == 20).then_some(5),
        Family::RushHour => Some(cells.isqrt()).filter(|side| side * side == cells && *side > 1),
        Family::Tilt | Family::BallSort | Family::WaterSort => None,
    }
}

/// The label that `word` stands for.
pub(crate) fn usual_word(family: Family, word: &str) -> &str {
    match (family, word) {
        (Family::Klotski, "0" | "_" | "-") | (Family::RushHour, "o" | "0" | "_" | "-") => BLANK,
        (Family::RushHour, "#") => "x",
        _ => word,
    }
}

/// The rows of a board are all as long.
pub(crate) fn setup(family: Family, rows: &[Vec<&str>]) -> Made<Setup> {
    let rows = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter(row.iter().map(|word| usual_word(family, word)))),
    );
    let board = Picture { rows: &rows };
    if let Some(at) = board.places("?").next() {
        return fault(at, "only a goal may hold `?`".into(), "name every piece of a state");
    }
    let (name, setup) = match family {
        Family::Klotski => ("klotski", board.klotski()),
        Family::RushHour => ("rush-hour", board.rush_hour()),
        Family::Tilt => ("tilt", board.tilt()),
        Family::BallSort => ("ball-sort", board.tubes(false)),
        Family::WaterSort => ("water-sort", board.tubes(true)),
    };
    Ok(Setup { name: name.into(), family: Some(family), ..setup? })
}

#[derive(Clone, Copy)]
struct Picture<'a> {
    rows: &'a [Vec<&'a str>],
}

impl<'a> Picture<'a> {
    fn all(self) -> impl Iterator<Item = (Place, &'a str)> {
        let row = |(row, words): (usize, &'a Vec<&'a str>)| {
            words.iter().enumerate().map(move |(column, &word)| ((row, column), word))
        };
        self.rows.iter().enumerate().flat_map(row)
    }

    fn places(self, label: &str) -> impl Iterator<Item = Place> {
        self.all().filter(move |own| own.1 == label).map(|own| own.0)
    }

    /// Each label but `others`, in the order of their first cells, with its places.
    fn pieces(self, others: &[&str]) -> Vec<(&'a str, Vec<Place>)> {
        let (mut pieces, mut numbers) =
            (Vec::<(&str, Vec<Place>)>::new(), hashbrown::HashMap::new());
        for (at, word) in self.all().filter(|own| !others.contains(&own.1)) {
            let number = *numbers.entry(word).or_insert(pieces.len());
            pieces.resize_with(pieces.len().max(number + 1), || (word, Vec::new()));
            pieces[number].1.push(at);
        }
        pieces
    }

    /// A board on which the piece `red` is the one that matters.
    fn board(self, slide: SlideSetup, wall: &str, red: &str) -> Setup {
        let walls = Vec::from_iter(self.places(wall).next().map(|_| wall.into()));
        Setup {
            solved: self.all().map(|(_, word)| NamedPiece::upright(word)).collect(),
            layout: Some(Layout::grid(self.rows.len(), self.rows[0].len())),
            colours: vec![(red.into(), Colour::RED)],
            slide: Some(SlideSetup { blank: BLANK.into(), walls, ..slide }),
            ..Setup::default()
        }
    }

    /// The goal that wants `label` in these rows and columns, and anything elsewhere.
    fn goal(
        self,
        label: &str,
        rows: std::ops::Range<usize>,
        columns: std::ops::Range<usize>,
    ) -> Vec<NamedWant> {
        let is_wanted = |(row, column): Place| rows.contains(&row) && columns.contains(&column);
        self.all()
            .map(|(at, _)| {
                if is_wanted(at) {
                    NamedWant::Piece(NamedPiece::upright(label))
                } else {
                    NamedWant::Any
                }
            })
            .collect()
    }

    fn klotski(self) -> Made<Setup> {
        let (pieces, height, width) =
            (self.pieces(&[BLANK, "#"]), self.rows.len(), self.rows[0].len());
        let is_square = |places: &[Place]| matches!(*places, [(r, c), ..] if places == [(r, c), (r, c + 1), (r + 1, c), (r + 1, c + 1)]);
        let mut squares = Vec::from_iter(pieces.iter().filter(|own| is_square(&own.1)));
        if squares.len() > 1 && squares.iter().any(|own| own.0 == "A") {
            squares.retain(|own| own.0 == "A");
        }
        let label = match squares[..] {
            [(label, _)] => label,
            [_, (_, places), ..] => {
                return fault(
                    places[0],
                    "there are several 2x2 pieces".into(),
                    "name the one that must get out A",
                );
            }
            [] => {
                let at = pieces.iter().find(|own| own.1.len() > 2).map_or(MISSING, |own| own.1[0]);
                return fault(
                    at,
                    "there is no 2x2 piece".into(),
                    "draw one, with a letter that no other piece has",
                );
            }
        };
        // With an odd width, two places are as near to the middle.
        let goals = (width / 2 - 1..=(width - 1) / 2)
            .map(|left| self.goal(label, height - 2..height, left..left + 2));
        let board = self.board(SlideSetup { shapes: true, ..SlideSetup::default() }, "#", label);
        Ok(Setup { goals: goals.collect(), metric: Some(Metric::Piece), ..board })
    }

    fn rush_hour(self) -> Made<Setup> {
        let (cars, width) = (self.pieces(&[BLANK, "x"]), self.rows[0].len());
        let lane = |(label, places): &(&str, Vec<Place>)| {
            let (first, help) = (
                places[0],
                "a car is a straight line of two or more cells, with a letter of its own",
            );
            let lane = match places.get(1) {
                None => {
                    return fault(
                        first,
                        format!("car {label} has only one cell, or another overlaps it"),
                        help,
                    );
                }
                Some(second) if second.0 == first.0 => Lane::Row,
                Some(_) => Lane::Column,
            };
            let is_off =
                |at: &&Place| if lane == Lane::Row { at.0 != first.0 } else { at.1 != first.1 };
            match places.iter().find(is_off) {
                Some(&at) => {
                    fault(at, format!("car {label} is bent, or two cars have its letter"), help)
                }
                None => Ok((label.to_string(), lane)),
            }
        };
        let lanes = cars.iter().map(lane).collect::<Made<_>>()?;
        // The cards of the game call it X.
        let Some((label, places)) =
            ["A", "X"].iter().find_map(|name| cars.iter().find(|car| car.0 == *name))
        else {
            return fault(MISSING, "there is no car A".into(), "name the one that must get out A");
        };
        if places[0].0 != places[1].0 {
            return fault(
                places[0],
                format!("car {label} lies in a column"),
                "it must lie in a row, to get out on the right",
            );
        }
        let goal = self.goal(label, places[0].0..places[0].0 + 1, width - places.len()..width);
        let board =
            self.board(SlideSetup { shapes: true, lanes, ..SlideSetup::default() }, "x", label);
        Ok(Setup { goals: vec![goal], metric: Some(Metric::Multi), ..board })
    }

    fn tilt(self) -> Made<Setup> {
        let help = "a board has walls #, empty cells ., the balls R and B, and the hole O";
        if let Some((at, word)) =
            self.all().find(|own| !["#", BLANK, "R", "B", "O"].contains(&own.1))
        {
            return fault(at, format!("{word} is no part of a board"), help);
        } else if let Some(label) =
            ["R", "O"].into_iter().find(|label| self.places(label).next().is_none())
        {
            return fault(MISSING, format!("there is no {label}"), help);
        }
        let holes = vec![("O".into(), vec!["R".into()])];
        Ok(self.board(
            SlideSetup { glide: Some(Glide::All), holes, ..SlideSetup::default() },
            "#",
            "R",
        ))
    }

    fn tubes(self, pour: bool) -> Made<Setup> {
        let colours = self.pieces(&[EMPTY]);
        let mut counts = Vec::from_iter(colours.iter().map(|own| own.1.len()));
        counts.sort_unstable();
        // The middle count, so that one bad colour is blamed and not the others.
        let Some(&height) = counts.get(counts.len().saturating_sub(1) / 2) else {
            return fault(
                MISSING,
                "all the tubes are empty".into(),
                "list each from the bottom up, as in abab/baba/-",
            );
        };
        let help = "a tube holds as many as there are of each colour";
        if height > MAX_HEIGHT || self.rows.len() > MAX_STACKS {
            return fault(
                MISSING,
                "the tubes are too many or too high".into(),
                &format!("there are at most {MAX_STACKS}, of {MAX_HEIGHT} each"),
            );
        } else if let Some((colour, places)) = colours.iter().find(|own| own.1.len() != height) {
            let other = colours.iter().find(|own| own.1.len() == height).map_or("", |own| own.0);
            return fault(
                places[places.len() - 1],
                format!("there are {} of colour {colour}, but {height} of {other}", places.len()),
                help,
            );
        } else if let Some((at, _)) = self.all().find(|own| own.0.1 == height) {
            return fault(at, format!("this tube is overfull: it holds {height}"), help);
        }
        let tube = |row: &'a Vec<&str>| {
            row.iter()
                .copied()
                .chain(std::iter::repeat(EMPTY))
                .take(height)
                .map(NamedPiece::upright)
        };
        Ok(Setup {
            solved: self.rows.iter().flat_map(tube).collect(),
            layout: Some(Layout::grid(self.rows.len(), height)),
            alike: (0..self.rows.len())
                .map(|tube| (tube * height..(tube + 1) * height).collect())
                .collect(),
            stacks: Some(StacksSetup { onto: Onto::Same, pour, ..StacksSetup::default() }),
            ..Setup::default()
        })
    }
}
