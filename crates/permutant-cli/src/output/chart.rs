//! States by distance, as a table with bars for a terminal.

use std::env;
use std::io::{self, IsTerminal};

use console::Term;

use super::grouped;

/// The characters in the longest bar, where there is room for them.
const LONGEST: usize = 40;
/// Stands for a layer too thin for a whole character.
const SLIVER: &str = ".";

/// The columns of standard output, if it is a terminal or `COLUMNS` gives them.
pub fn columns() -> Option<usize> {
    let measured = io::stdout().is_terminal().then(|| Term::stdout().size_checked()).flatten();
    measured.map(|(_, columns)| columns.into()).or_else(|| env::var("COLUMNS").ok()?.parse().ok())
}

/// The bars shrink to fit `columns`. The numbers are never cut.
pub fn chart(counts: &[u64], columns: Option<usize>) -> String {
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    let width = grouped(most).len().max("states".len());
    let heading = format!("distance  {:>width$}", "states");
    // Some terminals wrap a line that reaches their last column.
    let room = columns.map_or(LONGEST, |columns| columns.saturating_sub(heading.len() + 3));
    let longest = room.clamp(1, LONGEST);
    let mut text = format!("\n{heading}\n");
    for (distance, &count) in counts.iter().enumerate() {
        let bar = match (count as f64 / most as f64 * longest as f64).round() as usize {
            0 if count > 0 => SLIVER.into(),
            length => "#".repeat(length),
        };
        text += format!("{distance:8}  {:>width$}  {bar}", grouped(count)).trim_end();
        text.push('\n');
    }
    text + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_empty_layer_has_no_mark() {
        let expected = "
distance     states
       0          1  .
       1          0
       2  1,000,000  ########
       3    500,000  ####

";
        assert_eq!(chart(&[1, 0, 1_000_000, 500_000], Some(30)), expected);
        assert!(chart(&[1, u64::MAX], Some(0)).ends_with("615  #\n\n"));
    }
}
