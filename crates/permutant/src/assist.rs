//! The part of every rank but the first.

use std::sync::Arc;

use crate::error::Result;
use crate::options::Options;
use crate::resources::Deadline;
use crate::scale::{Assignment, Team, Transport, share_machine, wire};

/// Takes part in the count or the solver that rank 0 starts with its end of `transport`, and returns
/// when that is over. The puzzle, the inputs and the limits on time and depth come from rank 0, which
/// also gets all the results. Of `options`, only the memory, the threads and the cache count.
///
/// ```
/// use std::sync::Arc;
///
/// use permutant::internal::assist;
/// use permutant::{Options, Origin, Puzzle, Scale};
/// # use std::sync::Mutex;
/// # use std::sync::mpsc::{Receiver, Sender, channel};
/// # #[derive(Debug)]
/// # struct End(usize, Sender<Vec<u8>>, Mutex<Receiver<Vec<u8>>>);
/// # impl permutant::internal::Transport for End {
/// #     fn rank(&self) -> usize { self.0 }
/// #     fn ranks(&self) -> usize { 2 }
/// #     fn send(&self, _rank: usize, message: Vec<u8>) { let _ = self.1.send(message); }
/// #     fn receive(&self, patience: std::time::Duration) -> Option<(usize, Vec<u8>)> {
/// #         Some((1 - self.0, self.2.lock().unwrap().recv_timeout(patience).ok()?))
/// #     }
/// # }
/// # let ((to_0, inbox_0), (to_1, inbox_1)) = (channel(), channel());
/// # let first = End(0, to_1, Mutex::new(inbox_0));
/// # let second = End(1, to_0, Mutex::new(inbox_1));
///
/// // `first` and `second` are the two ends from the example of `Transport`.
/// let rank_1 = std::thread::spawn(move || assist(Arc::new(second), &Options::default()));
/// let mut scale = Scale::default();
/// scale.transport = Some(Arc::new(first));
/// let (puzzle, options) = (Puzzle::builtin("pancake:4")?, Options::default());
/// let census = puzzle.explore_at_scale(Origin::From(puzzle.solved()), 0, &options, &scale)?;
/// assert_eq!(census.states(), 24);
/// rank_1.join().unwrap()?;
/// # Ok::<(), permutant::Error>(())
/// ```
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
