//! An argument that is a state, or the file of one.

use std::path::Path;

/// Stands the text of a KPuzzle pattern or a scramble file in for its path.
pub fn or_file(argument: &str) -> Result<String, String> {
    let extension = Path::new(argument).extension().unwrap_or_default();
    let names_file = ["json", "scr"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    if !names_file {
        return Ok(argument.into());
    }
    permutant::read_text(argument).map_err(|error| error.cause().to_owned())
}
