//! The processes that `mpirun` has started together. Rank 0 runs the command, and the others assist.

#[cfg(feature = "mpi")]
mod postman;

use std::env;
use std::sync::{Arc, OnceLock};

use permutant::{Control, Options, Transport};

use crate::failure::{Failure, Result};
use crate::status::Status;

static TRANSPORT: OnceLock<Arc<dyn Transport>> = OnceLock::new();

/// This process's place among them. Dropping it waits until all have ended.
pub struct Membership {
    pub rank: usize,
    /// Whether all ranks have the same arguments.
    is_unanimous: bool,
    /// Cancelled once rank 0 has ended.
    dismissal: Control,
    _connection: Box<dyn Send>,
}

/// `None` for a process that is alone. Starting MPI takes far longer than an easy search.
pub fn join() -> Result<Option<Membership>> {
    let size = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"].into_iter().find_map(env::var_os);
    // Slurm's own launcher sets this last one, and no size.
    let is_launched = size
        .map_or(cfg!(feature = "mpi") && env::var_os("PMIX_RANK").is_some(), |size| size != "1");
    let is_wanted = env::var_os("PERMUTANT_MPI").is_none_or(|choice| choice != "off");
    if is_launched && is_wanted { connect() } else { Ok(None) }
}

#[cfg(feature = "mpi")]
fn connect() -> Result<Option<Membership>> {
    #[cfg(unix)]
    skip_network_probes();
    let dismissal = Control::default();
    let (transport, connection) = postman::start(dismissal.clone())?;
    let rank = TRANSPORT.get_or_init(|| transport).rank();
    let is_unanimous = connection.is_unanimous;
    Ok(Some(Membership { rank, is_unanimous, dismissal, _connection: Box::new(connection) }))
}

/// Open MPI looks for fast networks for a fifth of a second, though ranks on one machine use none. Only
/// the environment can tell it not to, and the safe way to change that is to start again.
#[cfg(all(unix, feature = "mpi"))]
fn skip_network_probes() {
    use std::os::unix::process::CommandExt;
    const CHOICE: &str = "OMPI_MCA_pml";
    let [here, all] = ["OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE"].map(env::var_os);
    if let (Some(_), true, None, Ok(program)) =
        (&all, here == all, env::var_os(CHOICE), env::current_exe())
    {
        // If that fails, this process goes on, only later.
        let _ = std::process::Command::new(program)
            .args(env::args_os().skip(1))
            .env(CHOICE, "ob1")
            .exec();
    }
}

#[cfg(not(feature = "mpi"))]
fn connect() -> Result<Option<Membership>> {
    crate::output::screen::warn(
        "this build has no MPI, so each process does all the work; build it with --features mpi",
    );
    Ok(None)
}

/// The way to the other ranks, if there are any.
pub fn transport() -> Option<Arc<dyn Transport>> {
    TRANSPORT.get().cloned()
}

impl Membership {
    /// Only the arguments of rank 0 are acted on, so those of the others must not differ.
    pub fn check(&self) -> Result<()> {
        if self.is_unanimous || self.rank > 0 {
            return Ok(());
        }
        let help = "give them the same, or set PERMUTANT_MPI=off for each to work alone";
        Err(Failure::usage("the ranks were started with different arguments", help))
    }

    /// The whole of a run, for a rank other than 0.
    pub fn assist(&self, mut options: Options) -> Result<Status> {
        options.control = self.dismissal.clone();
        transport().into_iter().try_for_each(|transport| permutant::assist(transport, &options))?;
        Ok(Status::Answered)
    }
}
