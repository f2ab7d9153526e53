//! The `permutant` command: arguments in, the library's answers out.

mod commands;
mod failure;
mod interrupt;
mod options;
mod output;
mod ranks;
mod startup;
mod status;
mod sync;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{self, ExitCode};

use clap::Parser;
use permutant::{Allocator, Control};

use commands::Command;
use failure::{Failure, Result};
use output::screen;
use status::Status;

/// Shortest solutions, proofs and state counts for any puzzle that rearranges pieces.
#[derive(Parser, Debug)]
#[command(name = "permutant", version, after_help = commands::examples::GENERAL, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[global_allocator]
static ALLOCATOR: Allocator = Allocator(|| {
    // Nothing that allocates can run, so the line of progress stays.
    let _ = io::stderr().write_all(b"error: the system has no more memory to give\n");
    process::exit(Status::Stopped.code().into())
});

fn main() -> ExitCode {
    startup::begin();
    permutant::spare_address_space();
    interrupt::listen();
    let complain = |failure: Failure| {
        screen::complain(&failure);
        failure.status
    };
    let status = ranks::join().map_or_else(complain, |membership| {
        let helper = membership.as_ref().filter(|membership| membership.rank > 0);
        // A panic has printed its own message by the time that it is caught.
        let ended = catch_unwind(AssertUnwindSafe(|| {
            membership.iter().try_for_each(ranks::Membership::check)?;
            helper.map_or_else(run, assist)
        }));
        ended.unwrap_or(Ok(Status::SystemFault)).unwrap_or_else(complain)
    });
    interrupt::status().unwrap_or(status).into()
}

fn arguments() -> std::result::Result<Arguments, clap::Error> {
    // A state whose first stack is empty is no option, and a space before it says so.
    let spaced = |argument: std::ffi::OsString| match argument.to_str() {
        Some(text) if text.starts_with("-/") => format!(" {text}").into(),
        _ => argument,
    };
    Arguments::try_parse_from(std::env::args_os().map(spaced))
}

fn run() -> Result<Status> {
    match arguments() {
        Ok(arguments) => arguments.command.run(),
        Err(misuse) if misuse.use_stderr() => {
            screen::say(output::indent(&misuse.render().to_string(), "").trim_end());
            Ok(Status::BadInput)
        }
        Err(help) => help.print().map(|()| Status::Answered).map_err(|e| Failure::of_output(&e)),
    }
}

/// Rank 0 has the same arguments, and says whatever is wrong with them.
fn assist(membership: &ranks::Membership) -> Result<Status> {
    screen::hush();
    // A launcher signals every rank, and rank 0 needs the others to end its work.
    interrupt::cancels(&Control::default());
    let options = arguments().ok().and_then(|arguments| arguments.command.shared());
    options.map_or(Ok(Status::Answered), |options| membership.assist(options?))
}

#[test]
fn the_arguments_are_consistent() {
    <Arguments as clap::CommandFactory>::command().debug_assert();
}
