//! The built-in puzzles: their names, and the ordinary definitions that the names stand for.

mod families;
pub(crate) mod pictured;
#[cfg(test)]
mod tests;
mod twisty;

use crate::error::{Error, ErrorKind, Result, nearest};
use crate::puzzle::Puzzle;
use crate::puzzle::setup::{Family, Setup};
use families::{SizeText, split};

/// A built-in puzzle, or a family of them that differ in size.
///
/// ```
/// use permutant::{Puzzle, builtins};
///
/// let slide = builtins().iter().find(|builtin| builtin.pattern == "slide:RxC").unwrap();
/// assert!(slide.summary.starts_with("sliding tiles"));
/// assert_eq!(Puzzle::builtin(slide.example)?.cells(), 16);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Builtin {
    /// The name, with a capital letter for each size: `slide:RxC`.
    pub pattern: &'static str,
    /// What people call it: `Sliding tiles`.
    pub title: &'static str,
    /// A name that loads: `slide:4x4`.
    pub example: &'static str,
    /// What the puzzle is, in a line.
    pub summary: &'static str,
    make: fn(SizeText) -> Result<Setup>,
}

static BUILTINS: &[Builtin] = &[
    Builtin {
        pattern: "magic-square",
        title: "Magic square",
        example: "magic-square",
        summary: "two rows of four, with the one-way moves A, B, C and D (Baekjoon 1682)",
        make: |_| families::magic_square(),
    },
    Builtin {
        pattern: "magic-square:ioi",
        title: "Magic square (IOI)",
        example: "magic-square:ioi",
        summary: "the same with C turned clockwise, and no D (USACO msquare)",
        make: |_| families::magic_square_ioi(),
    },
    Builtin {
        pattern: "slide:RxC",
        title: "Sliding tiles",
        example: "slide:4x4",
        summary: "sliding tiles in R rows and C columns, moved by D, L, R and U",
        make: families::slide,
    },
    Builtin {
        pattern: "pancake:N",
        title: "Pancakes",
        example: "pancake:9",
        summary: "a stack of N, in which R2 reverses the top two, R3 the top three, and so on",
        make: families::pancake,
    },
    Builtin {
        pattern: "burnt-pancake:N",
        title: "Burnt pancakes",
        example: "burnt-pancake:7",
        summary: "the same, but a flip turns each over (-3 is 3 upside down), and R1 flips the top",
        make: families::burnt_pancake,
    },
    Builtin {
        pattern: "lrx:N",
        title: "LRX ring",
        example: "lrx:8",
        summary: "a ring of N: L and R shift it, and X swaps the first two",
        make: families::lrx,
    },
    Builtin {
        pattern: "lx:N",
        title: "LX ring",
        example: "lx:8",
        summary: "a ring of N: L shifts it one way only, and X swaps the first two",
        make: families::lx,
    },
    Builtin {
        pattern: "topspin:N,K",
        title: "TopSpin",
        example: "topspin:10,4",
        summary: "a ring of N: L and R shift it, and X reverses the first K",
        make: families::topspin,
    },
    Builtin {
        pattern: "loopover:RxC",
        title: "Loopover",
        example: "loopover:3x3",
        summary: "a grid that wraps: L1 and R1 shift row 1, D1 and U1 column 1, and so on",
        make: families::loopover,
    },
    Builtin {
        pattern: "lights-out:RxC",
        title: "Lights Out",
        example: "lights-out:5x5",
        summary: "rows of 0 and 1, to be made all 0: r2c3 switches that light and its neighbours",
        make: families::lights_out,
    },
    Builtin {
        pattern: "cube:N",
        title: "Rubik's cube",
        example: "cube:3",
        summary: "the NxNxN cube in WCA notation; a state is its face letters, U R F D L B in turn",
        make: twisty::cube,
    },
    Builtin {
        pattern: "pyraminx",
        title: "Pyraminx without tips",
        example: "pyraminx",
        summary: "the pyraminx without its tips, turned by U, L, R and B",
        make: |_| twisty::pyraminx(false),
    },
    Builtin {
        pattern: "pyraminx:tips",
        title: "Pyraminx",
        example: "pyraminx:tips",
        summary: "the same with its tips, turned by u, l, r and b",
        make: |_| twisty::pyraminx(true),
    },
    Builtin {
        pattern: "skewb",
        title: "Skewb",
        example: "skewb",
        summary: "the skewb in WCA notation, turned by U, L, R and B",
        make: |_| twisty::skewb(),
    },
    Builtin {
        pattern: "megaminx",
        title: "Megaminx",
        example: "megaminx",
        summary: "the Megaminx, scrambled by R++, D-- and U, and solved by turns of its 12 faces",
        make: |_| twisty::megaminx(),
    },
    Builtin {
        pattern: "fto",
        title: "Face-turning octahedron",
        example: "fto",
        summary: "the face-turning octahedron, turned by U, F, R, L, D, B, BR and BL",
        make: |_| twisty::fto(),
    },
    Builtin {
        pattern: "square-1",
        title: "Square-1",
        example: "square-1",
        summary: "the Square-1 in WCA notation, in which (1,0) is one move, and so is /",
        make: |_| twisty::square_one(),
    },
    Builtin {
        pattern: "klotski",
        title: "Klotski",
        example: "klotski",
        summary: "blocks such as BAAC/BAAC/DFFE/DGHE/I..J, of which the 2x2 must reach the bottom",
        make: |_| pictured::sample(Family::Klotski),
    },
    Builtin {
        pattern: "rush-hour",
        title: "Rush Hour",
        example: "rush-hour",
        summary: "cars in 36 letters or 6 rows, of which A must reach the right",
        make: |_| pictured::sample(Family::RushHour),
    },
    Builtin {
        pattern: "tilt",
        title: "Tilt maze",
        example: "tilt",
        summary: "tilt a board so that the ball R falls into O, and B does not (Baekjoon 13460)",
        make: |_| pictured::sample(Family::Tilt),
    },
    Builtin {
        pattern: "hanoi:P,N",
        title: "Tower of Hanoi",
        example: "hanoi:4,6",
        summary: "the Tower of Hanoi with P pegs and N discs, such as 3 2/1/-",
        make: pictured::hanoi,
    },
    Builtin {
        pattern: "ball-sort",
        title: "Ball sort",
        example: "ball-sort",
        summary: "tubes such as abab/baba/-, to be sorted a ball at a time",
        make: |_| pictured::sample(Family::BallSort),
    },
    Builtin {
        pattern: "water-sort",
        title: "Water sort",
        example: "water-sort",
        summary: "the same, but a move pours the top run of one colour",
        make: |_| pictured::sample(Family::WaterSort),
    },
];

/// The puzzles that [`Puzzle::builtin`] knows.
///
/// ```
/// let names: Vec<_> = permutant::builtins().iter().map(|builtin| builtin.pattern).collect();
/// assert!(names.contains(&"cube:N"));
/// ```
pub fn builtins() -> &'static [Builtin] {
    BUILTINS
}

impl Builtin {
    /// Whether the part after the colon stands for numbers, and is not typed as it is.
    fn is_sized(&self) -> bool {
        self.pattern != self.example
    }
}

impl Puzzle {
    /// The built-in puzzle of this name. It never touches the disk.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:4x4")?;
    /// assert_eq!(puzzle.cells(), 16);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If [`builtins`] has no such name, or the size is missing or out of range.
    pub fn builtin(name: &str) -> Result<Self> {
        let board = square_board(name.trim());
        let name = board.as_deref().unwrap_or(name.trim());
        let (family, text) = split(name);
        let matches = |builtin: &&Builtin| match builtin.is_sized() {
            true => split(builtin.pattern).0.eq_ignore_ascii_case(family),
            false => builtin.pattern.eq_ignore_ascii_case(name),
        };
        let &Builtin { pattern, example, make, .. } =
            BUILTINS.iter().find(matches).ok_or_else(|| unknown(name))?;
        Ok(Self::new(make(SizeText { pattern, example, text })?)?)
    }
}

/// `slide:4x4` for `15-puzzle`.
fn square_board(name: &str) -> Option<String> {
    let tiles: usize =
        name.to_lowercase().strip_suffix("puzzle")?.trim_end_matches(['-', ' ']).parse().ok()?;
    let side = tiles.checked_add(1)?.isqrt();
    (side * side == tiles + 1).then(|| format!("slide:{side}x{side}"))
}

fn unknown(name: &str) -> Error {
    let key = |b: &Builtin| if b.is_sized() { split(b.pattern).0 } else { b.pattern };
    // Digits are a size, and say nothing of which family was meant.
    let word = name.split(|c: char| c.is_ascii_digit()).next().unwrap_or(name);
    let near = nearest(word.trim_end_matches(':'), BUILTINS.iter().map(key));
    let help = match BUILTINS.iter().find(|builtin| Some(key(builtin)) == near) {
        Some(near) if near.is_sized() => {
            format!("the nearest is {}, as in {}", near.pattern, near.example)
        }
        Some(near) => format!("the nearest is {}", near.pattern),
        None => "`permutant list` names them; any other puzzle needs a definition file".into(),
    };
    Error::new(ErrorKind::Definition, format!("no built-in puzzle is named {name:?}"))
        .with_help(help)
}
