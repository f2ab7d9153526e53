//! Lower bounds on the distance to a goal.

pub(crate) mod gaps;
pub(crate) mod projection;
pub(crate) mod sliding;
