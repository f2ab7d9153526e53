//! The part of every rank but the first.

use std::sync::Arc;

use crate::error::Result;
use crate::options::Options;
use crate::resources::Deadline;
use crate::scale::{Assignment, Scale, Team, Transport, share_machine, wire};

/// Takes part in the count or the solver that rank 0 starts with its end of `transport`, and returns
/// when that is over. The puzzle, the inputs and the limits on time and depth come from rank 0, which
/// also gets all the results. Of `options`, only the memory, the threads and the cache count.
/// [`Transport`] has an example.
///
/// # Errors
/// If rank 0 cannot be understood. Any other failure is reported there.
pub fn assist(transport: Arc<dyn Transport>, options: &Options) -> Result<()> {
    let options = &share_machine(options.clone(), Some(&*transport));
    let team = Arc::new(Team::new(Some(transport)));
    // Rank 0 may have nothing to share.
    let Ok(message) = team.hear(0, Deadline::new(&options.control, None)) else { return Ok(()) };
    match wire::received(&message)? {
        Assignment::Count(brief) => crate::bfs::follow(&brief, options, &team),
        Assignment::Solve { part_nodes } => crate::solver::serve(part_nodes, options, team),
    }
}

impl Scale {
    /// For rank 0, with its way to the other processes, each of which calls [`assist`]. It serves
    /// one count or one solver.
    #[must_use]
    pub fn with_transport(self, transport: Arc<dyn Transport>) -> Self {
        Self { transport: Some(transport), ..self }
    }
}
