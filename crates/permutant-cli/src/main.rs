//! The `permutant` command.

fn main() {}
