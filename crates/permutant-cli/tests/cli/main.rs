//! The `permutant` binary, run as users and their scripts run it. One test program, so that it is
//! linked once.

mod batches;
mod cache;
mod commands;
mod data;
mod explore;
mod family;
mod fast;
mod faults;
mod formats;
mod founding;
mod growth;
mod info;
mod interrupted;
mod limits;
mod manual;
mod misreads;
mod people;
mod pictures;
#[cfg(all(unix, feature = "mpi"))]
mod ranks;
mod scramble;
mod shorten;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod sizes;
mod stages;
mod steering;
mod submission;
mod support;
mod twisty;
mod usage;
mod work;
