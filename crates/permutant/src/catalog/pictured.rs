//! The built-ins whose moves depend on the position. All but the Tower of Hanoi make their definition
//! from a picture: rows of words.

use std::iter::repeat_n;
use std::ops::Range;

use super::families::SizeText;
use crate::error::{Error, ErrorKind, Result};
use crate::perm::ColdSort;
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

/// For the piece that matters.
fn red(label: &str) -> Vec<(String, Colour)> {
    vec![(label.into(), Colour::RED)]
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
    setup(family, &rows, true).map_err(|(_, error)| error)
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

/// The rows of a board are all as long. Unless it `needs_goal`, it may lack the piece that must get out.
pub(crate) fn setup(family: Family, rows: &[Vec<&str>], needs_goal: bool) -> Made<Setup> {
    let rows = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter(row.iter().map(|word| usual_word(family, word)))),
    );
    let board = Picture { rows: &rows };
    if let Some(at) = board.places("?").next() {
        return fault(at, "only a goal may hold `?`".into(), "name every piece of a state");
    }
    let (name, setup) = match family {
        Family::Klotski => ("klotski", board.klotski(needs_goal)),
        Family::RushHour => ("rush-hour", board.rush_hour(needs_goal)),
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

    fn board(self, slide: SlideSetup, wall: &str) -> Setup {
        let walls = Vec::from_iter(self.places(wall).next().map(|_| wall.into()));
        Setup {
            solved: self.all().map(|(_, word)| NamedPiece::upright(word)).collect(),
            layout: Some(Layout::grid(self.rows.len(), self.rows[0].len())),
            slide: Some(SlideSetup { blank: BLANK.into(), walls, ..slide }),
            ..Setup::default()
        }
    }

    /// The rows and the columns within any frame of walls.
    fn inside(self, wall: &str) -> [Range<usize>; 2] {
        [|at: Place| at.0, |at: Place| at.1].map(|axis: fn(Place) -> usize| {
            let lines = || self.all().filter(|own| own.1 != wall).map(|own| axis(own.0));
            lines().min().unwrap_or(0)..lines().max().map_or(0, |last| last + 1)
        })
    }

    /// The goal that wants `label` in these rows and columns, and anything elsewhere.
    fn goal(self, label: &str, rows: Range<usize>, columns: Range<usize>) -> Vec<NamedWant> {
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

    fn klotski(self, needs_goal: bool) -> Made<Setup> {
        let (pieces, [rows, columns]) = (self.pieces(&[BLANK, "#"]), self.inside("#"));
        let board = self.board(SlideSetup { shapes: true, ..SlideSetup::default() }, "#");
        let board = Setup { metric: Some(Metric::Piece), ..board };
        let is_square = |places: &[Place]| matches!(*places, [(r, c), ..] if places == [(r, c), (r, c + 1), (r + 1, c), (r + 1, c + 1)]);
        let mut squares = Vec::from_iter(pieces.iter().filter(|own| is_square(&own.1)));
        if squares.len() > 1 && squares.iter().any(|own| own.0 == "A") {
            squares.retain(|own| own.0 == "A");
        }
        let label = match squares[..] {
            [(label, _)] => label,
            _ if !needs_goal => return Ok(board),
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
        let goals = (columns.len() / 2 - 1..=(columns.len() - 1) / 2)
            .map(|left| columns.start + left)
            .map(|left| self.goal(label, rows.end - 2..rows.end, left..left + 2));
        Ok(Setup { goals: goals.collect(), colours: red(label), ..board })
    }

    fn rush_hour(self, needs_goal: bool) -> Made<Setup> {
        let (cars, [rows, columns]) = (self.pieces(&[BLANK, "x"]), self.inside("x"));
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
        let board = self.board(SlideSetup { shapes: true, lanes, ..SlideSetup::default() }, "x");
        let board = Setup { metric: Some(Metric::Multi), ..board };
        // The cards of the game call it X, and have their exit in the third of six rows.
        let named = ["A", "X"].map(|name| cars.iter().find(|car| car.0 == name));
        let exit = rows.start + rows.len().saturating_sub(1) / 2;
        let (label, places) = match named.map(|car| car.filter(|car| car.1[0].0 == car.1[1].0)) {
            [Some(a), Some(x)] if needs_goal && a.1[0].0 != exit && x.1[0].0 == exit => {
                let help = "if X must, as on the game's cards, rename A; if A must, rename X";
                return fault(
                    a.1[0],
                    "car A or car X may be the one that must get out".into(),
                    help,
                );
            }
            [Some(car), _] | [_, Some(car)] => car,
            _ if !needs_goal => return Ok(board),
            _ => {
                return match named.into_iter().flatten().next() {
                    Some((label, places)) => fault(
                        places[0],
                        format!("car {label} lies in a column"),
                        "it must lie in a row, to get out on the right",
                    ),
                    None => fault(
                        MISSING,
                        "there is no car A".into(),
                        "name the one that must get out A",
                    ),
                };
            }
        };
        let row = places[0].0;
        let goal = self.goal(label, row..row + 1, columns.end - places.len()..columns.end);
        Ok(Setup { goals: vec![goal], colours: red(label), ..board })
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
        let slide = SlideSetup { glide: Some(Glide::All), holes, ..SlideSetup::default() };
        Ok(Setup { colours: red("R"), ..self.board(slide, "#") })
    }

    fn tubes(self, pour: bool) -> Made<Setup> {
        let colours = self.pieces(&[EMPTY]);
        let mut counts = Vec::from_iter(colours.iter().map(|own| own.1.len()));
        counts.cold_sort();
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
