//! Lets a search that ran out of memory try again with no other beside it, so that whether an
//! input is answered does not depend on the number of threads.

use std::sync::Mutex;

use crate::resources::{Deadline, Halt};
use crate::runtime::lock;

#[derive(Debug, Default)]
pub(super) struct Admission(Mutex<Room>);

#[derive(Debug, Default)]
struct Room {
    searches: usize,
    /// Searches begun so far.
    begun: u64,
    /// A search has the room to itself, or is waiting for it to empty.
    reserved: bool,
}

/// One search's place, until it is dropped.
pub(super) struct Ticket<'a> {
    admission: &'a Admission,
    reserved: bool,
    /// The count of searches begun, if this one found the room empty.
    first_as: Option<u64>,
}

impl Admission {
    pub fn together(&self, deadline: Deadline<'_>) -> Result<Ticket<'_>, Halt> {
        self.enter(false, deadline)
    }

    pub fn alone(&self, deadline: Deadline<'_>) -> Result<Ticket<'_>, Halt> {
        let ticket = self.enter(true, deadline)?;
        deadline.wait_for(|| (lock(&self.0).searches == 1).then_some(()))?;
        Ok(ticket)
    }

    fn enter(&self, reserved: bool, deadline: Deadline<'_>) -> Result<Ticket<'_>, Halt> {
        deadline.wait_for(|| {
            let mut room = Some(lock(&self.0)).filter(|room| !room.reserved)?;
            *room = Room { searches: room.searches + 1, begun: room.begun + 1, reserved };
            let first_as = (room.searches == 1).then_some(room.begun);
            Some(Ticket { admission: self, reserved, first_as })
        })
    }
}

impl Ticket<'_> {
    /// Whether another search has run during this one.
    pub fn had_company(&self) -> bool {
        self.first_as != Some(lock(&self.admission.0).begun)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut room = lock(&self.admission.0);
        room.searches -= 1;
        room.reserved &= !self.reserved;
    }
}
