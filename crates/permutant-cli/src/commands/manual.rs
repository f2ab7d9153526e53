//! `permutant completions` and `permutant man`: the options, as a shell and a manual need them.

use std::io::{self, Write};

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::Arguments;
use crate::failure::{Failure, Result};
use crate::output::print;
use crate::status::Status;

const STATUSES: &str = "0 if every input was answered, even as unsolvable; 1 if check finds no \
solution in the moves; 2 for bad usage or input; 3 if a limit ended a search; 4 for a fault of the \
system; 130 after Ctrl-C, 143 after SIGTERM and 129 after SIGHUP.";
const VARIABLES: [&str; 4] = [
    "PERMUTANT_CACHE names the folder for tables.",
    "PERMUTANT_CACHE_LIMIT is the most that they may take, such as 500M, or 0. The default is 16G.",
    "PERMUTANT_CPU=portable or avx2 forces lower vector instructions.",
    "PERMUTANT_MPI=off makes each process that mpirun starts work alone.",
];

#[derive(Args, Debug)]
pub struct Completions {
    /// The shell to write for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Status> {
        // The generator panics if it cannot write.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "permutant", &mut script);
        print(&String::from_utf8_lossy(&script)).map(|()| Status::Answered)
    }
}

pub fn man() -> Result<Status> {
    let mut page = Vec::new();
    write_page(&mut page).map_err(|error| Failure::of_output(&error))?;
    print(&String::from_utf8_lossy(&page)).map(|()| Status::Answered)
}

/// One page for all the commands, so that installing it is one step.
fn write_page(page: &mut impl Write) -> io::Result<()> {
    let mut whole = Arguments::command().disable_help_subcommand(true).term_width(72);
    whole.build();
    let man = Man::new(whole.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    let mut open: Vec<_> = whole.get_subcommands().cloned().collect();
    while !open.is_empty() {
        let mut command = open.remove(0);
        open.splice(..0, command.get_subcommands().cloned());
        let (name, mut section) =
            (command.get_bin_name().unwrap_or("").to_uppercase(), Roff::new());
        section.control("SH", [&*name]).control("nf", []);
        for line in command.render_help().to_string().lines() {
            section.text([roman(line)]);
        }
        section.control("fi", []).to_writer(page)?;
    }
    let mut end = Roff::new();
    end.control("SH", ["EXIT STATUS"]).text([roman(STATUSES)]).control("SH", ["ENVIRONMENT"]);
    VARIABLES.iter().for_each(|line| _ = end.control("PP", []).text([roman(*line)]));
    end.to_writer(page)
}
