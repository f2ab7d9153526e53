//! The commands, one a file.

mod apply;
mod check;
pub mod examples;
mod explore;
mod export;
mod info;
mod list;
mod manual;
mod scramble;
mod serve;
mod shorten;
mod solve;
mod tables;

use clap::Subcommand;
use permutant::Options;

use crate::failure::Result;
use crate::status::Status;

#[derive(Subcommand, Debug)]
pub enum Command {
    /// Find the shortest solution, or prove that there is none
    #[command(after_help = examples::SOLVE)]
    Solve(solve::Solve),
    /// Count the states at each distance, and list the farthest
    #[command(after_help = examples::EXPLORE)]
    Explore(explore::Explore),
    /// Deal random solvable states, also at an exact distance
    #[command(after_help = examples::SCRAMBLE)]
    Scramble(scramble::Scramble),
    /// Print the state after some moves
    #[command(after_help = examples::APPLY)]
    Apply(apply::Apply),
    /// Say whether some moves solve a state
    #[command(after_help = examples::CHECK)]
    Check(check::Check),
    /// Make a solution shorter, for --time or else a second
    #[command(after_help = examples::SHORTEN)]
    Shorten(shorten::Shorten),
    /// Show the cells, pieces and moves, and the number of states
    #[command(after_help = examples::INFO)]
    Info(info::Info),
    /// Build, list, verify or remove cached tables
    #[command(subcommand, after_help = examples::TABLES)]
    Tables(tables::Tables),
    /// Serve a page on which to play and solve puzzles, to this machine alone
    #[command(after_help = examples::SERVE)]
    Serve(serve::Serve),
    /// List the built-in puzzles
    List,
    /// Print a puzzle as a definition file
    #[command(after_help = examples::EXPORT)]
    Export(export::Export),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions(manual::Completions),
    /// Print the manual page, for `man`
    #[command(after_help = examples::MAN)]
    Man,
}

impl Command {
    /// What another rank may use, if the command shares its work.
    pub fn shared(&self) -> Option<Result<Options>> {
        match self {
            Self::Solve(solve) => Some(solve.limits.options()),
            Self::Explore(explore) => Some(explore.limits.options()),
            _ => None,
        }
    }

    pub fn run(self) -> Result<Status> {
        match self {
            Self::Solve(solve) => solve.run(),
            Self::Explore(explore) => explore.run(),
            Self::Scramble(scramble) => scramble.run(),
            Self::Apply(apply) => apply.run(),
            Self::Check(check) => check.run(),
            Self::Shorten(shorten) => shorten.run(),
            Self::Info(info) => info.run(),
            Self::Tables(tables) => tables.run(),
            Self::Serve(serve) => serve.run(),
            Self::List => list::run(),
            Self::Export(export) => export.run(),
            Self::Completions(completions) => completions.run(),
            Self::Man => manual::man(),
        }
    }
}
