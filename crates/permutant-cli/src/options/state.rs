//! An argument that may stand for a longer text: a file, or standard input.

use std::io;
use std::path::Path;

use crate::failure::{Failure, Within};

/// Stands the text of a KPuzzle pattern or a scramble file in for its path.
pub fn or_file(argument: &str) -> Result<String, String> {
    let extension = Path::new(argument).extension().unwrap_or_default();
    let names_file = ["json", "scr"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    if !names_file {
        return Ok(argument.into());
    }
    permutant::read_text(argument).map_err(|error| error.cause().to_owned())
}

/// Stands standard input in for `-`, as a long solution does not fit on a command line.
pub fn or_input(argument: String) -> Result<String, Failure> {
    if argument != "-" {
        return Ok(argument);
    }
    permutant::read_sequence(io::stdin()).within("standard input")
}
